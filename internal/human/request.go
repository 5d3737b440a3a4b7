package human

import (
	"context"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/intervention"
)

const checkInterval = 100 * time.Millisecond

// Handoff says what waits for the human, and where.
type Handoff struct {
	Session  string
	RunID    string
	Provider string
	SiteName string
	Seen     intervention.Challenge // in a Request, read it through Challenge
	Headless bool                   // the tab has no window
	// Check returns the challenge that the page shows, or the zero value if there is none.
	Check func(context.Context) (intervention.Challenge, error)
	// Blocked, unless nil, reports what the policy has blocked in the tab.
	Blocked func() guard.Blocked
}

// Request is one wait for the human: a pause or a hand-off. Every state transition is audited.
type Request struct {
	Handoff
	ID       string
	Deadline time.Time // zero for a pause

	requests *Requests
	machine  *intervention.Machine
	life     context.Context
	checking sync.Mutex // one verification at a time

	mu   sync.Mutex
	link string
}

func newRequest(rs *Requests, scope *guard.Scope, handoff Handoff) *Request {
	r := &Request{Handoff: handoff, ID: guard.NewID("h"), requests: rs}
	life, end := context.WithCancel(context.Background())
	r.life = life
	_, leave := scope.Extend(nil, nil)
	context.AfterFunc(life, leave)
	r.machine = intervention.NewMachine(func(t intervention.Transition) {
		detail := map[string]string{"from": string(t.From), "reason": string(r.Challenge().Reason)}
		if r.RunID != "" {
			detail["run"] = r.RunID
		}
		scope.LogEvent("intervention", guard.Outcome{Result: string(t.To), Provider: r.Provider, Detail: detail})
		if isFinal(t.To) {
			end()
		}
	})
	r.fire(intervention.Stop)
	return r
}

// Life ends when the wait does.
func (r *Request) Life() context.Context { return r.life }

// SetLink sets the address of the live view through which a headless tab is reached.
func (r *Request) SetLink(link string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.link = link
}

// Link returns the live view's address, which is a secret for the human alone. It must never be in a tool's result
// or a log.
func (r *Request) Link() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.link
}

// State returns the request's current state.
func (r *Request) State() intervention.State {
	state, _ := r.machine.State()
	return state
}

// Challenge returns what the last check found. A login may turn into a second factor.
func (r *Request) Challenge() intervention.Challenge {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.Seen
}

// Await polls the page until the challenge has gone. It fails if the wait is cancelled or times out, or the page
// is lost.
func (r *Request) Await(ctx context.Context) error {
	defer r.Cancel()
	for {
		state, changed := r.machine.State()
		switch {
		case isFinal(state):
			return r.err()
		case time.Now().After(r.Deadline):
			r.fire(intervention.Expire)
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-time.After(checkInterval):
			if err := r.verify(ctx, false); err != nil {
				return err
			}
		}
	}
}

// Wait blocks until the request has ended, and says why if work may not go on. Unlike Await, it leaves the request
// pending when ctx ends.
func (r *Request) Wait(ctx context.Context) error {
	select {
	case <-r.life.Done():
		return r.err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// err says why a wait that has ended did not let work go on, or is nil.
func (r *Request) err() error {
	if state := r.State(); state == intervention.TimedOut {
		return fault.New(fault.Timeout, "nobody dealt with %s within %s", r.Challenge().Kind, r.requests.timeout).
			Try("ask again when the user is at the browser")
	} else if state == intervention.Cancelled {
		return fault.New(fault.Cancelled, "the wait for the human was cancelled")
	}
	return nil
}

// Complete is called when the human says that they are done. It checks the page before resuming.
func (r *Request) Complete(ctx context.Context) error {
	if r.IsPause() {
		r.release()
		return nil
	}
	return r.verify(ctx, true)
}

// Cancel ends the wait. It does nothing to a request that has ended.
func (r *Request) Cancel() { r.fire(intervention.Cancel) }

// verify resumes only if a check made after the claim finds no challenge.
func (r *Request) verify(ctx context.Context, claimed bool) error {
	r.checking.Lock()
	defer r.checking.Unlock()
	if r.ended() {
		return nil
	}
	if !claimed {
		if gone, err := r.challengeGone(ctx); !gone {
			return err
		}
	}
	r.fire(intervention.Claim)
	gone, err := r.challengeGone(ctx)
	if gone {
		r.fire(intervention.Confirm)
	} else {
		r.fire(intervention.Refute)
	}
	return err
}

func (r *Request) challengeGone(ctx context.Context) (bool, error) {
	challenge, err := r.Check(ctx)
	if challenge.Reason != "" {
		r.mu.Lock()
		r.Seen = challenge
		r.mu.Unlock()
	}
	return err == nil && challenge.Reason == "", err
}

func (r *Request) release() {
	r.fire(intervention.Claim)
	r.fire(intervention.Confirm)
}

// fire ignores an invalid transition: it means that another goroutine has ended the request first.
func (r *Request) fire(event intervention.Event) { _ = r.machine.Fire(event) }

// IsPause reports whether the request is a pause and not a hand-off.
func (r *Request) IsPause() bool { return r.Check == nil }

func (r *Request) appliesTo(session string) bool {
	return session == "" || r.Session == session || r.IsPause() && r.Session == ""
}

func (r *Request) ended() bool { return isFinal(r.State()) }

func isFinal(state intervention.State) bool {
	return state != intervention.WaitingForHuman && state != intervention.Resuming
}
