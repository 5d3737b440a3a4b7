// Package apps is the electron toolset: launching, watching and stopping Electron apps.
package apps

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

const maxName = 4096

type launchArgs struct {
	App         string `json:"app,omitempty" jsonschema:"a name or path that the owner has allowed; webpuppet_electron_status lists them"`
	CDPPort     int    `json:"cdp_port,omitempty" jsonschema:"in place of app: a running app's --remote-debugging-port"`
	InspectPort int    `json:"inspect_port,omitempty" jsonschema:"that app's --inspect port"`
	call.InSession
}

type launchPlan struct {
	// Either the app or the ports are set.
	app   electron.Definition
	ports electron.Ports
}

func (s Set) launchTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_electron_launch", Description: "Start an Electron app, or attach to a running one. Its windows replace the session's tabs, for all page tools.",
		Operation: policy.LaunchApp, Browser: true, Destructive: true, OpenWorld: true, Example: `{"app": "notes"}`,
	}, s.planLaunch, s.launch)
}

func originAt(port uint16) string { return fmt.Sprint("http://127.0.0.1:", port) }

func (s Set) planLaunch(_ context.Context, _ *call.Call, args launchArgs) (p launchPlan, subject call.Subject, err error) {
	switch name := strings.TrimSpace(args.App); {
	case (name == "") == (args.CDPPort == 0):
		err = fault.New(fault.InvalidArgument, "give either app, to launch it, or cdp_port, to attach to one that is running")
	case name != "" && args.InspectPort != 0:
		err = fault.New(fault.InvalidArgument, "inspect_port goes with cdp_port; a launched app's ports are chosen for it")
	case min(args.CDPPort, args.InspectPort) < 0 || max(args.CDPPort, args.InspectPort) > math.MaxUint16:
		err = fault.New(fault.InvalidArgument, "a port is a number from 1 to 65535")
	case len(name) > maxName:
		err = fault.New(fault.TooLarge, "app has %d bytes; the limit is %d", len(name), maxName)
	case name == "":
		p.ports = electron.Ports{CDP: uint16(args.CDPPort), Inspector: uint16(args.InspectPort)}
		subject = call.Subject{Operation: policy.AttachApp, URL: originAt(p.ports.CDP), App: electron.AttachedName(p.ports)}
	default:
		var named bool
		if p.app, named = s.Apps.Find(s.ExpandPath(name)); named {
			name = p.app.Name
		}
		subject.App = name
	}
	return p, subject, err
}

func (s Set) launch(ctx context.Context, c *call.Call, p launchPlan) (*call.Result, error) {
	if p.ports.Inspector != 0 {
		if err := c.Require(ctx, policy.Request{Operation: policy.AttachApp, URL: originAt(p.ports.Inspector), App: electron.AttachedName(p.ports)}); err != nil {
			return nil, err
		}
	}
	admission, err := c.Admission(ctx)
	if err != nil {
		return nil, err
	}
	session, isNew, err := c.Workspace.SessionOrNew(c.SessionID)
	if err != nil {
		return nil, err
	}
	app, err := session.MoveToApp(ctx, func(ctx context.Context) (*electron.App, error) {
		if p.ports.CDP != 0 {
			return s.Apps.Attach(ctx, admission, s.Browsers, p.ports)
		}
		c.Progress("starting " + p.app.Name)
		return s.Apps.Launch(ctx, admission, s.Browsers, p.app)
	})
	if err != nil {
		if isNew {
			session.Close()
		}
		return nil, err
	}
	entry := entryOf(ctx, session, app)
	out := call.Say("Session `%s` is on the app %s. Its windows are the session's tabs.", session.ID, entry.App)
	if window := session.Page(); window != nil {
		// The app is running whatever its first page is, so a denied page does not fail this call.
		if err = window.LoadError(); err == nil {
			err = pagetool.DescribePage(ctx, c, window, out, "The current one shows")
		}
		if err != nil {
			out.Say("The current one cannot be used: %v.", c.RedactFailure(err))
		}
		_ = pagetool.DescribeEvents(out, window)
		pagetool.DescribeCoverage(out, window.Coverage())
	}
	return out.With(entry), nil
}

func stopTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_electron_stop", Description: "End the session's app with all its processes, and remove its data. An attached app is left running.",
		Operation: policy.ControlSession, Destructive: true, Example: `{}`,
	}, func(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		session, err := c.Session()
		if err != nil {
			return nil, err
		}
		app, err := session.LeaveApp(ctx)
		if err != nil {
			return nil, err
		} else if app == nil {
			return nil, errNoApp(session)
		}
		entry := entryOf(ctx, session, app)
		if entry.Attached {
			return call.Say("Session `%s` has left the app, and has not ended it.", session.ID).With(entry), nil
		}
		return call.Say("The app's processes have ended, and its data folder is removed.").With(entry), nil
	})
}

// Set holds the tools' dependencies.
type Set struct {
	Apps     *electron.Apps
	Browsers *browser.Source
	// ExpandPath expands a path in the same way as the owner's settings.
	ExpandPath func(string) string
}

// Tools returns the toolset.
func (s Set) Tools() []call.Tool {
	return []call.Tool{s.launchTool(), s.statusTool(), logsTool(), evalMainTool(), stopTool()}
}

func errNoApp(session *session.Session) error {
	return fault.New(fault.NotFound, "session %s is on no app", session.ID).Try("start one with webpuppet_electron_launch")
}
