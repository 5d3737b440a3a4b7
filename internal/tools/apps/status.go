package apps

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

type entry struct {
	SessionID string `json:"session_id"`
	electron.Status
	// Gate is nil while there is no window.
	Gate *tab.Coverage `json:"network_gate,omitempty"`
}

func entryOf(ctx context.Context, session *session.Session, app *electron.App) entry {
	e := entry{SessionID: session.ID, Status: app.Status(ctx)}
	if windows, _ := app.Shown(); len(windows) > 0 {
		e.Gate = new(windows[0].Coverage())
	}
	return e
}

func (e entry) String() string {
	text := fmt.Sprintf("**%s** in session `%s`: %s", e.App, e.SessionID, e.State)
	if e.Exit != "" {
		text += " (" + e.Exit + ")"
	}
	text += fmt.Sprintf("\n- Windows: %d\n- Restarts: %d", e.Windows, e.Restarts)
	if e.Attached {
		return text + "\n- Attached to, and never ended"
	}
	return text + fmt.Sprintf("\n- Processes: %d, with %d MB resident", len(e.Processes), e.Memory>>20)
}

func (s Set) statusTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_electron_status", Description: "Show the apps that may be launched, and for each in use its state, restarts, processes, memory and network gate.",
		Operation: policy.ReadStatus, ReadOnly: true, Example: `{}`,
	}, s.status)
}

func (s Set) status(ctx context.Context, c *call.Call, _ call.InSession) (*call.Result, error) {
	sessions, err := c.Sessions()
	if err != nil {
		return nil, err
	}
	out, entries, allowed := call.Say("# Electron Apps"), []entry{}, s.Apps.Names()
	if len(allowed) == 0 {
		out.Say("None may be launched: the owner names them with --allow-app.")
	} else {
		out.Say("**May be launched**: %s", strings.Join(allowed, ", "))
	}
	for _, sess := range sessions {
		if app := sess.App(); app != nil {
			e := entryOf(ctx, sess, app)
			entries = append(entries, e)
			if out.Say("%s", e); e.Gate != nil {
				pagetool.DescribeCoverage(out, *e.Gate)
			}
		}
	}
	if len(entries) == 0 {
		out.Say("None is in use.")
	}
	return out.With(map[string]any{"allowed": allowed, "apps": entries}), nil
}

const defaultLines = 100

type logsArgs struct {
	Lines int    `json:"lines,omitempty" jsonschema:"how many of the last; default 100"`
	After int    `json:"after,omitempty" jsonschema:"only those past this line number"`
	Find  string `json:"find,omitempty" jsonschema:"only those with this text"`
	call.InSession
}

func logsTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_electron_logs", Description: "Read what the session's app has printed, also after it has crashed.",
		Operation: policy.ReadContent, ReadOnly: true, Example: `{}`,
	}, logs)
}

func logs(_ context.Context, c *call.Call, args logsArgs) (*call.Result, error) {
	if args.Lines < 0 || args.After < 0 {
		return nil, fault.New(fault.InvalidArgument, "lines and after cannot be negative")
	}
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	app := session.App()
	switch {
	case app == nil:
		return nil, errNoApp(session)
	case app.Attached():
		return nil, fault.New(fault.NotFound, "an attached app's output goes to whoever started it").Try("webpuppet_console has that of its windows")
	}
	e := app.Output(electron.Query{After: args.After, Limit: cmp.Or(args.Lines, defaultLines), Find: args.Find})
	out := call.Say("Lines: %d, with %d earlier ones left out. `after: %d` gives only newer ones.", len(e.Lines), e.Omitted, e.Last)
	return out.Quote(capture.Mask(c.Redact(strings.Join(e.Lines, "\n")))), nil
}
