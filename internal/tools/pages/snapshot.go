package pages

import (
	"cmp"
	"context"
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
	from   dom.Cursor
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
	if p.from, err = dom.ParseCursor(p.Cursor); err != nil {
		return p, call.Subject{}, err
	}
	p.target, err = dom.ParseTarget(p.Target)
	return p, call.Subject{}, err
}

// listed is what must be the same for a part to come from an earlier reading.
type listed struct{ address, target, find, policy string }

func (p snapshotArgs) listed(c *call.Call, view pagetool.View) listed {
	return listed{view.Address, p.Target, p.Find, c.PolicyDigest()}
}

func (s Set) snapshot(ctx context.Context, c *call.Call, p snapshotArgs) (*call.Result, error) {
	var kept *dom.Listing
	use := pagetool.Use{Operation: policy.ReadContent, ReadsFirst: true, Cached: func(view pagetool.View) bool {
		kept = view.KeptListing(p.listed(c, view), p.from, p.MaxChars)
		return kept != nil
	}}
	return s.WithPage(ctx, c, use, func(view pagetool.View) (*call.Result, error) {
		if out := new(call.Result); pagetool.PointToPDF(out, view.Page) {
			return out, nil
		}
		listing, loading := kept, false
		if listing == nil {
			tree, isLoading, err := readTree(ctx, view, p)
			if loading = isLoading; err == nil {
				listing, err = view.NewListing(tree, p.listed(c, view), p.from)
			}
			if err != nil {
				return nil, err
			}
		}
		out := call.Say("Snapshot of %s:", view.Document().URL)
		if p.Find != "" {
			out = call.Say("Places that have %.100q: %d%s.", p.Find, listing.Count, map[bool]string{true: " or more"}[listing.Cut])
		}
		s.flagHidden(out, listing.Hidden)
		part, rest := listing.Part(p.MaxChars, c.Budget())
		switch out.QuotePieces(part); {
		case rest != nil:
			rest.Hidden = nil // it has been reported
			out.Say("It goes on: the same call with cursor `%s` gives the next part, and find or target gives less.", rest.From)
		case loading:
			out.Say("The page shows nothing yet, and its scripts may still be loading it; webpuppet_wait_for waits for a text or a target.")
		case !view.Document().Loaded || view.Document().Fetching > 0:
			out.Say("The page is still loading, so more may come; webpuppet_wait_for waits for a text or a target.")
		case part.IsEmpty() && p.Find == "":
			out.Say("There is nothing visible here.")
		}
		if view.KeepListing(rest); listing.Drawing {
			out.Say("Much of this page is drawn on a canvas, which has no elements: look with webpuppet_screenshot, and give x and y to webpuppet_click, webpuppet_hover, webpuppet_drag or webpuppet_scroll. After a click, webpuppet_type with no target sends it keys.")
		}
		_ = pagetool.DescribeEvents(out, view.Page)
		return out, nil
	})
}

// readTree gives a page that shows nothing a moment to load.
func readTree(ctx context.Context, view pagetool.View, p snapshotArgs) (tree dom.Tree, loading bool, err error) {
	view.AwaitData(ctx, dataTimeout)
	d, reading := view.DOM(), dom.ReadOptions{Find: p.Find, Budget: p.from.Offset + p.MaxChars}
	if p.from.Offset > 0 {
		reading.Budget *= dom.ReadAhead
	}
	if !p.target.IsZero() {
		scope, err := d.Find(ctx, p.target)
		if reading.Scope = &scope; err != nil {
			return tree, false, err
		}
	}
	_, err = wait.For(ctx, dataTimeout, 100*time.Millisecond, func() (_ bool, err error) {
		if tree, err = d.Read(ctx, reading); err != nil || len(tree.Lines) > 0 || p.Find != "" || reading.Scope != nil {
			loading = false
			return true, err
		}
		err = d.Run(ctx, d.Top, "hasScripts", &loading)
		return !loading, err
	})
	return tree, loading, err
}
