package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

type sessionEntry struct {
	SessionID string `json:"session_id"`
	URL       string `json:"url,omitempty"`
	Provider  string `json:"provider,omitempty"`
	RunID     string `json:"run_id,omitempty"`
	Isolated  bool   `json:"isolated"`
	// Endpoint is set for a browser that we did not start.
	Endpoint string `json:"endpoint,omitempty"`
	// Gate names one of the mechanisms in browserStatus.Gates.
	Gate string `json:"network_gate"`
}

type browserStatus struct {
	browser.Status
	browser.Usage
	Policy string `json:"policy"`
	// Problem says why the latest edit of the rules is not in force.
	Problem  string         `json:"rules_problem,omitempty"`
	Sessions []sessionEntry `json:"sessions"`
	Gates    []tab.Coverage `json:"network_gates"`
}

func (s Set) browserStatusTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_browser_status", Description: "Show whether the browser is running, the policy in force, what the network gate covers and the open sessions.",
		Operation: policy.ReadStatus, ReadOnly: true, Example: `{}`,
	}, s.browserStatus)
}

func (s Set) browserStatus(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
	if _, err := c.Sessions(); err != nil {
		return nil, err
	}
	status := browserStatus{Status: s.Browser.Status(), Sessions: []sessionEntry{}}
	status.Policy, status.Problem = s.Rules()
	status.Gates = s.Browser.Coverages()
	list := ""
	for _, sess := range c.Workspace.Sessions() {
		own := sess.Browser().Status()
		if sess.ID == cmp.Or(args.SessionID, session.DefaultSession) && own.Endpoint != "" {
			status.Status = own
		}
		p := sess.Page()
		if p == nil {
			continue
		}
		coverage := p.Coverage()
		entry := sessionEntry{
			SessionID: sess.ID, Provider: sess.Conversation().Provider, RunID: sess.RunID(),
			Isolated: sess.Isolated(), Endpoint: own.Endpoint, Gate: coverage.Mechanism,
		}
		// The address of a sign-in page can contain a token, so the agent may not see it.
		if d := p.Document(); !sess.HandedOver() && c.Evaluate(ctx, policy.Request{Operation: policy.Navigate, URL: d.URL}).Allowed {
			entry.URL = d.URL
		}
		status.Sessions = append(status.Sessions, entry)
		list += fmt.Sprintf("\n- `%s` %s", entry.SessionID, entry.URL)
		if entry.Endpoint != "" {
			list += fmt.Sprintf(" (at %s, gate `%s`)", entry.Endpoint, coverage.Mechanism)
		}
		// A tab's actual coverage replaces the expected one.
		status.Gates = append(slices.DeleteFunc(status.Gates, func(known tab.Coverage) bool { return known.Mechanism == coverage.Mechanism }), coverage)
	}
	status.Usage = status.Status.Usage(ctx)
	out := call.Say("# Browser Status").Say("**Browser**: %s", describeBrowser(status))
	out.Say("**Server**: %d MB resident\n**Profile**: %s\n**Policy**: %s", status.ServerMemory>>20, cmp.Or(status.Profile, "that browser's own"), status.Policy)
	if status.Problem != "" {
		out.Say("**Rules**: %s", status.Problem)
	}
	for _, coverage := range status.Gates {
		pagetool.DescribeCoverage(out, coverage)
	}
	return out.Say("**Sessions**: %d%s", len(status.Sessions), list).With(status), nil
}

func describeBrowser(s browserStatus) string {
	kind := map[bool]string{true: "a service's, one for each session", false: "a running one, which is never closed"}[s.Service]
	switch {
	case s.Endpoint != "" && s.Running:
		return fmt.Sprintf("%s at %s (%s), with %d tabs of ours", s.Version, s.Endpoint, kind, s.Tabs)
	case s.Endpoint != "":
		return fmt.Sprintf("at %s (%s); not connected until a tool needs it", s.Endpoint, kind)
	case !s.Running:
		return "not running; it starts when a tool needs it"
	}
	mode := map[bool]string{true: "headless", false: "with a window"}[s.Headless]
	return fmt.Sprintf("%s (%s), running %s, pid %d, %d tabs, %d processes, %d MB resident", s.Name, s.Version, mode, s.PID, s.Tabs, s.Processes, s.Memory>>20)
}

type browserEntry struct {
	Kind      string   `json:"kind"`
	Name      string   `json:"name"`
	Version   string   `json:"version"`
	Path      string   `json:"path"`
	Packaging string   `json:"packaging"`
	Profiles  []string `json:"profiles"`
}

func detectBrowsersTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_detect_browsers", Description: "List the installed Brave, Chrome, Chromium and Edge browsers, the preferred one first.",
		Operation: policy.ReadStatus, ReadOnly: true, Example: `{}`,
	}, detectBrowsers)
}

func detectBrowsers(ctx context.Context, _ *call.Call, _ struct{}) (*call.Result, error) {
	found := detect.All()
	entries := make([]browserEntry, len(found))
	var all sync.WaitGroup
	for i, b := range found {
		all.Go(func() {
			entries[i] = browserEntry{b.Kind, b.Name, b.Version(ctx), b.Path, b.Packaging, append([]string{}, b.Profiles()...)}
		})
	}
	all.Wait()
	out := call.Say("# Detected Browsers").With(map[string]any{"browsers": entries})
	if _, err := detect.Find(""); err != nil {
		return out.Say("%v", err), nil
	}
	for _, e := range entries {
		line := "- **" + e.Name + "** " + e.Version + " (" + e.Packaging + "): `" + e.Path + "`"
		if len(e.Profiles) > 0 {
			line += "\n  Its everyday profiles, which are never opened: " + strings.Join(e.Profiles, ", ")
		}
		out.Say("%s", line)
	}
	return out, nil
}
