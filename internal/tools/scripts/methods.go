package scripts

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// reach is what a DevTools command can get at, and so what more it needs than RawCDP.
type reach int

const (
	// ofTab sets or measures the tab, and reads nothing of the page.
	ofTab reach = iota
	// ofMarkup reads what only a script could otherwise: hidden text, and every frame in the page's process.
	ofMarkup
	// byTool is carried out by the tool that does the same, under that tool's operation.
	byTool
)

// method lists its parameters too: others, such as frameId or pierce, would widen its reach.
type method struct {
	reach      reach
	parameters string
}

// Input is left out, as it would go round the guard at the element.
var pageMethods = map[string]method{
	"Runtime.evaluate":       {byTool, "expression returnByValue awaitPromise"},
	"Page.navigate":          {byTool, "url"},
	"Page.reload":            {byTool, ""},
	"Page.captureScreenshot": {byTool, "format captureBeyondViewport"},

	"Page.getFrameTree":           {ofMarkup, ""},
	"DOM.getDocument":             {ofMarkup, "depth"},
	"DOM.querySelector":           {ofMarkup, "nodeId selector"},
	"DOM.querySelectorAll":        {ofMarkup, "nodeId selector"},
	"DOM.describeNode":            {ofMarkup, "nodeId depth"},
	"DOM.getAttributes":           {ofMarkup, "nodeId"},
	"DOM.getOuterHTML":            {ofMarkup, "nodeId"},
	"DOM.getBoxModel":             {ofMarkup, "nodeId"},
	"CSS.getComputedStyleForNode": {ofMarkup, "nodeId"},
	"Accessibility.getFullAXTree": {ofMarkup, "depth"},

	"Page.enable":                           {ofTab, ""},
	"DOM.enable":                            {ofTab, ""},
	"CSS.enable":                            {ofTab, ""},
	"Performance.enable":                    {ofTab, ""},
	"Performance.disable":                   {ofTab, ""},
	"Performance.getMetrics":                {ofTab, ""},
	"Page.getLayoutMetrics":                 {ofTab, ""},
	"Runtime.getHeapUsage":                  {ofTab, ""},
	"Browser.getVersion":                    {ofTab, ""},
	"Emulation.setDeviceMetricsOverride":    {ofTab, "width height deviceScaleFactor mobile"},
	"Emulation.clearDeviceMetricsOverride":  {ofTab, ""},
	"Emulation.setEmulatedMedia":            {ofTab, "media features"},
	"Emulation.setEmulatedVisionDeficiency": {ofTab, "type"},
	"Emulation.setTouchEmulationEnabled":    {ofTab, "enabled maxTouchPoints"},
	"Emulation.setTimezoneOverride":         {ofTab, "timezoneId"},
	"Emulation.setLocaleOverride":           {ofTab, "locale"},
}

var browserMethods = map[string]method{
	"Browser.getVersion": {ofTab, ""},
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
