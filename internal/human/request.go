package human

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/intervention"
)

const checkInterval = 100 * time.Millisecond

// Handoff says what waits for the human, and where.
type Handoff struct {
	Session  string
	RunID    string
	Provider string
	SiteName string
	// Address is the page that the work wants, and Origin that page's.
	Address, Origin string
	// BeforeSend says that the work is a prompt which has yet to be sent.
	BeforeSend bool
	Seen       intervention.Challenge // in a Request, read it through Challenge
	Headless   bool                   // the tab has no window
	Tab        Tab
	// Blocked, unless nil, reports what the policy has blocked in the tab.
	Blocked func() guard.Blocked
}

// Tab is a page that the human has been given.
type Tab interface {
	// Check returns the zero Challenge once the page has what the work needs, and until then what is in the way.
	Check(context.Context) (intervention.Challenge, error)
	// Reopen opens the address that the work wants, for a human who says that they are done.
	Reopen(context.Context) error
}

// Request is one wait for the human: a pause, a hand-off or an approval.
type Request struct {
	Handoff
	ID       string
	Since    time.Time
	Deadline time.Time // zero for a pause
	// Question is nil but for an approval.
	Question *guard.Question
	// ByOwner marks a pause that the owner made in the console, and that no tool can end.
	ByOwner bool

	requests *Requests
	machine  *intervention.Machine
	life     context.Context
	asking   atomic.Bool

	checking sync.Mutex // one verification or answer at a time
	answer   guard.Answer

	mu    sync.Mutex
	link  string
	atEnd []func()
	over  bool
}

// logIn returns what audits each state transition. The call stays pending until the last.
func (r *Request) logIn(scope *guard.Scope) func(intervention.Transition) {
	_, leave := scope.Extend(nil, nil)
	return func(t intervention.Transition) {
		detail := map[string]string{"from": string(t.From), "reason": string(r.Challenge().Reason)}
		if r.RunID != "" {
			detail["run"] = r.RunID
		}
		if scope.LogEvent("intervention", guard.Outcome{Result: string(t.To), Provider: r.Provider, Detail: detail}); isFinal(t.To) {
			leave()
		}
	}
}

// AtEnd has do called as the wait ends, before any work goes on, or at once if it has ended. do must not use the request.
func (r *Request) AtEnd(do func()) {
	r.mu.Lock()
	over := r.over
	r.atEnd = append(r.atEnd, do)
	r.mu.Unlock()
	if over {
		do()
	}
}

func (r *Request) finish() {
	r.mu.Lock()
	r.over = true
	all := r.atEnd
	r.mu.Unlock()
	for _, do := range slices.Backward(all) {
		do()
	}
}

// Life ends when the wait does.
func (r *Request) Life() context.Context { return r.life }

// SetLink sets the address of the request's own page: a tab's live view, or an approval's question.
func (r *Request) SetLink(link string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.link = link
}

// Link is ViewLink, unless the human can use the tab's own window.
func (r *Request) Link() string {
	if !r.Headless && !r.IsApproval() {
		return ""
	}
	return r.ViewLink()
}

// ViewLink returns the address of the request's page, which is a secret for the human alone. It must never be in a
// tool's result or a log.
func (r *Request) ViewLink() string {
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

// Await polls the page until it has what the work needs. It fails if the wait is cancelled or times out, or the page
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
			if err := r.verify(ctx, nil); err != nil {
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
		return fault.New(fault.Timeout, "nobody dealt with %s within %s", cmp.Or(r.Challenge().Kind, "an approval"), r.requests.timeout).
			Try("ask again when someone is there to deal with it")
	} else if state == intervention.Cancelled {
		return fault.New(fault.Cancelled, "the wait for the human was cancelled")
	}
	return nil
}

// Complete is called when the human says that they are done. It opens the wanted address again, if that is needed, and
// checks the page before resuming. It answers no approval.
func (r *Request) Complete(ctx context.Context) error {
	switch {
	case r.IsApproval():
		return nil
	case r.IsPause():
		r.release()
		return nil
	}
	return r.verify(ctx, r.Tab.Reopen)
}

// Cancel ends the wait. It does nothing to a request that has ended.
func (r *Request) Cancel() { r.fire(intervention.Cancel) }

// verify resumes only if a check made after the claim finds what the work needs. reopen is nil unless the human made the claim.
func (r *Request) verify(ctx context.Context, reopen func(context.Context) error) error {
	r.checking.Lock()
	defer r.checking.Unlock()
	if r.ended() {
		return nil
	}
	ready, err := r.isReady(ctx)
	if !ready && (reopen == nil || err != nil) {
		return err
	}
	if r.fire(intervention.Claim); !ready {
		ctx, stop := wait.Either(ctx, r.life)
		defer stop()
		if err = reopen(ctx); r.ended() {
			return nil
		}
	}
	if err == nil {
		ready, err = r.isReady(ctx)
	}
	r.fire(map[bool]intervention.Event{true: intervention.Confirm, false: intervention.Refute}[ready])
	return err
}

func (r *Request) isReady(ctx context.Context) (bool, error) {
	challenge, err := r.Tab.Check(ctx)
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

// IsPause reports whether the request is a pause.
func (r *Request) IsPause() bool { return r.Tab == nil && !r.IsApproval() }

// IsHandoff reports whether a tab waits at a challenge.
func (r *Request) IsHandoff() bool { return r.Tab != nil }

func (r *Request) appliesTo(session string) bool {
	return session == "" || r.Session == session || r.IsPause() && r.Session == ""
}

func (r *Request) ended() bool { return isFinal(r.State()) }

func isFinal(state intervention.State) bool {
	return state != intervention.WaitingForHuman && state != intervention.Resuming
}
