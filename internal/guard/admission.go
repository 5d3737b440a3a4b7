package guard

import (
	"context"
	"slices"

	"github.com/webpuppet/webpuppet/internal/fault"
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
	return a.scope.approvals.cover(approvalsFor(inquiry{Request: request}, d))
}

// Renew checks a further request of something long-lived, such as a route or a recording. Nobody is asked, and
// each decision is logged once for an origin.
func (a Admission) Renew(ctx context.Context, operation policy.Operation, address string) error {
	if err := a.Verify(); err != nil {
		return err
	}
	s := a.scope
	next := inquiry{Request: s.complete(policy.Request{Operation: operation, URL: address})}
	d := s.decide(ctx, next.Request)
	if key := approvalsFor(next, d)[0]; !d.Ask && s.markLogged(key, true) {
		if err := s.logDecision(next, d); err != nil {
			s.markLogged(key, false)
			return err
		}
	}
	if a.Covers(next.Request, d) {
		return nil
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
