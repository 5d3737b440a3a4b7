package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/policy"
)

// Asker puts a question to the human and reports whether they approved. An error says why there was no answer.
type Asker func(ctx context.Context, question string) (approved bool, err error)

// Ask calls the Asker, or fails if it is nil.
func (ask Asker) Ask(ctx context.Context, question string) (approved bool, err error) {
	if ask == nil {
		return false, errors.New("nobody can be asked here")
	}
	return ask(ctx, question)
}

// approvals is the only store of what the human has approved. It serves its call while that is pending, and
// afterwards only the Admissions that the call was given.
type approvals map[approval]bool

// cover reports whether all that is needed has been approved, whichever secrets the approvals named.
func (given approvals) cover(needed []approval) bool {
	return !slices.ContainsFunc(needed, func(wanted approval) bool {
		for one := range given {
			if one.secretKinds = wanted.secretKinds; one == wanted {
				return false
			}
		}
		return true
	})
}

// approval is one thing that the human has approved for the rest of the call.
type approval struct {
	operation           policy.Operation
	origin, secretKinds string
	element             policy.Element
	reason              string
}

// approvalsFor returns one approval for each reason to ask, so that approving several at once covers each alone.
func approvalsFor(q inquiry, d policy.Decision) (needed []approval) {
	one := approval{operation: d.Operation, secretKinds: q.secretKinds, element: q.Element}
	if d.Operation == policy.SendPrompt {
		one.element = policy.Element{} // typing and clicking are part of sending the prompt
	}
	if address, err := policy.CanonicalURL(q.URL); err == nil {
		one.origin = address.Scheme + "://" + address.Host
	}
	for one.reason = range strings.SplitSeq(d.Reason, "; ") {
		needed = append(needed, one)
	}
	return needed
}

func (s *Scope) ask(ctx context.Context, q inquiry, d policy.Decision) error {
	s.asking.Lock()
	defer s.asking.Unlock()
	needed, verdict := approvalsFor(q, d), d
	verdict.Ask, verdict.Allowed, verdict.Rule, verdict.Reason = false, true, "approval.granted", "Approved by the human for this call"
	given, open := s.approvalState(needed)
	if given {
		return s.logDecision(q, verdict)
	}
	if err := s.logDecision(q, d); err != nil {
		return err
	}
	approved, err := false, errors.New("no call is in progress")
	if open {
		approved, err = s.caller.Ask.Ask(ctx, s.question(q, d))
	}
	switch {
	case err != nil:
		verdict.Allowed, verdict.Rule, verdict.Reason = false, "approval.unavailable", fmt.Sprintf("%s, and %v", d.Reason, err)
	case !approved:
		verdict.Allowed, verdict.Rule, verdict.Reason = false, "approval.declined", d.Reason+", and the human did not approve"
		verdict.Remedy = "do not ask again unless the user says so"
	}
	if err := s.logDecision(q, verdict); err != nil {
		return err
	}
	if !verdict.Allowed {
		return s.denial(q, verdict)
	}
	s.addApprovals(needed)
	return s.CheckPause(ctx)
}

// CheckPause is called after every wait and before acting, as the human may have taken over meanwhile.
func (s *Scope) CheckPause(ctx context.Context) error {
	if s.caller.CheckPause == nil {
		return nil
	}
	return s.caller.CheckPause(ctx)
}

// question quotes what an agent or a page wrote, so that it cannot add lines of its own.
func (s *Scope) question(q inquiry, d policy.Decision) string {
	text := fmt.Sprintf("Allow %s (risk %d of 10), for this call only?\n", d.Operation, d.Risk)
	if address, err := policy.CanonicalURL(q.URL); err == nil {
		address.User = nil // a user name could pose as the host
		text += fmt.Sprintf("\nSite: %.400s", s.Redact(address.String()))
	}
	if q.App != "" {
		text += fmt.Sprintf("\nApp: %.400q", s.Redact(q.App))
	}
	if q.Element != (policy.Element{}) {
		text += fmt.Sprintf("\nElement: %q", fmt.Sprintf("%.40s: %.120s", q.Element.Role, s.Redact(q.Element.Name)))
	}
	if q.Element.Context != "" {
		text += fmt.Sprintf("\nBeside it: %.200q", s.Redact(q.Element.Context))
	}
	if q.prompt != "" {
		text += fmt.Sprintf("\nText (%d bytes): %.200q", len(q.prompt), s.Redact(q.prompt))
	}
	if q.secretKinds != "" {
		text += "\nSecret: " + q.secretKinds
	}
	return text + fmt.Sprintf("\nTool: %s\nWhy: %.400s", s.tool, strings.Join(strings.Fields(s.Redact(d.Reason)), " "))
}

func (s *Scope) approvalState(needed []approval) (given, open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open = s.users > 0
	return open && !slices.ContainsFunc(needed, func(one approval) bool { return !s.approvals[one] }), open
}

func (s *Scope) addApprovals(given []approval) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.approvals == nil {
		s.approvals = approvals{}
	}
	for _, one := range given {
		s.approvals[one] = true
	}
}

// Extend keeps the call pending, with its approvals, until done is called. The scope that it returns
// is for work that outlives the call, and has that work's own ways to ask and to honour a pause.
func (s *Scope) Extend(ask Asker, checkPause func(context.Context) error) (_ *Scope, done func()) {
	s.enter()
	extended := *s
	extended.caller.Ask, extended.caller.CheckPause = ask, checkPause
	return &extended, sync.OnceFunc(s.leave)
}

func (s *Scope) enter() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users++
}

func (s *Scope) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users--
}
