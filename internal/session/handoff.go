package session

import (
	"cmp"
	"context"
	"slices"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/providers"
)

func (s *Session) checkHandedOver() error {
	handoffs := s.handoffs()
	if len(handoffs) == 0 {
		return nil
	}
	return fault.New(fault.Paused, "the tab shows %s and belongs to the human until that is dealt with", handoffs[0].Challenge().Kind).
		Try("webpuppet_intervention_status shows the wait, and webpuppet_intervention_complete ends it")
}

// HandedOver reports whether the tab is waiting for the human.
func (s *Session) HandedOver() bool { return len(s.handoffs()) > 0 }

// Handoff returns the wait for the human that a call has left on the tab, or nil.
func (s *Session) Handoff() *human.Request {
	if all := s.handoffs(); len(all) > 0 && s.RunID() == "" {
		return all[0]
	}
	return nil
}

func (s *Session) handoffs() []*human.Request {
	return slices.DeleteFunc(s.workspace.Requests.Pending(s.ID), func(r *human.Request) bool { return !r.IsHandoff() })
}

// HandOver gives the page to the human until it is back at the page that was wanted, and does not wait for that.
func (s *Session) HandOver(scope *guard.Scope, p *dom.Page, site providers.Manifest, challenge intervention.Challenge) *human.Request {
	r := s.workspace.HandOver(s.life, scope, p, site, dom.Goal{}, human.Handoff{Session: s.ID, Seen: challenge})
	go func() { _ = r.Await(s.life) }() // the outcome is in the request's state and in the log
	return r
}

// HandOver shows a page to the human and starts the wait, which the caller must Await.
func (w *Workspace) HandOver(ctx context.Context, scope *guard.Scope, p *dom.Page, site providers.Manifest, goal dom.Goal, handoff human.Handoff) *human.Request {
	judge := p.NewHandoff(scope, site, goal, handoff.Seen)
	origin := weburl.Origin(judge.Address)
	judge.SawCaptcha = func() bool { return w.Requests.SawCaptcha(origin) }
	handoff.Provider, handoff.SiteName, handoff.Origin, handoff.Headless, handoff.Blocked, handoff.Tab = site.ID, site.Name, origin, p.Headless(), p.Blocked, judge
	if handoff.Address = judge.Address; handoff.Seen.Reason == intervention.Captcha {
		handoff.Seen.Recurring = judge.Recurs()
	}
	takeBack := p.GiveToHuman(ctx)
	pending := w.Requests.HandOver(scope, handoff)
	if pending.AtEnd(takeBack); !p.IsIsolated() {
		w.recordSignIn(pending, judge)
	} else if pending.Challenge().SignsIn() {
		w.noteIsolatedSignIn(pending.Origin)
	}
	w.suspendCapture(pending, func(s *Session) bool { return s.ID == handoff.Session })
	w.pool.Views.Offer(ctx, scope, pending, p)
	if handoff.Seen.Basic && !p.Headless() {
		go func() { _ = p.MoveForHuman(pending.Life(), false) }() // which now brings up the browser's own dialog
	}
	return pending
}

func (w *Workspace) recordSignIn(pending *human.Request, judge *dom.Handoff) {
	record := w.pool.SignIns
	if pending.Challenge().SignsIn() {
		record.Note(pending.Origin, pending.Provider, false)
	}
	pending.AtEnd(func() {
		if judge.HasSignedIn() {
			record.Note(pending.Origin, pending.Provider, true)
		}
	})
}

// Pause stops a session's work, or all the client's, and lets the human have the session's page.
func (w *Workspace) Pause(ctx context.Context, scope *guard.Scope, id string, byOwner bool) {
	pending := w.Requests.Pause(scope, id, byOwner)
	if pending != nil {
		w.suspendCapture(pending, func(s *Session) bool { return id == "" || s.ID == id })
	}
	w.pool.mu.Lock()
	s := w.sessions[cmp.Or(id, DefaultSession)]
	w.pool.mu.Unlock()
	if pending == nil || s == nil {
		return
	}
	if p := s.Page(); p != nil && p.Err() == nil && !s.HandedOver() {
		p.NoteAction(p, false)
		pending.AtEnd(p.GiveToHuman(ctx))
		w.pool.Views.Offer(ctx, scope, pending, p)
	}
}

// suspendCapture keeps what the human does during a pause or hand-off out of the sessions' logs and recordings.
func (w *Workspace) suspendCapture(pending *human.Request, affects func(*Session) bool) {
	for _, s := range w.Sessions() {
		switch {
		case s.Capture == nil:
		case affects(s) && !pending.IsPause():
			s.Capture.Suspend(s.untilSolved(pending), true)
		default:
			s.Capture.Suspend(pending.Life(), affects(s))
		}
	}
}

// untilSolved returns a context that ends when the human has solved a challenge. If the wait is abandoned they may
// still be working on it, so then it ends only at the page's next use.
func (s *Session) untilSolved(pending *human.Request) context.Context {
	suspended, resume := context.WithCancel(s.life)
	context.AfterFunc(pending.Life(), func() {
		if pending.State() == intervention.Running {
			resume()
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.captureResumers = append(s.captureResumers, resume)
	return suspended
}

// resumeCapture is called before a call uses the page, when no hand-off is pending.
func (s *Session) resumeCapture() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, resume := range s.captureResumers {
		resume()
	}
	s.captureResumers = nil
}
