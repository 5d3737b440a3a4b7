// Package human keeps what waits for the owner: pauses, and tabs that have been handed over at a challenge.
package human

import (
	"slices"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/intervention"
)

// Requests keeps all that waits for one client's human: pauses, and tabs that have met a wall.
// An empty session stands for the client as a whole. It is safe for concurrent use.
type Requests struct {
	timeout time.Duration

	mu      sync.Mutex
	pending []*Request
	last    *Request // the latest to have ended
}

// NewRequests returns a desk at which a wall is waited for as long as patience.
func NewRequests(timeout time.Duration) *Requests { return &Requests{timeout: timeout} }

// Timeout is how long the human is waited for.
func (d *Requests) Timeout() time.Duration { return d.timeout }

// Pause stops a session's browser work at its next safe point. It returns nil if that was already paused.
func (d *Requests) Pause(scope *guard.Scope, session string) *Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	if slices.ContainsFunc(d.pending, func(h *Request) bool { return h.IsPause() && h.Session == session && !h.ended() }) {
		return nil
	}
	h := newRequest(d, scope, Handoff{Session: session, Challenge: intervention.Challenge{Reason: intervention.Paused}})
	d.pending = append(d.pending, h)
	return h
}

// Resume ends the pauses of a session, and reports whether there were any.
func (d *Requests) Resume(session string) bool {
	resumed := false
	for _, h := range d.Pending(session) {
		if h.IsPause() && (session == "" || h.Session == session) {
			h.release()
			resumed = true
		}
	}
	return resumed
}

// CheckPause returns a paused error while the session is paused.
func (d *Requests) CheckPause(session string) error {
	if d.PauseOver(session) == nil {
		return nil
	}
	return fault.New(fault.Paused, "browser work is paused").Try("call webpuppet_resume when the user says so")
}

// PauseOver returns the pause that holds the session back, or nil.
func (d *Requests) PauseOver(session string) *Request {
	for _, h := range d.Pending(session) {
		if h.IsPause() && (h.Session == "" || h.Session == session) {
			return h
		}
	}
	return nil
}

// HandOver starts a wait for the human. The caller must Await it.
func (d *Requests) HandOver(scope *guard.Scope, handoff Handoff) *Request {
	h := newRequest(d, scope, handoff)
	h.Deadline = time.Now().Add(d.timeout)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pending = append(d.pending, h)
	return h
}

// Pending returns what the session is waiting on, oldest first.
func (d *Requests) Pending(session string) []*Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(d.pending), func(h *Request) bool { return !h.concerns(session) || h.ended() })
}

// Last returns the hold that ended most recently, if it concerned the session.
func (d *Requests) Last(session string) *Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sweep()
	if d.last == nil || !d.last.concerns(session) {
		return nil
	}
	return d.last
}

// StartWork forgets a wait that timed out or was cancelled: new work is running.
func (d *Requests) StartWork() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sweep(); d.last != nil && d.last.State() != intervention.Running {
		d.last = nil
	}
}

func (d *Requests) retire() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sweep()
}

func (d *Requests) sweep() {
	d.pending = slices.DeleteFunc(d.pending, func(h *Request) bool {
		ended := h.ended()
		if ended {
			d.last = h
		}
		return ended
	})
}
