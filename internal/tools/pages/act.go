package pages

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

// action is one call's work on a page, and its report.
type action struct {
	*input.Driver
	view pagetool.View
	out  *call.Result
	// lines describe the elements that were acted on. They are quoted first.
	lines []dom.Line
	// silent suppresses the note that nothing on the page changed.
	silent bool
}

// addLine describes the element of a step, unless that failed. It returns the step's error.
func (a *action) addLine(verb string, line dom.Line, err error) error {
	if err == nil && !line.IsEmpty() {
		a.lines = append(a.lines, untrusted.Sprintf("%s %s", verb, line))
	}
	return err
}

func (a *action) addFilled(verb string, f input.Filled) {
	if _ = a.addLine(verb, f.Line, nil); f.Note != "" {
		a.lines = append(a.lines, untrusted.Sprintf("  %s", f.Note))
	}
	if f.Value != "" {
		a.lines = append(a.lines, untrusted.Sprintf("  It holds: %s", untrusted.Of(strconv.Quote(f.Value))))
	}
	if f.ValidationMessage != "" {
		a.lines = append(a.lines, untrusted.Sprintf("  It is invalid: %s", untrusted.Of(strconv.Quote(f.ValidationMessage))))
	}
	a.silent = true
}

// isElsewhere reports whether a line is about anything but the elements that were acted on.
func (a *action) isElsewhere(line dom.Line) bool {
	ref := dom.RefIn(line)
	return ref == "" || !slices.ContainsFunc(a.lines, func(own dom.Line) bool { return dom.RefIn(own) == ref })
}

// act runs work on the session's page, and then reports its effects.
func (s Set) act(ctx context.Context, c *call.Call, use pagetool.Use, work func(*action) error) (*call.Result, error) {
	use.Operation, use.Acts, use.ReadsFirst = policy.ReadContent, true, true
	return s.WithPage(ctx, c, use, func(view pagetool.View) (*call.Result, error) {
		a := &action{Driver: input.NewDriver(view.DOM(), view.Admission), view: view, out: &call.Result{}}
		before := view.Document()
		defer a.Abandon(ctx)
		var found map[string]dom.Query
		if s.RecordsHistory {
			found = a.RecordQueries()
		}
		failure := work(a)
		if failure != nil && (!a.Acted() || len(a.lines) == 0) {
			return nil, failure
		}
		pending, settleErr := a.Settle(ctx)
		if failure, a.out.Acted = cmp.Or(failure, settleErr), true; failure == nil {
			s.RecordAction(c, view.Session, found)
		}
		s.SyncConversation(view.Session, view.Page, before)
		waiting, err := s.report(ctx, c, a, before)
		if pending > 0 {
			a.out.Say("%d of the page's requests have had no answer yet; webpuppet_wait_for waits for what they bring.", pending)
		}
		switch {
		case waiting != nil:
			return a.out.Then(waiting), nil
		case failure != nil:
			return a.out.Fail(c.RedactFailure(failure)), nil
		case err != nil:
			after := c.RedactFailure(err)
			after.Text = "the action was taken, but then " + after.Text
			return a.out.Fail(after), nil
		}
		return a.out, nil
	})
}

