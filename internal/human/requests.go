// Package human keeps what waits for the owner: pauses, approvals, and tabs that have been handed over at a challenge.
package human

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/intervention"
)

// Requests tracks one client's pending requests to the human. An empty session stands for
// the client as a whole. It is safe for concurrent use.
type Requests struct {
	timeout time.Duration
	// Standing has what the human has approved until the client disconnects.
	Standing guard.Standing
	// OnApproval, unless nil, is given each new approval, to bring it to the human.
	OnApproval func(*Request)

	changed wait.Signal
	pausing sync.Mutex

	mu       sync.Mutex
	pending  []*Request
	captchas []sighting
	// last has the latest to have ended in each session, and under the empty one the latest of all.
	last map[string]*Request
}

// NewRequests returns an empty set whose hand-offs expire after timeout.
func NewRequests(timeout time.Duration) *Requests {
	return &Requests{timeout: timeout, last: map[string]*Request{}}
}

// Timeout is how long the human is waited for.
func (rs *Requests) Timeout() time.Duration { return rs.timeout }

// add starts a request's wait. observe sees each state transition.
func (rs *Requests) add(r *Request, observe func(intervention.Transition)) {
	life, end := context.WithCancel(context.Background())
	r.ID, r.Since, r.requests, r.life = guard.NewID("h"), time.Now(), rs, life
	if !r.IsPause() {
		r.Deadline = r.Since.Add(rs.timeout)
	}
	r.machine = intervention.NewMachine(func(t intervention.Transition) {
		if isFinal(t.To) {
			defer end()
			r.finish()
		}
		observe(t)
	})
	r.fire(intervention.Stop)
	rs.mu.Lock()
	rs.pending = append(rs.pending, r)
	rs.mu.Unlock()
	if rs.changed.Notify(); r.IsApproval() {
		r.expireApproval()
		if rs.OnApproval != nil {
			rs.OnApproval(r)
		}
	}
}

// Pause stops a session's browser work at its next safe point. It returns nil if the same party had paused that already.
func (rs *Requests) Pause(scope *guard.Scope, session string, byOwner bool) *Request {
	rs.pausing.Lock()
	defer rs.pausing.Unlock()
	if slices.ContainsFunc(rs.Pending(session), func(r *Request) bool { return r.IsPause() && r.Session == session && r.ByOwner == byOwner }) {
		return nil
	}
	r := &Request{Handoff: Handoff{Session: session, Seen: intervention.Challenge{Reason: intervention.Paused}}, ByOwner: byOwner}
	rs.add(r, r.logIn(scope))
	return r
}

// AwaitApproval returns an approval that the session waits for, once there is one, or nil when ctx ends.
func (rs *Requests) AwaitApproval(ctx context.Context, session string) (found *Request) {
	_ = rs.changed.Until(ctx, func() bool {
		for _, r := range rs.Pending(session) {
			if r.IsApproval() {
				found = r
			}
		}
		return found != nil
	})
	return found
}

// Resume ends the pauses that a tool made in a session, and reports whether there were any.
func (rs *Requests) Resume(session string) bool {
	resumed := false
	for _, r := range rs.Pending(session) {
		if r.IsPause() && !r.ByOwner && (session == "" || r.Session == session) {
			r.release()
			resumed = true
		}
	}
	return resumed
}

// CheckPause returns a paused error while the session is paused.
func (rs *Requests) CheckPause(session string) error {
	switch pause := rs.PauseOver(session); {
	case pause == nil:
		return nil
	case pause.ByOwner:
		return fault.New(fault.Paused, "the owner has paused this client's browser work").Try("only they can resume it, in `webpuppet-mcp console`")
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
	r := &Request{Handoff: handoff}
	rs.add(r, r.logIn(scope))
	return r
}

// Pending returns what the session is waiting on, oldest first.
func (rs *Requests) Pending(session string) []*Request {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.prune()
	return slices.DeleteFunc(slices.Clone(rs.pending), func(r *Request) bool { return !r.appliesTo(session) })
}

// Last returns the request that concerned the session and ended most recently, or nil.
func (rs *Requests) Last(session string) *Request {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.prune()
	if last := rs.last[""]; last != nil && last.appliesTo(session) {
		return last
	}
	return rs.last[session]
}

// StartWork forgets a wait that timed out or was cancelled: new work is running in the session.
func (rs *Requests) StartWork(session string) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.prune()
	maps.DeleteFunc(rs.last, func(in string, r *Request) bool {
		return (in == "" || in == session) && r.State() != intervention.Running
	})
}

// Forget drops what is remembered of a session that has closed.
func (rs *Requests) Forget(session string) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.prune()
	delete(rs.last, session)
}

func (rs *Requests) prune() {
	rs.pending = slices.DeleteFunc(rs.pending, func(r *Request) bool {
		ended := r.ended()
		if ended && !r.IsApproval() { // its call has the outcome
			rs.last[""], rs.last[r.Session] = r, r
		}
		return ended
	})
}

// SawCaptcha counts a captcha's coming at a site, and reports whether they keep coming.
func (rs *Requests) SawCaptcha(origin string) (recurring bool) {
	const often, within = 3, 10 * time.Minute
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.captchas = append(slices.DeleteFunc(rs.captchas, func(s sighting) bool { return time.Since(s.at) > within }), sighting{origin, time.Now()})
	return len(slices.DeleteFunc(slices.Clone(rs.captchas), func(s sighting) bool { return s.origin != origin })) >= often
}

type sighting struct {
	origin string
	at     time.Time
}
