// Package pagetool is what the toolsets share in working on a session's page: opening it, having it admitted,
// handing a challenge to the human, and reporting what happened there.
package pagetool

import (
	"context"
	"errors"
	"net/http"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

// Pages works in the sessions of a call's client.
type Pages struct {
	Catalogue *providers.Catalogue
	// RecordsHistory keeps each session's actions, to be written as a flow.
	RecordsHistory bool
}

// Navigation says where a tab goes: to an admitted address, or else back, forward or reload.
type Navigation struct {
	To     guard.Admission
	Action string
}

// Navigate moves a session's tab and describes where it ended. usable says that the agent may go on with that
// page.
func (v Pages) Navigate(ctx context.Context, c *call.Call, s *session.Session, to Navigation) (_ *call.Result, usable bool, err error) {
	if lost := s.LostAddress(); lost != "" && to.Action == "reload" {
		if to.To, err = c.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: lost}); err != nil {
			return nil, false, err
		}
		to.Action = ""
	}
	// An agent that tries again must not take the page from under the human's hands.
	waiting := s.Handoff()
	if waiting != nil && (to.Action == "reload" || to.Action == "" && to.To.Request().URL == waiting.Address) {
		return needsHuman(waiting), false, nil
	}
	p, release, err := s.Take(ctx, "")
	if err != nil {
		return nil, false, err
	}
	defer release()
	address, move, err := resolveNavigation(ctx, p, to)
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
	v.SyncConversation(s, p, before)
	if errors.Is(err, tab.ErrDownload) {
		awaitDownload(ctx, p)
		out := call.Say("That address is a download, so the tab stayed where it was.")
		return out, false, DescribeEvents(out, p)
	}
	if err != nil {
		return nil, false, err
	}
	v.recordNavigation(s, to)
	if waiting, err := v.CheckChallenge(ctx, c, s, p, site); waiting != nil || err != nil {
		return waiting, false, err
	}
	out := &call.Result{}
	if err := DescribePage(ctx, c, p, out, "Opened"); err != nil {
		return nil, false, err
	}
	DescribeEmulation(out, p.Emulation())
	for _, name := range c.SecretsFor(p.Document().URL) {
		out.Say("The text %s types the owner's secret of that name into a password field of this site.", secrets.Reference(name))
	}
	if waiting != nil {
		out.Say("The wait for the human at the page before was given up.")
	}
	_ = DescribeEvents(out, p) // a refused popup does not fail this call
	return out, true, nil
}

// SyncConversation updates a session's conversation after its tab may have navigated.
func (v Pages) SyncConversation(s *session.Session, p *dom.Page, before tab.Document) {
	now := p.Document()
	if now.Generation == before.Generation && now.URL == before.URL {
		return
	}
	s.SetConversation(session.Conversation{})
	if site, _ := v.Catalogue.ForURL(now.URL); site.Conversation != "" && site.IsConversation(now.URL) {
		s.SetConversation(session.Conversation{Provider: site.ID, URL: now.URL})
	}
}

func resolveNavigation(ctx context.Context, p *dom.Page, to Navigation) (address string, move func(context.Context, guard.Admission) error, err error) {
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
	if err == nil { // its title and its address may be private too
		err = c.NoteRead(policy.ReadContent, address)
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
	PointToPDF(out, p)
	return nil
}
