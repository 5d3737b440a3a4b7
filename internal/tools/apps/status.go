package apps

import (
	"context"
	"fmt"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/call"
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

func (s Set) status(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
	sessions := c.Workspace.Sessions()
	if args.SessionID != "" {
		sess, err := c.Workspace.Session(args.SessionID)
		if err != nil {
			return nil, err
		}
		sessions = []*session.Session{sess}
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
