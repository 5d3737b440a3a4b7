package pagetool

import (
	"context"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

// View is a session's page, on which an operation has been allowed.
type View struct {
	*dom.Page
	Session   *session.Session
	Admission guard.Admission
	// Address is where the page was when it was allowed.
	Address string
	Site    providers.Manifest

	dom *dom.View
}

// DOM returns the call's view for reading the page.
func (v View) DOM() *dom.View { return v.dom }

// Use says how a call will use a session's page.
type Use struct {
	Operation policy.Operation
	// Acts says that the call will send input, and so cannot share the page with a prompt's run.
	Acts bool
	// ReadsFirst says that the work does nothing before an exchange through DOM, which can then also look for a challenge.
	ReadsFirst bool
	// AnswersDialog leaves an open dialog to the call. Otherwise an alert is closed, and any other is an error.
	AnswersDialog bool
	// Cached, if set, reports whether the call will answer from an earlier reading, and so needs no challenge
	// check.
	Cached func(View) bool
}

const reloaded = "The session's tabs had been closed since the last call, so its address was loaded again, without what had been typed."

// WithPage calls work with a session's page, once the operation is allowed there and no challenge blocks it. A
// page that was lost with its browser is loaded again first.
func (v Pages) WithPage(ctx context.Context, c *call.Call, use Use, work func(View) (*call.Result, error)) (*call.Result, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	lost := session.LostAddress() != "" && session.RunID() == ""
	if lost {
		// The action may rest on earlier ones, as Submit does on what was filled in.
		unsafe := use.Acts && session.Page().WasActedOn()
		if out, usable, err := v.Navigate(ctx, c, session, Navigation{Action: "reload"}); !usable || err != nil {
			return out, err
		}
		if unsafe {
			return nil, fault.New(fault.NotActionable, "nothing was done. %s", strings.TrimSuffix(reloaded, ".")).Try("look at the page, and repeat the earlier steps that it needs")
		}
	}
	p, release, err := session.Borrow(ctx, use.Acts)
	if err != nil {
		return nil, err
	}
	defer release()
	view := View{Page: p, Session: session, Address: p.Document().URL}
	view.Site, _ = v.Catalogue.ForURL(view.Address)
	if err := v.prepare(ctx, c, use, &view); err != nil {
		return nil, err
	}
	var out *call.Result
	waiting, err := v.unlessChallenged(ctx, c, use, view, func() (err error) {
		if use.Acts {
			err = view.SetAttended(ctx, true)
		}
		if err == nil {
			out, err = work(view)
		}
		return err
	})
	switch {
	case waiting != nil:
		return waiting, nil
	case lost && err != nil:
		failure := fault.From(err)
		failure.Text += ". " + strings.TrimSuffix(reloaded, ".")
		return nil, failure
	case lost:
		out.Say(reloaded)
	}
	return out, err
}

// Read is WithPage for a call that only reads the page's content.
func (v Pages) Read(ctx context.Context, c *call.Call, work func(View) (*call.Result, error)) (*call.Result, error) {
	return v.WithPage(ctx, c, Use{Operation: policy.ReadContent}, work)
}

func (v Pages) prepare(ctx context.Context, c *call.Call, use Use, view *View) (err error) {
	if use.Acts {
		if err := view.SetScope(ctx, c.Scope, view.Site.ID, view.Site.Stealth); err != nil {
			return err
		}
	}
	if view.Admission, err = view.Admit(ctx, c.Scope, use.Operation); err != nil {
		return err
	}
	view.Address, view.dom = view.Admission.Request().URL, view.View(view.Admission)
	if view.Document().Failed {
		return view.LoadError()
	}
	return nil
}

func (v Pages) unlessChallenged(ctx context.Context, c *call.Call, use Use, view View, work func() error) (waiting *call.Result, err error) {
	if use.AnswersDialog && view.OpenDialog() != nil || use.Cached != nil && use.Cached(view) {
		return nil, work()
	}
	if view.CloseAlert(ctx); use.ReadsFirst && view.OpenDialog() == nil {
		return v.CheckDuring(ctx, c, view, work)
	}
	return v.checkBefore(ctx, c, view, work)
}

func (v Pages) checkBefore(ctx context.Context, c *call.Call, view View, work func() error) (waiting *call.Result, err error) {
	if waiting, err = v.CheckChallenge(ctx, c, view.Session, view.Page, view.Site); waiting != nil || err != nil {
		return waiting, err
	}
	view.dom.Restart() // a challenge that clears by itself loads another page
	return nil, work()
}

// CheckDuring is CheckChallenge within work's first exchange through the view's DOM. Work that a challenge has
// stopped is run again if that clears.
func (v Pages) CheckDuring(ctx context.Context, c *call.Call, view View, work func() error) (waiting *call.Result, err error) {
	switch view.dom.CheckWithNext(view.Site, func() { err = work() }) {
	case dom.Usable:
		return nil, err
	case dom.Challenged:
		return v.checkBefore(ctx, c, view, work)
	default:
		return v.checkBefore(ctx, c, view, func() error { return err })
	}
}

// CheckChallenge hands the page to the human if it shows a challenge, and returns the result that says so.
func (v Pages) CheckChallenge(ctx context.Context, c *call.Call, session *session.Session, p *dom.Page, site providers.Manifest) (*call.Result, error) {
	challenge, err := p.PersistentChallenge(ctx, site)
	switch {
	case err != nil:
		return nil, err
	case !challenge.Found():
		p.NoteUsable()
		return nil, nil
	case challenge.Reason == intervention.Login && !challenge.Basic && len(c.SecretsFor(p.Document().URL)) > 0:
		return nil, nil // the owner has left this sign-in to the agent
	case session.RunID() != "": // the run is about to hand it over
		return nil, fault.New(fault.Paused, "the tab shows %s, and is the human's", challenge.Kind).Try("see webpuppet_intervention_status")
	}
	return needsHuman(session.HandOver(c.Scope, p, site, challenge)), nil
}

func needsHuman(waiting *human.Request) *call.Result {
	notice := waiting.Notice()
	out := &call.Result{Data: map[string]any{"status": work.NeedsHuman, "intervention": notice}}
	out.Outcome.Result = string(work.NeedsHuman)
	out.AwaitsHuman(notice)
	return out
}
