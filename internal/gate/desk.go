package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/intervention"
)

// Desk keeps all that waits for one client's human: pauses, and tabs that have met a wall.
// An empty session stands for the client as a whole. It is safe for concurrent use.
type Desk struct {
	timeout time.Duration

	mu    sync.Mutex
	holds []*Hold
	last  *Hold // the latest to have ended
}

// NewDesk returns a desk at which a wall is waited for as long as patience.
func NewDesk(timeout time.Duration) *Desk { return &Desk{timeout: timeout} }

// Timeout is how long the human is waited for.
func (d *Desk) Timeout() time.Duration { return d.timeout }

// Pause stops a session's browser work at its next safe point. It returns nil if that was already paused.
func (d *Desk) Pause(scope *Scope, session string) *Hold {
	d.mu.Lock()
	defer d.mu.Unlock()
	if slices.ContainsFunc(d.holds, func(h *Hold) bool { return h.isPause() && h.Session == session && !h.ended() }) {
		return nil
	}
	h := newHold(d, scope, Wall{Session: session, Challenge: intervention.Challenge{Reason: intervention.Paused}})
	d.holds = append(d.holds, h)
	return h
}

// Resume ends the pauses of a session, and reports whether there were any.
func (d *Desk) Resume(session string) bool {
	resumed := false
	for _, h := range d.Holds(session) {
		if h.isPause() && (session == "" || h.Session == session) {
			h.release()
			resumed = true
		}
	}
	return resumed
}

// CheckPause returns a paused error while the session is paused.
func (d *Desk) CheckPause(session string) error {
	if d.PauseOver(session) == nil {
		return nil
	}
	return fault.New(fault.Paused, "browser work is paused").Try("call webpuppet_resume when the user says so")
}

// SafePoint blocks while the session is paused. It fails if the pause is cancelled.
func (d *Desk) SafePoint(ctx context.Context, session string) error {
	for h := d.PauseOver(session); h != nil; h = d.PauseOver(session) {
		state, err := h.machine.Wait(ctx)
		if err != nil {
			return err
		}
		if state != intervention.Running {
			return h.failure(state)
		}
	}
	return nil
}

// PauseOver returns the pause that holds the session back, or nil.
func (d *Desk) PauseOver(session string) *Hold {
	for _, h := range d.Holds(session) {
		if h.isPause() && (h.Session == "" || h.Session == session) {
			return h
		}
	}
	return nil
}

// HandOver starts a wait for the human. The caller must Await it.
func (d *Desk) HandOver(scope *Scope, wall Wall) *Hold {
	h := newHold(d, scope, wall)
	h.Deadline = time.Now().Add(d.timeout)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.holds = append(d.holds, h)
	return h
}

// Holds returns what the session is waiting on, oldest first.
func (d *Desk) Holds(session string) []*Hold {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(d.holds), func(h *Hold) bool { return !h.concerns(session) || h.ended() })
}

// Last returns the hold that ended most recently, if it concerned the session.
func (d *Desk) Last(session string) *Hold {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sweep()
	if d.last == nil || !d.last.concerns(session) {
		return nil
	}
	return d.last
}

// StartWork forgets a wait that timed out or was cancelled: new work is running.
func (d *Desk) StartWork() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sweep(); d.last != nil && d.last.State() != intervention.Running {
		d.last = nil
	}
}

func (d *Desk) retire() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sweep()
}

func (d *Desk) sweep() {
	d.holds = slices.DeleteFunc(d.holds, func(h *Hold) bool {
		ended := h.ended()
		if ended {
			d.last = h
		}
		return ended
	})
}
