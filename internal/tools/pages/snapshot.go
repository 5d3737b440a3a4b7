package pages

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	defaultChars = 20_000
	minChars     = 200
	dataTimeout  = 2 * time.Second
)

type snapshotArgs struct {
	Target   string `json:"target,omitempty" jsonschema:"only this element"`
	Find     string `json:"find,omitempty" jsonschema:"words or /regex/: only the rows that have them"`
	Cursor   string `json:"cursor,omitempty"`
	MaxChars int    `json:"max_chars,omitempty" jsonschema:"default 20000"`
	call.InSession

	target dom.Locator
	skip   int
}

func (s Set) snapshotTool() call.Tool {
	return call.DefineAt(onPage(call.Spec{
		Name: "webpuppet_snapshot",
		Description: `See the page as a tree of roles, names, states and text. Any tool's target is a ref from it (e12), a CSS selector, ` +
			`or getByRole("button", {name: "Save"}), getByText(…), getByLabel(…), getByTestId(…), and must match one element. ` +
			`Actions return what they changed (+ new, ~ changed, gone), so a new snapshot is rarely needed.`,
		Operation: policy.ReadContent, ReadOnly: true, Example: `{}`,
	}), planSnapshot, s.snapshot)
}

func planSnapshot(_ context.Context, _ *call.Call, p snapshotArgs) (_ snapshotArgs, _ call.Subject, err error) {
	p.Find, p.MaxChars = strings.TrimSpace(p.Find), min(cmp.Or(p.MaxChars, defaultChars), call.PageChars)
	if p.MaxChars < minChars {
		return p, call.Subject{}, fault.New(fault.InvalidArgument, "max_chars must be at least %d", minChars)
	}
	if p.skip, err = strconv.Atoi(cmp.Or(p.Cursor, "0")); err != nil || p.skip < 0 || p.skip > 1<<30 {
		return p, call.Subject{}, fault.New(fault.InvalidArgument, "%.40q is not a cursor from an earlier snapshot", p.Cursor)
	}
	p.target, err = dom.ParseTarget(p.Target)
	return p, call.Subject{}, err
}

func (s Set) snapshot(ctx context.Context, c *call.Call, p snapshotArgs) (*call.Result, error) {
	return s.Read(ctx, c, func(view pagetool.View) (*call.Result, error) {
		if out := new(call.Result); pagetool.PointToPDF(out, view.Page) {
			return out, nil
		}
		view.AwaitData(ctx, dataTimeout)
		d, reading := view.DOM(), dom.ReadOptions{Find: p.Find, Budget: p.skip + p.MaxChars}
		if !p.target.IsZero() {
			scope, err := d.Find(ctx, p.target)
			if reading.Scope = &scope; err != nil {
				return nil, err
			}
		}
		var tree dom.Tree
		loading := false
		_, err := wait.For(ctx, dataTimeout, 100*time.Millisecond, func() (_ bool, err error) {
			if tree, err = d.Read(ctx, reading); err != nil || len(tree.Lines) > 0 || p.Find != "" || reading.Scope != nil {
				loading = false
				return true, err
			}
			err = d.Run(ctx, d.Top, "hasScripts", &loading)
			return !loading, err
		})
		if err != nil {
			return nil, err
		}
		out := call.Say("Snapshot of %s:", view.Document().URL)
		if p.Find != "" {
			out = call.Say("Places that have %.100q: %d%s.", p.Find, tree.Count, map[bool]string{true: " or more"}[tree.Cut])
		}
		part, next := dom.Part(tree.Lines, p.skip, p.MaxChars, c.Budget())
		out.QuotePieces(part)
		switch {
		case next > 0:
			out.Say("It goes on: the same call with cursor `%d` gives the next part, and find or target gives less.", next)
		case loading:
			out.Say("The page shows nothing yet, and its scripts may still be loading it; webpuppet_wait_for waits for a text or a target.")
		case part.IsEmpty() && p.Find == "":
			out.Say("There is nothing visible here.")
		}
		if tree.Drawing {
			out.Say("Much of this page is drawn on a canvas, which has no elements: look with webpuppet_screenshot, and give x and y to webpuppet_click, webpuppet_hover, webpuppet_drag or webpuppet_scroll.")
		}
		s.flagHidden(out, tree.Hidden)
		_ = pagetool.DescribeEvents(out, view.Page)
		return out, nil
	})
}
