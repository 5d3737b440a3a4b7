package core

import (
	"context"
	"fmt"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/visit"
	"github.com/webpuppet/webpuppet/internal/workspace"
	"github.com/webpuppet/webpuppet/policy"
)

type sessionOpenArgs struct {
	Provider string `json:"provider,omitempty" jsonschema:"opens its page"`
	Visible  *bool  `json:"visible,omitempty" jsonschema:"with a window"`
	Isolated bool   `json:"isolated,omitempty" jsonschema:"without the user's sign-ins"`
}

func (s Set) sessionOpenTool() call.Tool {
	return call.Define(call.Spec{
		Name:        "webpuppet_session_open",
		Description: "Open a tab that lasts between calls, and get its session_id. Prompts in one session continue one conversation.",
		Operation:   policy.ControlSession, Browser: true, OpenWorld: true, Example: `{"provider": "claude"}`,
	}, s.sessionOpen)
}

func (s Set) sessionOpen(ctx context.Context, c *call.Call, args sessionOpenArgs) (*call.Result, error) {
	var address string
	if args.Provider != "" {
		site, err := s.Site(args.Provider)
		if err != nil {
			return nil, err
		}
		address = startAddress(site)
		if err := c.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: address, Provider: site.ID}); err != nil {
			return nil, err
		}
	}
	session, err := s.Workspace.Open(browser.TabOptions{Visible: args.Visible, Isolated: args.Isolated})
	if err != nil {
		return nil, err
	}
	out, err := s.openTab(ctx, c, session, address)
	if err != nil {
		session.Close()
		return nil, err
	}
	data, _ := out.Data.(map[string]any)
	if data == nil {
		data = map[string]any{}
	}
	data["session_id"] = session.ID
	return out.Say("session_id: `%s`", session.ID).With(data), nil
}

func (s Set) openTab(ctx context.Context, c *call.Call, session *workspace.Session, address string) (*call.Result, error) {
	if address != "" {
		out, _, err := s.Go(ctx, c, session, visit.Move{URL: address})
		return out, err
	}
	_, release, err := session.Take(ctx, "")
	if err != nil {
		return nil, err
	}
	release()
	return call.Say("The session is open, with a blank tab."), nil
}

func (s Set) sessionCloseTool() call.Tool {
	return call.Define(call.Spec{
		Name:        "webpuppet_session_close",
		Description: "Close a session and its tab, cancelling any prompt in it. Closing the last one ends the browser.",
		Operation:   policy.ControlSession, Destructive: true, Example: `{}`,
	}, func(_ context.Context, _ *call.Call, args call.InSession) (*call.Result, error) {
		session, err := s.Workspace.Session(args.SessionID)
		if err != nil {
			return nil, err
		}
		session.Close()
		running := s.Browser.Status().Running
		state := map[bool]string{true: "The browser is still in use.", false: "The browser is not running."}[running]
		return call.Say("Session `%s` is closed. %s", session.ID, state).With(map[string]any{"session_id": session.ID, "browser_running": running}), nil
	})
}

type sessionEntry struct {
	SessionID string `json:"session_id"`
	URL       string `json:"url,omitempty"`
	Provider  string `json:"provider,omitempty"`
	RunID     string `json:"run_id,omitempty"`
}

func (s Set) browserStatusTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_browser_status", Description: "Show whether the browser is running, the policy in force and the open sessions.",
		Operation: policy.ReadStatus, ReadOnly: true, Example: `{}`,
	}, s.browserStatus)
}

func (s Set) browserStatus(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
	if err := s.checkSession(args); err != nil {
		return nil, err
	}
	status := s.Browser.Status()
	usage := status.Usage(ctx)
	out := call.Say("# Browser Status")
	if status.Running {
		mode := map[bool]string{true: "headless", false: "with a window"}[status.Headless]
		out.Say("**Browser**: %s (%s), running %s, pid %d, %d tabs, %d processes, %d MB resident",
			status.Name, status.Version, mode, status.PID, status.Tabs, usage.Processes, usage.Memory>>20)
	} else {
		out.Say("**Browser**: not running; it starts when a tool needs it")
	}
	out.Say("**Server**: %d MB resident\n**Profile**: %s\n**Policy**: %s", usage.ServerMemory>>20, status.Profile, s.PolicyName)
	entries, list := []sessionEntry{}, ""
	for _, session := range s.Workspace.Sessions() {
		p := session.Page()
		if p == nil {
			continue
		}
		entry := sessionEntry{SessionID: session.ID, Provider: session.Conversation().Provider, RunID: session.RunID()}
		// The address of a sign-in page can hold a token, and is not the agent's to read.
		if d := p.Document(); !session.HandedOver() && c.Consider(ctx, policy.Request{Operation: policy.Navigate, URL: d.URL}).Allowed {
			entry.URL = d.URL
		}
		entries = append(entries, entry)
		list += fmt.Sprintf("\n- `%s` %s", entry.SessionID, entry.URL)
	}
	return out.Say("**Sessions**: %d%s", len(entries), list).With(struct {
		browser.Status
		browser.Usage
		Policy   string         `json:"policy"`
		Sessions []sessionEntry `json:"sessions"`
	}{status, usage, s.PolicyName, entries}), nil
}

func (s Set) checkSession(in call.InSession) error {
	if in.SessionID == "" {
		return nil
	}
	_, err := s.Workspace.Session(in.SessionID)
	return err
}
