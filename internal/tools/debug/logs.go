package debug

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	defaultLogChars = 8000
	minLogChars     = 200
)

// logArgs are the filters that both logs have.
type logArgs struct {
	Find     string `json:"find,omitempty" jsonschema:"text or /regex/"`
	After    int    `json:"after,omitempty" jsonschema:"only entries with a higher number"`
	All      bool   `json:"all,omitempty" jsonschema:"also those of the tab's earlier pages"`
	MaxChars int    `json:"max_chars,omitempty" jsonschema:"default 8000"`
}

type logFilter struct {
	logArgs
	find *regexp.Regexp // nil for none
}

func (args logArgs) filter() (f logFilter, err error) {
	f.logArgs = args
	if f.MaxChars = min(cmp.Or(args.MaxChars, defaultLogChars), call.PageChars); f.MaxChars < minLogChars {
		return f, fault.New(fault.InvalidArgument, "max_chars must be at least %d", minLogChars)
	}
	if len(args.Find) > 1000 {
		return f, fault.New(fault.TooLarge, "find has %d bytes; the limit is 1,000", len(args.Find))
	}
	expression := regexp.QuoteMeta(args.Find)
	if inner := strings.TrimSuffix(args.Find, "i"); len(inner) > 2 && inner[0] == '/' && strings.HasSuffix(inner, "/") {
		expression = inner[1 : len(inner)-1]
	}
	if expression == "" {
		return f, nil
	}
	if f.find, err = regexp.Compile("(?i)" + expression); err != nil {
		return f, fault.New(fault.InvalidArgument, "find is not a regular expression: %v", err)
	}
	return f, nil
}

// logReader is one call's view of a log.
type logReader struct {
	*call.Call
	view     pagetool.View
	readable map[string]bool
}

// readLog calls work once the page has been admitted. That takes a round trip to the page, so its earlier events
// have arrived.
func (s Set) readLog(ctx context.Context, c *call.Call, work func(logReader) (*call.Result, error)) (*call.Result, error) {
	return s.Read(ctx, c, func(view pagetool.View) (*call.Result, error) {
		return work(logReader{c, view, map[string]bool{view.Address: true}})
	})
}

// mayRead checks the other pages and frames that a log has entries from.
func (l logReader) mayRead(ctx context.Context, addresses ...string) bool {
	for _, address := range addresses {
		if _, known := l.readable[address]; !known {
			request := policy.Request{Operation: policy.ReadContent, URL: address}
			d := l.Evaluate(ctx, request)
			l.readable[address] = (d.Allowed || d.Ask) && l.Require(ctx, request) == nil
		}
		if !l.readable[address] {
			return false
		}
	}
	return true
}

// masked removes the credentials from a page's text, and keeps at most limit bytes of it.
func masked(c *call.Call, text string, limit int) string {
	return capture.Truncate(capture.Mask(c.Redact(text)), limit)
}

// maskedPiece is masked, as a piece of a listing.
func maskedPiece(c *call.Call, text string, limit int) untrusted.Text {
	return untrusted.Of(masked(c, text, limit))
}

// logEntry is formatted only if it is searched or shown. A search sees the formatted line, and so nothing that is
// masked.
type logEntry struct {
	capture.Source
	number int
	line   func() untrusted.Text
}

// list shows the newest entries that fit the budget, oldest first.
func (l logReader) list(ctx context.Context, title string, entries []logEntry, f logFilter, dropped int) *call.Result {
	var lines []untrusted.Text
	room, older, earlier, load := f.MaxChars, 0, 0, l.view.Document().Generation
	for _, e := range slices.Backward(entries) {
		switch {
		case e.number <= f.After:
		case e.Load < load && !f.All:
			earlier++
		case !l.mayRead(ctx, e.Page, e.Frame):
		case f.find != nil && !f.find.MatchString(e.line().String()):
		case older > 0:
			older++
		default:
			if line := e.line(); line.Size() <= room {
				lines, room = append(lines, line), room-line.Size()-1
			} else if len(lines) == 0 {
				lines, room = append(lines, line.Cut(room).Append("…")), 0
			} else {
				older++
			}
		}
		room = max(room, 0)
	}
	slices.Reverse(lines)
	out := call.Say("%s: %d.", title, len(lines)+older).QuotePieces(untrusted.Lines(lines))
	if older > 0 {
		out.Say("The oldest %d are not shown: narrow the filters, or raise max_chars.", older)
	}
	if earlier > 0 {
		out.Say("The tab's earlier pages have %d more, which `all` includes.", earlier)
	}
	if dropped > 0 {
		out.Say("The session's log is full, and has dropped its oldest %d entries.", dropped)
	}
	return out
}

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
