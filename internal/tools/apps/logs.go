package apps

import (
	"cmp"
	"context"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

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
	session, err := c.Workspace.Session(args.SessionID)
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
