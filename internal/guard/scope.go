// Package gate admits operations one at a time: it honours pauses, asks the guard and, where that
// says so, the human, and writes the decision to the audit log before anything acts on it.
package guard

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
)

// Guard joins the guard to the audit log.
type Guard struct {
	policy      *policy.Guard
	log         *audit.Log
	connections *connectionCache
	// work is held for reading by every scope that is in use.
	work sync.RWMutex
}

// New returns a gate. It does not own the log.
func New(rules *policy.Guard, log *audit.Log) *Guard {
	return &Guard{policy: rules, log: log, connections: &connectionCache{}}
}

// PolicyName names the policy in force.
func (g *Guard) PolicyName() string { return g.policy.Name() }

// Reachable judges one connection for the network gate. There are too many of these to log
// one by one; what was refused is summed up by host.
func (g *Guard) Reachable(ctx context.Context, origin string, address netip.Addr) policy.Decision {
	return g.connections.decide(ctx, g.policy, policy.Request{Operation: policy.LoadResource, URL: origin, Address: address})
}

// Attachable judges an address of a browser's endpoint, whose name has been admitted or approved.
func (g *Guard) Attachable(ctx context.Context, origin string, address netip.Addr) policy.Decision {
	d := g.policy.Decide(ctx, policy.Request{Operation: policy.AttachBrowser, URL: origin, Address: address})
	d.Allowed = d.Allowed || d.Ask
	return d
}

// Caller says on whose behalf a call is made.
type Caller struct {
	Client  string
	Session string
	Parent  string
	// Ask is nil where there is no way to ask the human.
	Ask Asker
	// MayOpen, unless nil, keeps a task on its host. It can only refuse what the policy allows.
	MayOpen func(address string) bool
	// App, unless nil, gives the Electron app that the session is on, or nil.
	App func() App
	// CheckPause, unless nil, either fails during a pause or waits for its end.
	CheckPause func(context.Context) error
}

// App is what the guard is told of an Electron app.
type App interface {
	Name() string
	// Owns reports whether an address that is not on the web is one of its own pages.
	Owns(address string) bool
}

// Scope is one call's way through the gate. All that it logs carries the call's id.
// It is safe for concurrent use, and may outlive the call.
type Scope struct {
	ID string

	gate    *Guard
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
}

// Begin opens the scope of a call, which the caller must End. It logs nothing yet.
func (g *Guard) Begin(tool string, caller Caller) *Scope {
	s := g.Background(tool)
	s.caller = caller
	s.enter()
	return s
}

// Background returns a scope for what no call asked for. Nobody can be asked in it.
func (g *Guard) Background(name string) *Scope {
	return &Scope{ID: NewID("c"), gate: g, tool: name, started: time.Now(), callState: &callState{admitted: map[policy.Operation]bool{}}}
}

// BackgroundIn is Background for what an app does by itself.
func (g *Guard) BackgroundIn(app App) *Scope {
	s := g.Background("app")
	s.caller.App = func() App { return app }
	return s
}

// IfIdle calls do if no call, run or hand-off is pending, and holds new ones back until it returns.
func (g *Guard) IfIdle(do func()) {
	if g.work.TryLock() {
		defer g.work.Unlock()
		do()
	}
}

// NewID returns an id that cannot be guessed.
func NewID(prefix string) string {
	return prefix + "_" + strings.ToLower(rand.Text()[:16])
}

// Consider asks the guard and logs nothing. Nothing may act on its answer alone.
func (s *Scope) Consider(ctx context.Context, request policy.Request) policy.Decision {
	return s.judge(ctx, s.complete(request))
}

// Grants reports whether the policy allows the operation anywhere. Each use must still be admitted.
func (s *Scope) Grants(ctx context.Context, o policy.Operation) bool {
	return s.gate.policy.Grants(ctx, o)
}

func (s *Scope) judge(ctx context.Context, request policy.Request) policy.Decision {
	d := s.gate.policy.Decide(ctx, request)
	if (d.Allowed || d.Ask) && request.Operation == policy.Navigate && request.URL != "" && s.caller.MayOpen != nil && !s.caller.MayOpen(request.URL) {
		d.Allowed, d.Ask, d.Rule, d.Reason, d.Remedy = false, false, "task.host", "A task stays on the host where it began", "give the other site a task of its own"
	}
	return d
}

