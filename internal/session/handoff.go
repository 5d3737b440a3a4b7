package session

import (
	"cmp"
	"context"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/providers"
)

func (s *Session) checkHandedOver() error {
	walls := s.walls()
	if len(walls) == 0 {
		return nil
	}
	return fault.New(fault.Paused, "the tab shows %s and belongs to the human until that is dealt with", walls[0].Challenge().Kind).
		Try("webpuppet_intervention_status shows the wait, and webpuppet_intervention_complete ends it")
}

// HandedOver reports whether the tab is waiting for the human.
func (s *Session) HandedOver() bool { return len(s.walls()) > 0 }

func (s *Session) walls() (walls []*human.Request) {
	for _, h := range s.workspace.Requests.Pending(s.ID) {
		if !h.IsPause() {
			walls = append(walls, h)
		}
	}
	return walls
}

// HandOver gives the page to the human until its wall has gone, and does not wait for that.
func (s *Session) HandOver(scope *guard.Scope, p *dom.Page, site providers.Manifest, wall intervention.Challenge) *human.Request {
	h := s.workspace.HandOver(s.life, scope, p, site, human.Handoff{Session: s.ID, Challenge: wall})
	go func() { _ = h.Await(s.life) }() // how it ended is in the hold's state and in the log
	return h
}

// HandOver brings a page before the human and starts the wait, which the caller must Await.
func (w *Workspace) HandOver(ctx context.Context, scope *guard.Scope, p *dom.Page, site providers.Manifest, wall human.Handoff) *human.Request {
	wall.Provider, wall.SiteName, wall.Headless, wall.Blocked = site.ID, site.Name, p.Headless(), p.Blocked
	if wall.Check == nil {
		wall.Check = p.ChallengeCheck(site, wall.Challenge)
	}
	_ = p.SetAttended(ctx, false)
	pending := w.Requests.HandOver(scope, wall)
	w.lookAway(pending, func(s *Session) bool { return s.ID == wall.Session })
	w.pool.Views.Offer(ctx, scope, pending, p)
	return pending
}

// Pause stops a session's work, or all the client's, and lets the human have the session's page.
func (w *Workspace) Pause(ctx context.Context, scope *guard.Scope, id string) {
	pending := w.Requests.Pause(scope, id)
	if pending != nil {
		w.lookAway(pending, func(s *Session) bool { return id == "" || s.ID == id })
	}
	w.pool.mu.Lock()
	s := w.sessions[cmp.Or(id, DefaultSession)]
	w.pool.mu.Unlock()
	if pending == nil || s == nil {
		return
	}
	if p := s.Page(); p != nil && p.Err() == nil && !s.HandedOver() {
		w.pool.Views.Offer(ctx, scope, pending, p)
	}
}
