package tab

import "slices"

// Coverage says which kinds of network traffic from a tab the policy is enforced on.
type Coverage struct {
	// Mechanism is proxy, context_proxy or interception, or for an app's window app_proxy or app_interception.
	Mechanism string `json:"means"`
	// For says which tabs get it.
	For       string   `json:"for"`
	Covered   []string `json:"covered"`
	Uncovered []string `json:"not_covered"`
}

// A route is a kind of traffic, with the weakest mechanism that still covers it.
type route struct {
	name    string
	weakest mechanism
}

type mechanism int

const (
	byProxy mechanism = iota
	byContextProxy
	byInterception
)

const pageSockets = "WebSockets from pages, frames and dedicated workers"

var routes = []route{
	{"pages, frames, popups, forms, downloads and their redirects", byInterception},
	{"subresources, fetches, beacons and reports", byInterception},
	{"requests from workers", byInterception},
	{pageSockets, byInterception},
	{"WebSockets from shared workers, service workers and new windows", byContextProxy},
	{"speculation rules", byContextProxy},
	{"connections that carry no request, such as preconnect", byContextProxy},
	{"WebTransport", byContextProxy},
	{"a name that leads the browser to a private address", byContextProxy},
	{"a tab that outlives the server", byContextProxy},
	{"WebRTC", byProxy},
	{"name look-ups", byProxy},
}

func (m mechanism) coverage() Coverage {
	c := Coverage{Mechanism: []string{"proxy", "context_proxy", "interception"}[m], Uncovered: []string{}}
	c.For = []string{"tabs of a browser that the server starts", "isolated sessions in another browser on this machine", "all other tabs in another browser"}[m]
	for _, r := range routes {
		if m <= r.weakest {
			c.Covered = append(c.Covered, r.name)
		} else {
			c.Uncovered = append(c.Uncovered, r.name)
		}
	}
	return c
}

// Coverages lists the mechanisms that a browser's tabs can get, strongest first. remote is nil for a browser that
// we start.
func Coverages(remote *Remote) []Coverage {
	switch {
	case remote == nil:
		return []Coverage{byProxy.coverage()}
	case remote.OnLoopback:
		return []Coverage{byContextProxy.coverage(), byInterception.coverage()}
	}
	return []Coverage{byInterception.coverage()}
}

// Coverage describes the enforcement on this tab.
func (t *Tab) Coverage() Coverage {
	means := byInterception
	if t.browser.remote == nil {
		means = byProxy
	} else if t.proxied {
		means = byContextProxy
	}
	c := means.coverage()
	if t.browser.noSocketRules.Load() && means == byInterception {
		at := slices.Index(c.Covered, pageSockets)
		c.Covered, c.Uncovered = slices.Delete(c.Covered, at, at+1), append(c.Uncovered, pageSockets)
	}
	if t.browser.App != nil {
		return c.inApp(t.proxied)
	}
	return c
}

// inApp adds the traffic that cannot be controlled through an app's windows.
func (c Coverage) inApp(proxied bool) Coverage {
	c.Uncovered = append(c.Uncovered, "what the main process and its children do through Node", "files and the app's own schemes, as subresources")
	if proxied {
		c.Mechanism, c.For = "app_proxy", "an app that the server starts from its path"
		c.Uncovered = append(c.Uncovered, "all but requests, where the app sets a proxy of its own")
	} else {
		c.Mechanism, c.For = "app_interception", "an app that a dev command starts, or that was already running"
		c.Uncovered = append(c.Uncovered, "requests, connections and workers that began before the session attached")
	}
	return c
}