// complete adds what the scope knows to a request.
func (s *Scope) complete(request policy.Request) policy.Request {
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

// Require is Admit for an operation that must pass beside the one that acts.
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

// inquiry is a request with what else the log and the human are told of it.
type inquiry struct {
	policy.Request
	prompt   string
	carries  string // says which kinds of secret, and in what
	postpone bool
}

// admit is the only maker of an Admission.
func (s *Scope) admit(ctx context.Context, a inquiry) (_ Admission, err error) {
	a.Request = s.complete(a.Request)
	d := s.judge(ctx, a.Request)
	switch {
	case ctx.Err() != nil:
		err = ctx.Err() // the policy was interrupted; that is no denial
	case d.Ask && a.postpone:
		return Admission{}, s.decide(a, d)
	case d.Ask:
		err = s.ask(ctx, a, d)
	default:
		if err = s.decide(a, d); err == nil && !d.Allowed {
			err = s.denial(a, d)
		}
	}
	if err != nil {
		return Admission{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.admitted[a.Operation] = true
	return Admission{s, a.Request}, nil
}

// decide logs a decision. Nothing may act on it unless that succeeds.
func (s *Scope) decide(a inquiry, d policy.Decision) error {
	entry := audit.Entry{
		Kind: audit.KindDecision, Operation: string(d.Operation), Risk: d.Risk, Provider: a.Provider,
		URL: a.URL, Decision: audit.Denied, Rule: d.Rule, Reason: d.Reason, Policy: s.gate.policy.Digest(), Detail: map[string]string{},
	}
	if a.App != "" {
		entry.Detail["app"] = s.Redact(a.App)
	}
	if a.prompt != "" {
		entry.Prompt = audit.DigestOf(a.prompt)
	}
	if a.carries != "" {
		entry.Findings = []string{"secret:" + a.carries}
	}
	// What has no role is named by its text, which could be an answer's.
	if a.Element.Role != "" && a.Element.Role != "generic" {
		entry.Detail["element"] = fmt.Sprintf("%.40s %.80q", a.Element.Role, s.Redact(a.Element.Name))
	}
	switch {
	case d.Allowed:
		entry.Decision = audit.Allowed
	case d.Ask:
		entry.Decision = audit.Ask
	}
	if err := s.append(entry); err != nil {
		failure := fault.New(fault.Denied, "nothing was done, because the audit log cannot be written: %v", err)
		failure.Rule = "audit.unwritable"
		return failure
	}
	return nil
}

func (s *Scope) denial(a inquiry, d policy.Decision) error {
	what := string(d.Operation)
	if a.carries != "" {
		what += " (" + a.carries + ")"
	}
	if address, err := policy.CanonicalURL(a.URL); err == nil && address.Host != "" {
		what += " at " + address.Scheme + "://" + address.Host + address.EscapedPath()
	}
	failure := fault.New(fault.Denied, "%s is denied: %s (rule %s)", s.Redact(what), s.Redact(d.Reason), d.Rule)
	failure.Rule, failure.Hint = d.Rule, s.Redact(d.Remedy)
	return failure
}

// Refuse logs a call that was turned away before the guard could judge it.
func (s *Scope) Refuse(operation policy.Operation, why fault.Code) {
	entry := audit.Entry{Kind: audit.KindDecision, Operation: string(operation), Decision: audit.Invalid, Rule: "call." + string(why)}
	if why == fault.Paused {
		entry.Decision = audit.Denied
	}
	s.record(entry)
}

// End logs the outcome of the call. Its approvals end with it, unless a run has extended them.
func (s *Scope) End(o Outcome) {
	s.outcome(audit.KindOutcome, "", o)
	s.leave()
}

// Note logs something that happened on the way.
func (s *Scope) Note(event string, o Outcome) { s.outcome(audit.KindEvent, event, o) }

func (s *Scope) outcome(kind audit.Kind, event string, o Outcome) {
	entry := audit.Entry{
		Kind: kind, Event: event, Outcome: o.Result, Provider: o.Provider, Findings: o.Findings, Detail: map[string]string{},
		Duration: time.Since(s.started),
	}
	for name, value := range o.Detail {
		entry.Detail[name] = s.Redact(value)
	}
	if o.Answer != "" {
		entry.Answer = audit.DigestOf(o.Answer)
	}
	s.record(entry)
}

// record logs what has already happened, so a failure cannot deny it. It will deny the next call.
func (s *Scope) record(entry audit.Entry) {
	if err := s.append(entry); err != nil {
		slog.Error("audit entry lost", "call", s.ID, "error", err)
	}
}

func (s *Scope) append(entry audit.Entry) error {
	entry.Call, entry.Tool = s.ID, s.tool
	entry.Client, entry.Session, entry.Parent = s.caller.Client, s.Redact(s.caller.Session), s.caller.Parent
	entry.URL, entry.Reason = s.Redact(entry.URL), s.Redact(entry.Reason)
	return s.gate.log.Append(entry)
}
