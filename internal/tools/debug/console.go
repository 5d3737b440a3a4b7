package debug

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/policy"
)

type consoleArgs struct {
	Level string `json:"level,omitempty" jsonschema:"the least grave to show: error, warning, info (default) or debug"`
	logArgs
	call.InSession
}

type consolePlan struct {
	logFilter
	levels []string
}

func (s Set) consoleTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_console", Description: "Read the tab's console messages, uncaught errors and browser warnings since the page loaded, with those of its frames and workers.",
		Operation: policy.ReadContent, Browser: true, AtPage: true, ReadOnly: true, OpenWorld: true, Example: `{"level": "warning"}`,
	}, planConsole, s.console)
}

func planConsole(_ context.Context, _ *call.Call, args consoleArgs) (p consolePlan, _ call.Subject, err error) {
	level := strings.ToLower(strings.TrimSpace(args.Level))
	least := slices.Index(capture.Levels, cmp.Or(map[string]string{"": "info", "log": "info", "warn": "warning"}[level], level))
	if least < 0 {
		return p, call.Subject{}, fault.New(fault.InvalidArgument, "level must be error, warning, info or debug, not %.40q", args.Level)
	}
	p.levels = capture.Levels[:least+1]
	p.logFilter, err = args.filter()
	return p, call.Subject{}, err
}

func (s Set) console(ctx context.Context, c *call.Call, p consolePlan) (*call.Result, error) {
	return s.readLog(ctx, c, func(log logReader) (*call.Result, error) {
		messages, dropped := log.view.Session.Capture.Messages(log.view.Tab)
		var entries []logEntry
		for _, m := range messages {
			if slices.Contains(p.levels, m.Level) {
				entries = append(entries, logEntry{m.Source, m.Number, func() untrusted.Text { return messageLine(c, m) }})
			}
		}
		return log.list(ctx, "Console messages", entries, p.logFilter, dropped), nil
	})
}

func messageLine(c *call.Call, m capture.Message) untrusted.Text {
	line := untrusted.Sprintf("%d. [%s] ", m.Number, strings.Join(strings.Fields(m.Level+" "+m.Kind+" "+m.In), ", "))
	// Further lines are indented, so that none can pass for an entry.
	line = line.Append("%s", untrusted.Of(strings.ReplaceAll(masked(c, m.Text, 2000), "\n", "\n  ")))
	if m.Place != "" && !strings.Contains(m.Text, m.Place) {
		line = line.Append(" (%s)", untrusted.Of(strings.ReplaceAll(masked(c, m.Place, 300), "\n", " ")))
	}
	if m.Count > 1 {
		line = line.Append(" ×%d", m.Count)
	}
	return line
}