// report describes the page after an action. If a challenge has appeared, it returns the result that says so.
func (s Set) report(ctx context.Context, c *call.Call, a *action, before tab.Document) (waiting *call.Result, err error) {
	p := a.view.Page
	quoteLines := func(more ...dom.Line) { a.out.QuotePieces(untrusted.Lines(append(a.lines, more...))) }
	switch {
	case errors.Is(p.Err(), tab.ErrClosed):
		quoteLines()
		a.out.Say("The page has closed its own tab.")
		return nil, nil
	case p.OpenDialog() != nil:
		quoteLines()
		return nil, pagetool.DescribeEvents(a.out, p)
	}
	awaitWindow(ctx, p)
	a.view.Site, _ = s.Catalogue.ForURL(p.Document().URL)
	var changes input.Changes
	if err = p.LoadError(); err == nil {
		waiting, err = s.CheckDuring(ctx, c, a.view, func() (err error) {
			changes, err = a.Changes(ctx)
			return err
		})
	}
	if quoteLines(changes.Lines...); waiting != nil || err != nil && !errors.Is(err, tab.ErrDialog) {
		return waiting, err
	}
	s.flagHidden(a.out, changes.Hidden)
	if changes.MoreNew+changes.MoreGone > 0 {
		a.out.Say("Not listed: %d more new lines and %d more that have gone.", changes.MoreNew, changes.MoreGone)
	}
	said := a.out.Length()
	if changes.Distant {
		a.out.Say("The page changed far from the viewport. There, what has gone is not listed, and a + line may not be new.")
	}
	if now := p.Document(); changes.Replaced {
		err = pagetool.DescribePage(ctx, c, p, a.out, "Navigated to")
	} else if now.URL != before.URL {
		a.out.Say("The address is now %s", now.URL)
	}
	refused := pagetool.DescribeEvents(a.out, p)
	s.adoptWindows(ctx, c, a, refused != nil)
	if len(changes.Lines) == 0 && a.out.Length() == said && !a.silent && refused == nil {
		a.out.Say("Nothing on the page has changed so far.")
	}
	if changes.Timed && !slices.ContainsFunc(changes.Lines, a.isElsewhere) {
		a.out.Say("The page has set a timer, so more may come.")
	}
	return nil, errors.Join(err, refused)
}

// awaitWindow gives a window that has just opened a moment to get its page.
func awaitWindow(ctx context.Context, p *dom.Page) {
	wait.Briefly(ctx, 2*time.Second, 10*time.Millisecond, func() bool {
		if p.WindowWasRefused() || p.HasDownloaded() {
			return true
		}
		front := p.Frontmost(ctx)
		d := front.Document()
		return front == p || d.Parsed && d.URL != "about:blank"
	})
}

// adoptWindows adds the page's popups to the session's tabs. A popup whose page was refused is closed.
func (s Set) adoptWindows(ctx context.Context, c *call.Call, a *action, refused bool) {
	p := a.view.Page
	for window := p.Frontmost(ctx); window != p; window = p.Frontmost(ctx) {
		address := window.Document().URL
		if refused && address == "about:blank" {
			p.ClosePopup(ctx, window.Tab)
		} else if tab, err := a.view.Session.Adopt(ctx, p, window); err != nil {
			a.out.Say("The page opened a tab, which was not kept: %v.", err)
		} else {
			_ = tab.SetScope(ctx, c.Scope, p.Provider(), false)
			a.out.Say("A new tab, number %d, opened at %s. This one is still current; webpuppet_tabs selects it.", tab.Number, shownAddress(ctx, c, address))
		}
	}
}

// shownAddress withholds an address that the agent may not read: a sign-in page's can contain a token.
func shownAddress(ctx context.Context, c *call.Call, address string) string {
	if d := c.Evaluate(ctx, policy.Request{Operation: policy.Navigate, URL: address}); d.Allowed || d.Ask {
		return address
	}
	return "an address that the policy does not open"
}

func (s Set) flagHidden(out *call.Result, hidden []screening.Hidden) {
	if len(hidden) > 0 {
		screened, _ := s.Screen.Page(screening.Page{Hidden: hidden})
		out.Flag(screened.Findings)
	}
}

// required parses a target that must be given.
func required(name, target string) (dom.Locator, error) {
	l, err := dom.ParseTarget(target)
	if err == nil && l.IsZero() {
		err = fault.New(fault.InvalidArgument, "the argument %q is required, and must not be blank", name)
	}
	return l, err
}

// planned is a tool's work, ready to be done on the session's page.
type planned func(context.Context, *call.Call, *action) error

// defineAction makes a tool whose plan checks its arguments and returns its work.
func defineAction[A any](s Set, spec call.Spec, plan func(A) (planned, error)) call.Tool {
	return call.DefineAt(spec, func(_ context.Context, _ *call.Call, args A) (planned, call.Subject, error) {
		p, err := plan(args)
		return p, call.Subject{}, err
	}, s.perform)
}

func (s Set) perform(ctx context.Context, c *call.Call, p planned) (*call.Result, error) {
	return s.act(ctx, c, pagetool.Use{}, func(a *action) error { return p(ctx, c, a) })
}
