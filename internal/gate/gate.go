// Package gate admits operations one at a time: it honours pauses, asks the guard, and writes
// the decision to the audit log before anything acts on it.
package gate

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/netip"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// Gate joins the guard to the audit log.
type Gate struct {
	guard *policy.Guard
	log   *audit.Log
}

// New returns a gate. It does not own the log.
func New(guard *policy.Guard, log *audit.Log) *Gate {
	return &Gate{guard: guard, log: log}
}

// PolicyName names the policy in force.
func (g *Gate) PolicyName() string { return g.guard.Name() }

// Reachable judges one connection for the network gate. There are too many of these to log
// one by one; what was refused is summed up in the outcome of the call.
func (g *Gate) Reachable(ctx context.Context, origin string, address netip.Addr) policy.Decision {
	return g.guard.Decide(ctx, policy.Request{Operation: policy.LoadResource, URL: origin, Address: address})
}

// Caller says on whose behalf a call is made.
type Caller struct {
	Client  string
	Session string
	Parent  string
}

// Scope is one call's way through the gate. All that it logs carries the call's id.
// It is safe for concurrent use, and may outlive the call.
type Scope struct {
	ID string

	gate    *Gate
	tool    string
	caller  Caller
	started time.Time
}

// Begin opens the scope of a call. It logs nothing yet.
func (g *Gate) Begin(tool string, caller Caller) *Scope {
	return &Scope{ID: NewID("c"), gate: g, tool: tool, caller: caller, started: time.Now()}
}

// NewID returns an id that cannot be guessed.
func NewID(prefix string) string {
	return prefix + "_" + strings.ToLower(rand.Text()[:16])
}

// Consider asks the guard and logs nothing. Nothing may act on its answer alone.
func (s *Scope) Consider(ctx context.Context, request policy.Request) policy.Decision {
	request.Tool = s.tool
	return s.gate.guard.Decide(ctx, request)
}

// Admit returns nil once the request has been allowed and that decision has been logged.
func (s *Scope) Admit(ctx context.Context, request policy.Request) error {
	return s.AdmitPrompt(ctx, request, "")
}

// AdmitPrompt is Admit for a request that carries a prompt, whose digest is logged with it.
func (s *Scope) AdmitPrompt(ctx context.Context, request policy.Request, prompt string) error {
	d := s.Consider(ctx, request)
	if err := ctx.Err(); err != nil {
		return err // the guard was interrupted; that is no denial
	}
	entry := audit.Entry{
		Kind: audit.KindDecision, Operation: string(d.Operation), Risk: d.Risk, Provider: request.Provider,
		URL: request.URL, Decision: audit.Denied, Rule: d.Rule, Reason: d.Reason, Policy: s.gate.guard.Digest(),
	}
	if prompt != "" {
		entry.Prompt = audit.DigestOf(prompt)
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
	if d.Allowed {
		return nil
	}
	return denial(request, d)
}

func denial(request policy.Request, d policy.Decision) error {
	what := string(d.Operation)
	if address, err := policy.CanonicalURL(request.URL); err == nil && address.Host != "" {
		what += " at " + address.Scheme + "://" + address.Host + address.EscapedPath()
	}
	failure := fault.New(fault.Denied, "%s is denied: %s (rule %s)", what, d.Reason, d.Rule)
	failure.Rule, failure.Hint = d.Rule, d.Remedy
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

// End logs the outcome of the call.
func (s *Scope) End(o Outcome) { s.outcome(audit.KindOutcome, "", o) }

// Note logs something that happened on the way.
func (s *Scope) Note(event string, o Outcome) { s.outcome(audit.KindEvent, event, o) }

func (s *Scope) outcome(kind audit.Kind, event string, o Outcome) {
	entry := audit.Entry{
		Kind: kind, Event: event, Outcome: o.Result, Provider: o.Provider, Findings: o.Findings, Detail: o.Detail,
		Duration: time.Since(s.started),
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
	entry.Client, entry.Session, entry.Parent = s.caller.Client, s.caller.Session, s.caller.Parent
	return s.gate.log.Append(entry)
}
