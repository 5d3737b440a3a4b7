package core

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

type sessionOpenArgs struct {
	Provider string `json:"provider,omitempty" jsonschema:"opens its page"`
	Visible  *bool  `json:"visible,omitempty" jsonschema:"with a window"`
	Isolated *bool  `json:"isolated,omitempty" jsonschema:"without the user's sign-ins; the default over HTTP, unless provider is given"`
}

func (s Set) sessionOpenTool() call.Tool {
	return call.Define(call.Spec{
		Name:        "webpuppet_session_open",
		Description: "Open a tab that lasts between calls, and get its session_id. Prompts in one session continue one conversation.",
		Operation:   policy.ControlSession, Browser: true, OpenWorld: true, Example: `{"provider": "claude"}`,
	}, s.sessionOpen)
}

func (s Set) sessionOpen(ctx context.Context, c *call.Call, args sessionOpenArgs) (*call.Result, error) {
	var start guard.Admission
	if args.Provider != "" {
		site, err := s.Site(args.Provider)
		if err != nil {
			return nil, err
		}
		if start, err = c.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: startAddress(site), Provider: site.ID}); err != nil {
			return nil, err
		}
	}
	isolated := c.Workspace.Isolates() && args.Provider == ""
	if args.Isolated != nil {
		isolated = *args.Isolated
	}
	session, err := c.Workspace.Open(tab.Options{Visible: args.Visible, Isolated: isolated})
	if err != nil {
		return nil, err
	}
	out, err := s.openTab(ctx, c, session, start)
	if err != nil {
		session.Close()
		return nil, err
	}
	data, _ := out.Data.(map[string]any)
	if data == nil {
		data = map[string]any{}
	}
	if data["session_id"], data["isolated"] = session.ID, isolated; isolated && args.Isolated == nil {
		out.Say("It has none of the user's sign-ins; `isolated: false` asks for them.")
	}
	return out.Say("session_id: `%s`", session.ID).With(data), nil
}

func (s Set) openTab(ctx context.Context, c *call.Call, session *session.Session, start guard.Admission) (*call.Result, error) {
	if start.Verify() == nil {
		out, _, err := s.Navigate(ctx, c, session, pagetool.Navigation{To: start})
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
	}, func(_ context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		session, err := c.Session()
		if err != nil {
			return nil, err
		}
		session.Close()
		status := session.Browser().Status()
		running, state := status.Running, "The browser is not running."
		if running {
			state = "The browser is still in use."
		} else if status.Endpoint != "" && !status.Service {
			state = "The server has let go of that browser."
		}
		return call.Say("Session `%s` is closed. %s", session.ID, state).With(map[string]any{"session_id": session.ID, "browser_running": running}), nil
	})
}
