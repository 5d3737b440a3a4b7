package guard

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
)

// maxRenewals bounds the decisions that a call remembers having logged.
const maxRenewals = 1000

// Admission proves that a request was allowed or approved, and logged. Every function that acts
// takes one. Only a Scope can make it, and its zero value refuses.
type Admission struct {
	scope   *Scope
	request policy.Request
}

// Request is what was admitted.
func (a Admission) Request() policy.Request { return a.request }

// Scope returns the scope of the admitted call, or nil for the zero value.
func (a Admission) Scope() *Scope { return a.scope }

// Verify fails unless one of the operations was admitted, or with none named, any.
func (a Admission) Verify(operations ...policy.Operation) error {
	if a.scope == nil || len(operations) > 0 && !slices.Contains(operations, a.request.Operation) {
		return fault.New(fault.Internal, "nothing was done, because the guard had not admitted it")
	}
	return nil
}

// Check is Verify, and also honours a pause. Call it after the last wait before acting.
func (a Admission) Check(ctx context.Context, operations ...policy.Operation) error {
	if err := a.Verify(operations...); err != nil {
		return err
	}
	return a.scope.CheckPause(ctx)
}

// Covers reports whether the decision allows a request, or asks for something that the human already approved in
// the admitted call. That call may have ended.
func (a Admission) Covers(request policy.Request, d policy.Decision) bool {
	if !d.Ask || a.scope == nil {
		return d.Allowed
	}
	a.scope.mu.Lock()
	defer a.scope.mu.Unlock()
	needed := approvalsFor(inquiry{Request: request}, d)
	return a.scope.approvals.cover(needed) || a.scope.caller.Standing.has(needed)
}

// Renew checks a further request of something long-lived, such as a route or a recording. Nobody is asked, and
// each decision is logged once for an origin.
func (a Admission) Renew(ctx context.Context, operation policy.Operation, address string) error {
	if err := a.Verify(); err != nil {
		return err
	}
	s := a.scope
	if operation == policy.ExecuteScript { // a route that was made earlier would read the page and send it in one step
		if err := s.NoteRead(operation, address); err != nil {
			return err
		}
	}
	next := inquiry{Request: s.complete(policy.Request{Operation: operation, URL: address})}
	d := s.decide(ctx, next.Request)
	if key := approvalsFor(next, d)[0]; !d.Ask && s.markLogged(key, true) {
		if err := s.logDecision(next, d); err != nil {
			s.markLogged(key, false)
			return err
		}
	}
	if a.Covers(next.Request, d) {
		return s.NoteRead(operation, address)
	}
	return s.denial(next, d)
}

// markLogged sets whether a decision has been logged, and reports whether that was a change.
func (s *Scope) markLogged(key approval, logged bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.logged == nil || len(s.logged) >= maxRenewals {
		s.logged = map[approval]bool{}
	}
	changed := s.logged[key] != logged
	s.logged[key] = logged
	return changed
}

// AdmitOutgoing is Admit for an address, and perhaps a text, that the agent wrote. A secret in
// either needs SendSecret too. The text's digest is logged.
func (s *Scope) AdmitOutgoing(ctx context.Context, request policy.Request, text string) (Admission, error) {
	request.Composed = request.URL != "" && (request.Operation == policy.InterceptTraffic || !s.IsLink(request.URL))
	secretKinds := append(s.noteSecrets(secrets.InText(request.URL), "the address"), s.noteSecrets(secrets.InText(text), "the text")...)
	return s.admitWithSecrets(ctx, inquiry{Request: request, prompt: text}, secretKinds)
}

// Payload is what an action sends to a page that is already open.
type Payload struct {
	Text string
	// Masked says that Text is a password. Its digest could be guessed, so none is logged, and the human is not shown it.
	Masked bool
	Files  []File
	// Secret names the owner's secret that is typed in place of Text.
	Secret string
	// Key names a key that types no text.
	Key string
	// Edits says that it adds to a text or takes from it, so that the whole is not known.
	Edits bool
}

// AdmitPayload is Admit for an action with a payload. A secret in the payload needs SendSecret too.
func (s *Scope) AdmitPayload(ctx context.Context, request policy.Request, p Payload) (Admission, error) {
	q, secretKinds := inquiry{Request: request, key: p.Key, secretName: p.Secret, typed: p.Text, edits: p.Edits}, s.noteSecrets(secrets.InText(p.Text), "the text")
	if !p.Masked {
		q.prompt = p.Text
	}
	for _, file := range Sources(p.Files) {
		found, err := file.secrets()
		if err != nil {
			return Admission{}, err
		}
		q.files = append(q.files, file.Record())
		secretKinds = append(secretKinds, s.noteSecrets(found, fmt.Sprintf("the file %q", secrets.Redact(file.label)))...)
	}
	return s.admitWithSecrets(ctx, q, secretKinds)
}

// noteSecrets remembers secrets, so that they can be redacted, and describes them.
func (s *Scope) noteSecrets(found secrets.Findings, where string) []string {
	if len(found) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent = append(s.sent, found...)
	return []string{strings.Join(found.Kinds(), ", ") + " in " + where}
}

func (s *Scope) admitWithSecrets(ctx context.Context, q inquiry, secretKinds []string) (Admission, error) {
	admission, err := s.admit(ctx, q)
	if err == nil && len(secretKinds) > 0 {
		request := policy.Request{Operation: policy.SendSecret, URL: q.URL, Provider: q.Provider}
		_, err = s.admit(ctx, inquiry{Request: request, secretKinds: strings.Join(secretKinds, "; ")})
	}
	if err != nil {
		return Admission{}, err
	}
	return admission, nil
}

// Redact removes the call's own secrets from a text, in any form that they have taken, and any other.
func (s *Scope) Redact(text string) string {
	s.mu.Lock()
	sent := s.sent
	s.mu.Unlock()
	return secrets.Redact(sent.Redact(s.HideNamed(text)))
}

// RedactFailure returns err as a coded error with no secret in it.
func (s *Scope) RedactFailure(err error) *fault.Error {
	failure := fault.From(err)
	failure.Text, failure.Hint, failure.PageText = s.Redact(failure.Text), s.Redact(failure.Hint), s.Redact(failure.PageText)
	return failure
}

// Recover, when deferred, turns a panic into an error, so that one fault does not end every client's work.
func (s *Scope) Recover(what string, err *error) {
	if cause := recover(); cause != nil {
		slog.Error("panic", "in", what, "call", s.ID, "panic", s.Redact(fmt.Sprint(cause)), "stack", string(debug.Stack()))
		*err = fault.New(fault.Internal, "%s failed on an internal error: %v", what, cause)
	}
}
