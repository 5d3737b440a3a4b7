// Package visit is what the toolsets share in working on a session's page: opening it, having it
// admitted, handing a wall to the human, and saying what happened there.
package pagetool

import (
	"context"
	"errors"
	"net/http"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

// Pages works in the sessions of a call's client.
type Pages struct {
	Catalogue *providers.Catalogue
	// Remembers keeps each session's actions, to be written as a flow.
	Remembers bool
}

// Move is a navigation: the admission of an address, or else back, forward or reload.
type Move struct {
	To     guard.Admission
	Action string
}

// Go moves a session's tab and describes where it ended. It reports whether that is a page which
// the agent may go on with.
func (v Pages) Go(ctx context.Context, c *call.Call, s *session.Session, to Move) (_ *call.Result, usable bool, err error) {
	if lost := s.LostAddress(); lost != "" && to.Action == "reload" {
		if to.To, err = c.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: lost}); err != nil {
			return nil, false, err
		}
		to.Action = ""
	}
	p, release, err := s.Take(ctx, "")
	if err != nil {
		return nil, false, err
	}
	defer release()
	address, move, err := moveFor(ctx, p, to)
	if err == nil && to.Action != "" {
		to.To, err = c.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: address})
	}
	if err != nil {
		return nil, false, err
	}
	site, _ := v.Catalogue.ForURL(address)
	if err := p.SetScope(ctx, c.Scope, site.ID, site.Stealth); err != nil {
		return nil, false, err
	}
	p.Refusals.Reset(false)
	before := p.Document()
	err = move(ctx, to.To)
	v.Follow(s, p, before)
	if errors.Is(err, tab.ErrDownload) {
		awaitDownload(ctx, p)
		out := call.Say("That address is a download, so the tab stayed where it was.")
		return out, false, DescribeEvents(out, p)
	}
	if err != nil {
		return nil, false, err
	}
	v.rememberOpening(s, to)
	if waiting, err := v.CheckChallenge(ctx, c, s, p, site); waiting != nil || err != nil {
		return waiting, false, err
	}
	out := &call.Result{}
	if err := DescribePage(ctx, c, p, out, "Opened"); err != nil {
		return nil, false, err
	}
	_ = DescribeEvents(out, p) // a popup that the page was refused is no failure of this call
	return out, true, nil
}

// Follow keeps a session's conversation in step with a tab that may have moved.
func (v Pages) Follow(s *session.Session, p *dom.Page, before tab.Document) {
	now := p.Document()
	if now.Generation == before.Generation && now.URL == before.URL {
		return
	}
	s.SetConversation(session.Conversation{})
	if site, _ := v.Catalogue.ForURL(now.URL); site.Conversation != "" && site.IsConversation(now.URL) {
		s.SetConversation(session.Conversation{Provider: site.ID, URL: now.URL})
	}
}

func moveFor(ctx context.Context, p *dom.Page, to Move) (address string, move func(context.Context, guard.Admission) error, err error) {
	switch to.Action {
	case "":
		return to.To.Request().URL, p.Navigate, nil
	case "reload":
		return p.Document().URL, p.Reload, nil
	}
	entry, err := p.History(ctx, map[string]int{"back": -1, "forward": 1}[to.Action])
	return entry.URL, func(ctx context.Context, a guard.Admission) error { return p.GoTo(ctx, a, entry) }, err
}

// DescribePage adds a page's address, status and title, after a verb such as "Opened".
func DescribePage(ctx context.Context, c *call.Call, p *dom.Page, out *call.Result, verb string) error {
	title, address, err := p.Title(ctx)
	if err == nil {
		err = p.AdmitShown(ctx, c.Scope, address)
	}
	if err != nil {
		return err
	}
	if status := p.Document().Status; status != 0 {
		out.Say("%s %s (HTTP %d %s)", verb, address, status, http.StatusText(status))
	} else {
		out.Say("%s %s", verb, address)
	}
	if title != "" {
		out.Quote("Title: " + title)
	}
	return nil
}
