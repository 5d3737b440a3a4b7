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

// Requests tracks one client's pending requests to the human: pauses and hand-offs. An empty session stands for
// the client as a whole. It is safe for concurrent use.
type Requests struct {
	timeout time.Duration

	mu      sync.Mutex
	pending []*Request
	last    *Request // the latest to have ended
}

// NewRequests returns an empty set whose hand-offs expire after timeout.
func NewRequests(timeout time.Duration) *Requests { return &Requests{timeout: timeout} }

// Timeout is how long the human is waited for.
func (rs *Requests) Timeout() time.Duration { return rs.timeout }

// Pause stops a session's browser work at its next safe point. It returns nil if that was already paused.
func (rs *Requests) Pause(scope *guard.Scope, session string) *Request {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if slices.ContainsFunc(rs.pending, func(r *Request) bool { return r.IsPause() && r.Session == session && !r.ended() }) {
		return nil
	}
	r := newRequest(rs, scope, Handoff{Session: session, Seen: intervention.Challenge{Reason: intervention.Paused}})
	rs.pending = append(rs.pending, r)
	return r
}

// Resume ends the pauses of a session, and reports whether there were any.
func (rs *Requests) Resume(session string) bool {
	resumed := false
	for _, r := range rs.Pending(session) {
		if r.IsPause() && (session == "" || r.Session == session) {
			r.release()
			resumed = true
		}
	}
	return resumed
}

// CheckPause returns a paused error while the session is paused.
func (rs *Requests) CheckPause(session string) error {
	if rs.PauseOver(session) == nil {
		return nil
	}
	return fault.New(fault.Paused, "browser work is paused").Try("call webpuppet_resume when the user says so")
}

// PauseOver returns the pause that applies to the session, or nil.
func (rs *Requests) PauseOver(session string) *Request {
	for _, r := range rs.Pending(session) {
		if r.IsPause() && (r.Session == "" || r.Session == session) {
			return r
		}
	}
	return nil
}

// HandOver starts a wait for the human. The caller must Await it.
func (rs *Requests) HandOver(scope *guard.Scope, handoff Handoff) *Request {
	r := newRequest(rs, scope, handoff)
	r.Deadline = time.Now().Add(rs.timeout)
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.pending = append(rs.pending, r)
	return r
}

// Pending returns what the session is waiting on, oldest first.
func (rs *Requests) Pending(session string) []*Request {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.prune()
	return slices.DeleteFunc(slices.Clone(rs.pending), func(r *Request) bool { return !r.appliesTo(session) })
}

// Last returns the request that ended most recently, if it concerned the session.
func (rs *Requests) Last(session string) *Request {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.prune()
	if rs.last == nil || !rs.last.appliesTo(session) {
		return nil
	}
	return rs.last
}

// StartWork forgets a wait that timed out or was cancelled: new work is running.
func (rs *Requests) StartWork() {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.prune(); rs.last != nil && rs.last.State() != intervention.Running {
		rs.last = nil
	}
}

func (rs *Requests) prune() {
	rs.pending = slices.DeleteFunc(rs.pending, func(r *Request) bool {
		ended := r.ended()
		if ended {
			rs.last = r
		}
		return ended
	})
}
