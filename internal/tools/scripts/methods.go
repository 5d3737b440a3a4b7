package scripts

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// access is what a DevTools command can read or do, and so which operations it needs beyond RawCDP.
type access int

const (
	// tabOnly sets or measures the tab, and reads nothing of the page.
	tabOnly access = iota
	// readsMarkup reads what only a script could otherwise: hidden text, and every frame in the page's process.
	readsMarkup
	// byTool is carried out by the tool that does the same, under that tool's operation.
	byTool
)

// method lists the permitted parameters too: others, such as frameId or pierce, would widen its access.
type method struct {
	access     access
	parameters string
}

// pageMethods has no Input commands, as they would bypass the guard's check of the element.
var pageMethods = map[string]method{
	"Runtime.evaluate":       {byTool, "expression returnByValue awaitPromise"},
	"Page.navigate":          {byTool, "url"},
	"Page.reload":            {byTool, ""},
	"Page.captureScreenshot": {byTool, "format captureBeyondViewport"},

	"Page.getFrameTree":           {readsMarkup, ""},
	"DOM.getDocument":             {readsMarkup, "depth"},
	"DOM.querySelector":           {readsMarkup, "nodeId selector"},
	"DOM.querySelectorAll":        {readsMarkup, "nodeId selector"},
	"DOM.describeNode":            {readsMarkup, "nodeId depth"},
	"DOM.getAttributes":           {readsMarkup, "nodeId"},
	"DOM.getOuterHTML":            {readsMarkup, "nodeId"},
	"DOM.getBoxModel":             {readsMarkup, "nodeId"},
	"CSS.getComputedStyleForNode": {readsMarkup, "nodeId"},
	"Accessibility.getFullAXTree": {readsMarkup, "depth"},

	"Page.enable":                           {tabOnly, ""},
	"DOM.enable":                            {tabOnly, ""},
	"CSS.enable":                            {tabOnly, ""},
	"Performance.enable":                    {tabOnly, ""},
	"Performance.disable":                   {tabOnly, ""},
	"Performance.getMetrics":                {tabOnly, ""},
	"Page.getLayoutMetrics":                 {tabOnly, ""},
	"Runtime.getHeapUsage":                  {tabOnly, ""},
	"Browser.getVersion":                    {tabOnly, ""},
	"Emulation.setDeviceMetricsOverride":    {tabOnly, "width height deviceScaleFactor mobile"},
	"Emulation.clearDeviceMetricsOverride":  {tabOnly, ""},
	"Emulation.setEmulatedMedia":            {tabOnly, "media features"},
	"Emulation.setEmulatedVisionDeficiency": {tabOnly, "type"},
	"Emulation.setTouchEmulationEnabled":    {tabOnly, "enabled maxTouchPoints"},
	"Emulation.setTimezoneOverride":         {tabOnly, "timezoneId"},
	"Emulation.setLocaleOverride":           {tabOnly, "locale"},
}

var browserMethods = map[string]method{
	"Browser.getVersion": {tabOnly, ""},
	"Target.getTargets":  {byTool, ""},
}

func permitted(among map[string]method, name string, parameters map[string]json.RawMessage) (method, error) {
	m, ok := among[name]
	if !ok {
		failure := fault.New(fault.Denied, "%.80q is not among the permitted DevTools commands (rule cdp.method)", name)
		failure.Rule = "cdp.method"
		return m, failure.Try("they are %s", strings.Join(slices.Sorted(maps.Keys(among)), ", "))
	}
	for given := range parameters {
		if !slices.Contains(strings.Fields(m.parameters), given) {
			failure := fault.New(fault.Denied, "%s is not permitted with %.60q (rule cdp.parameter)", name, given)
			failure.Rule = "cdp.parameter"
			return m, failure.Try("it may have [%s]", m.parameters)
		}
	}
	if name == "Emulation.setDeviceMetricsOverride" {
		number := func(name string) (value float64) {
			_ = json.Unmarshal(parameters[name], &value) // the browser refuses any other
			return value
		}
		if scale := max(1, number("deviceScaleFactor")); max(number("width"), number("height"), 1000)*scale > 8192 {
			return m, fault.New(fault.TooLarge, "a side of the viewport may have at most 8,192 pixels")
		}
	}
	return m, nil
}
