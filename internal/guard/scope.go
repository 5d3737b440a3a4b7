package guard

import (
	"context"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
)

// Caller says on whose behalf a call is made.
type Caller struct {
	Client  string
	Session string
	Parent  string
	// Ask is nil where there is no way to ask the human.
	Ask Asker
	// Standing, unless nil, has what the human has approved for as long as the client stays.
	Standing *Standing
	// Memory, unless nil, has the private origins that the client has read.
	Memory *Memory
	// SignedIn, unless nil, reports whether the session's pages of an origin may be those of the human's account.
	SignedIn func(origin string, isProvider bool) bool
	// MayOpen, unless nil, keeps a task on its host. It can only refuse what the policy allows.
	MayOpen func(address string) bool
	// App, unless nil, gives the Electron app that the session is on, or nil.
	App func() App
	// CheckPause, unless nil, either fails during a pause or waits for its end.
	CheckPause func(context.Context) error
}

// App is what the guard needs to know about an Electron app.
type App interface {
	Name() string
	// Owns reports whether an address that is not on the web is one of its own pages.
	Owns(address string) bool
}

// Scope is the guard as one call sees it. All that it logs carries the call's id. It is safe for concurrent use,
// and may outlive the call.
type Scope struct {
	ID string

	guard   *Guard
	tool    string
	caller  Caller
	started time.Time
	*callState
}

// callState is shared by a call's scope and those of its runs.
type callState struct {
	asking sync.Mutex // one question at a time

	mu        sync.Mutex
	users     int // the call, its runs and its hand-offs, until each has ended
	approvals approvals
	admitted  map[policy.Operation]bool
	logged    map[approval]bool // see Admission.Renew
	sent      secrets.Findings

	// named reads the owner's secrets once for the call.
	named func() (secrets.Named, error)
}

// Evaluate asks the policy and logs nothing. Nothing may act on its answer alone.
func (s *Scope) Evaluate(ctx context.Context, request policy.Request) policy.Decision {
	return s.decide(ctx, s.complete(request))
}

// PolicyDigest identifies the rules in force.
func (s *Scope) PolicyDigest() string { return s.guard.Policy().Digest() }

// Grants reports whether the policy allows the operation anywhere. Each use must still be admitted.
func (s *Scope) Grants(ctx context.Context, o policy.Operation) bool {
	return s.guard.Policy().Grants(ctx, o)
}

func (s *Scope) decide(ctx context.Context, request policy.Request) policy.Decision {
	d := s.guard.Policy().Decide(ctx, request)
	if (d.Allowed || d.Ask) && request.Operation == policy.Navigate && request.URL != "" && s.caller.MayOpen != nil && !s.caller.MayOpen(request.URL) {
		d.Allowed, d.Ask, d.Rule, d.Reason, d.Remedy = false, false, "task.host", "A task stays on the host where it began", "give the other site a task of its own"
	}
	return d
}

// complete adds what the scope knows to a request.
func (s *Scope) complete(request policy.Request) policy.Request {
	request = s.caller.Memory.complete(request)
	if request.Tool = s.tool; s.caller.App == nil || request.App != "" {
		return request
	}
	if app := s.caller.App(); app != nil {
		request.App, request.AppPage = app.Name(), app.Owns(request.URL)
	}
	return request
}

// Admit returns once the request has been allowed, or approved by the human, and that has been logged.
func (s *Scope) Admit(ctx context.Context, request policy.Request) (Admission, error) {
	return s.admit(ctx, inquiry{Request: request})
}

// Require is Admit for an additional operation, whose Admission is not needed.
func (s *Scope) Require(ctx context.Context, request policy.Request) error {
	_, err := s.Admit(ctx, request)
	return err
}

// AdmitOrPostpone is Admit for a request whose address is not yet known. If the policy would ask, the
// question is left until it can name the site, and the Admission is the zero one.
func (s *Scope) AdmitOrPostpone(ctx context.Context, request policy.Request) (Admission, error) {
	return s.admit(ctx, inquiry{Request: request, postpone: true})
}

// HasAdmitted reports whether the call has been given an Admission for the operation.
func (s *Scope) HasAdmitted(operation policy.Operation) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.admitted[operation]
}

// inquiry is a request with the extra details that the log and the human are shown.
type inquiry struct {
	policy.Request
	prompt      string
	secretKinds string // which kinds of secret are sent, and in what
	key         string
	typed       string // a password too, so it is never logged or shown
	edits       bool
	secretName  string // of the owner's secret that is typed
	files       []audit.File
	path        string // outside the allowed folders
	postpone    bool
}

// admit is the only function that makes an Admission.
func (s *Scope) admit(ctx context.Context, q inquiry) (_ Admission, err error) {
	q.Request = s.complete(q.Request)
	d := s.decide(ctx, q.Request)
	switch {
	case ctx.Err() != nil:
		err = ctx.Err() // the policy was interrupted; that is no denial
	case d.Ask && q.postpone:
		return Admission{}, s.logDecision(q, d)
	case d.Ask:
		err = s.ask(ctx, q, d)
	default:
		if err = s.logDecision(q, d); err == nil && !d.Allowed {
			err = s.denial(q, d)
		}
	}
	if err == nil {
		s.caller.Memory.noteSent(q)
		err = s.NoteRead(q.Operation, q.URL)
	}
	if err != nil {
		return Admission{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.admitted[q.Operation] = true
	return Admission{s, q.Request}, nil
}

func (s *Scope) denial(q inquiry, d policy.Decision) error {
	what := string(d.Operation)
	if q.secretKinds != "" {
		what += " (" + q.secretKinds + ")"
	}
	if address, err := policy.CanonicalURL(q.URL); err == nil && address.Host != "" {
		what += " at " + address.Scheme + "://" + address.Host + address.EscapedPath()
	}
	failure := fault.New(fault.Denied, "%s is denied: %s (rule %s)", s.Redact(what), s.Redact(d.Reason), d.Rule)
	failure.Rule, failure.Hint = d.Rule, s.Redact(d.Remedy)
	return failure
}
