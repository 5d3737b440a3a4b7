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
	Session   string
	RunID     string
	Provider  string
	SiteName  string
	Challenge intervention.Challenge
	Headless  bool // the tab has no window
	// Check reports what stands in the way now.
	Check func(context.Context) (intervention.Challenge, error)
	// Blocked, unless nil, reports what the policy has kept from the tab.
	Blocked func() guard.Blocked
}

// Request is one wait for the human. Every transition of it is audited.
type Request struct {
	Session  string
	RunID    string
	Provider string
	Headless bool
	Deadline time.Time // zero for a pause

	siteName string
	requests *Requests
	check    func(context.Context) (intervention.Challenge, error)
	blocked  func() guard.Blocked
	machine  *intervention.Machine
	life     context.Context
	checking sync.Mutex // one verdict at a time

	mu        sync.Mutex
	challenge intervention.Challenge
	link      string
}

func newRequest(d *Requests, scope *guard.Scope, handoff Handoff) *Request {
	h := &Request{
		Session: handoff.Session, RunID: handoff.RunID, Provider: handoff.Provider, Headless: handoff.Headless,
		siteName: handoff.SiteName, requests: d, check: handoff.Check, blocked: handoff.Blocked, challenge: handoff.Challenge,
	}
	life, end := context.WithCancel(context.Background())
	h.life = life
	_, leave := scope.Extend(nil, nil)
	context.AfterFunc(life, leave)
	h.machine = intervention.NewMachine(func(t intervention.Transition) {
		detail := map[string]string{"from": string(t.From), "reason": string(h.Challenge().Reason)}
		if h.RunID != "" {
			detail["run"] = h.RunID
		}
		scope.LogEvent("intervention", guard.Outcome{Result: string(t.To), Provider: h.Provider, Detail: detail})
		if isFinal(t.To) {
			end()
		}
	})
	h.fire(intervention.Stop)
	return h
}

// Life ends when the wait does.
func (h *Request) Life() context.Context { return h.life }

// SetLink gives the address of the live view through which a tab with no window is reached.
func (h *Request) SetLink(link string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.link = link
}

// Link holds a secret that is the human's alone. It must never be in a tool's result or a log.
func (h *Request) Link() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.link
}

// State is the hold's present state.
func (h *Request) State() intervention.State {
	state, _ := h.machine.State()
	return state
}

// Challenge is what stood in the way at the last look. A login may turn into a second factor.
func (h *Request) Challenge() intervention.Challenge {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.challenge
}

// Await blocks until the wall has gone, which it notices by itself. It fails if the wait is
// cancelled or times out, or the page is lost.
func (h *Request) Await(ctx context.Context) error {
	defer h.Cancel()
	for {
		state, changed := h.machine.State()
		switch {
		case state == intervention.Running:
			return nil
		case state == intervention.TimedOut, state == intervention.Cancelled:
			return h.err()
		case time.Now().After(h.Deadline):
			h.fire(intervention.Expire)
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-time.After(checkInterval):
			if err := h.verify(ctx, false); err != nil {
				return err
			}
		}
	}
}

// Wait blocks until the request has ended, and says why if work may not go on. Unlike Await, it
// leaves the request standing when ctx ends.
func (h *Request) Wait(ctx context.Context) error {
	select {
	case <-h.life.Done():
		return h.err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// err says why a wait that has ended did not let work go on, or is nil.
func (h *Request) err() error {
	if state := h.State(); state == intervention.TimedOut || state == intervention.Cancelled {
		return h.failure(state)
	}
	return nil
}

// Complete takes the human's word that they are done, and then looks at the page to see.
func (h *Request) Complete(ctx context.Context) error {
	if h.IsPause() {
		h.release()
		return nil
	}
	return h.verify(ctx, true)
}

// Cancel gives the wait up. It does nothing to a hold that has ended.
func (h *Request) Cancel() {
	h.fire(intervention.Cancel)
	h.requests.retire()
}

// verify resumes only if the wall is gone at a look made after the claim.
func (h *Request) verify(ctx context.Context, claimed bool) error {
	h.checking.Lock()
	defer h.checking.Unlock()
	if h.ended() {
		return nil
	}
	if !claimed {
		if gone, err := h.gone(ctx); !gone {
			return err
		}
	}
	h.fire(intervention.Claim)
	gone, err := h.gone(ctx)
	if gone {
		h.fire(intervention.Confirm)
		h.requests.retire()
	} else {
		h.fire(intervention.Refute)
	}
	return err
}

func (h *Request) gone(ctx context.Context) (bool, error) {
	challenge, err := h.check(ctx)
	if challenge.Reason != "" {
		h.mu.Lock()
		h.challenge = challenge
		h.mu.Unlock()
	}
	return err == nil && challenge.Reason == "", err
}

func (h *Request) release() {
	h.fire(intervention.Claim)
	h.fire(intervention.Confirm)
	h.requests.retire()
}

// fire ignores a refusal: it means that another goroutine has ended the hold first.
func (h *Request) fire(event intervention.Event) { _ = h.machine.Fire(event) }

// IsPause tells a pause from a hand-off.
func (h *Request) IsPause() bool { return h.check == nil }

func (h *Request) concerns(session string) bool {
	return session == "" || h.Session == session || h.IsPause() && h.Session == ""
}

func (h *Request) ended() bool { return isFinal(h.State()) }

func isFinal(state intervention.State) bool {
	return state != intervention.WaitingForHuman && state != intervention.Resuming
}

func (h *Request) failure(state intervention.State) error {
	if state == intervention.TimedOut {
		return fault.New(fault.Timeout, "nobody dealt with %s within %s", h.Challenge().Kind, h.requests.timeout).
			Try("ask again when the user is at the browser")
	}
	return fault.New(fault.Cancelled, "the wait for the human was cancelled")
}
