package launch

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/netgate"
)

// quietFlags keep the browser from calling home or asking questions.
var quietFlags = []string{
	"--no-first-run",
	"--no-default-browser-check",
	"--disable-background-networking",
	"--disable-component-update",
	"--allow-brave-component-update", // or the flag above would leave Shields without its filter lists
	"--disable-sync",
	"--disable-search-engine-choice-screen",
	"--hide-crash-restore-bubble",
}

// automationFlags keep background tabs working like foreground ones.
var automationFlags = []string{
	"--disable-background-timer-throttling",
	"--disable-backgrounding-occluded-windows",
	"--disable-renderer-backgrounding",
	"--disable-hang-monitor",
	"--disable-breakpad",
	"--disable-default-apps",
}

var disabledFeatures = []string{
	// A cached or prerendered page makes no request that the guard could check.
	"BackForwardCache", "Prerender2",
	// This holds a page's tasks back after each click or key until the next frame.
	"DeferRendererTasksAfterInput",
	// These call home.
	"Translate", "MediaRouter", "OptimizationHints", "AutofillServerCommunication",
	// These load pages of their own for every window, which doubles the cost of a headless tab.
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
}

// reservedFlags would bypass the network gate or change the profile.
var reservedFlags = []string{
	"proxy-server", "no-proxy-server", "proxy-pac-url", "proxy-auto-detect", "proxy-bypass-list", "user-data-dir",
}

// CheckArgs refuses values of --browser-arg that the launch cannot honour.
func CheckArgs(args []string) error {
	for _, arg := range args {
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if slices.Contains(reservedFlags, name) {
			return fmt.Errorf("--browser-arg=%s: webpuppet sets the browser's proxy and data folder itself; see --resolve and --profile", arg)
		}
	}
	return nil
}

// launchFlags puts the network gate's flags last, because the last of two equal flags wins.
func launchFlags(o Options, proxyAddr string) []string {
	flags := slices.Concat(quietFlags, automationFlags, sandboxFlags(), relaunchFlags(runtime.GOOS))
	flags = append(flags, fmt.Sprintf("--window-size=%d,%d", o.Viewport.Width, o.Viewport.Height))
	if o.Headless {
		flags = append(flags, "--headless", "--mute-audio")
	}
	features := slices.Clone(disabledFeatures)
	for _, arg := range o.Args {
		if more, ok := strings.CutPrefix(arg, "--disable-features="); ok {
			features = append(features, more)
		} else {
			flags = append(flags, arg)
		}
	}
	return slices.Concat(flags, []string{"--disable-features=" + strings.Join(features, ",")}, netgateFlags(proxyAddr))
}

// AppFlags put an Electron app's Chromium behind the network gate, with its debugging port open.
func AppFlags(proxyAddr string, port uint16) []string {
	return slices.Concat(sandboxFlags(), netgateFlags(proxyAddr), []string{fmt.Sprint("--remote-debugging-port=", port)})
}

// netgateFlags leave Chromium no way out but the proxy.
func netgateFlags(proxyAddr string) []string {
	return []string{
		"--proxy-server=http://" + proxyAddr,
		"--proxy-bypass-list=<-loopback>",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", // only the network gate resolves names
		"--disable-quic",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp",
	}
}

// loginFlags open the profile as an ordinary browser. It has no network gate, so the routes become resolver rules.
func loginFlags(o Options) []string {
	flags := slices.Concat(quietFlags, sandboxFlags(), relaunchFlags(runtime.GOOS), o.Args)
	if rules := resolverRules(o.Routes); rules != "" {
		flags = append(flags, "--host-resolver-rules="+rules, "--disable-quic")
	}
	if o.Routes.LoopbackOnly {
		flags = append(flags, "--no-proxy-server")
	}
	return flags
}

func resolverRules(routes netgate.Routes) string {
	var rules []string
	for host, address := range routes.Fixed {
		rules = append(rules, "MAP "+host+" "+address.String())
	}
	slices.Sort(rules)
	if routes.LoopbackOnly {
		rules = append(rules, "MAP * ~NOTFOUND", "EXCLUDE 127.0.0.1", "EXCLUDE localhost")
	}
	return strings.Join(rules, ", ")
}

// sandboxFlags drops the sandbox only for root, where the browser will not start with it.
func sandboxFlags() []string {
	if os.Geteuid() == 0 {
		return []string{"--no-sandbox"}
	}
	return nil
}

// relaunchFlags stop a browser on Windows from starting itself again, which would look like a crash.
func relaunchFlags(goos string) []string {
	if goos == "windows" {
		return []string{"--edge-skip-compat-layer-relaunch", "--do-not-de-elevate"}
	}
	return nil
}
