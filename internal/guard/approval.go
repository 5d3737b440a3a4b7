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

// Asker puts a question to the human and reports whether they approved. An error means that no
// answer was had, and its text says why.
type Asker func(ctx context.Context, question string) (approved bool, err error)

// Ask allows for a nil Asker.
func (ask Asker) Ask(ctx context.Context, question string) (approved bool, err error) {
	if ask == nil {
		return false, errors.New("nobody can be asked here")
	}
	return ask(ctx, question)
}

// approvals is the one store of what the human has said yes to. It serves its call while that is
// pending, and after that only the Admissions which the call was given.
type approvals map[approval]bool

// cover reports whether each has had a yes, whichever secrets that named.
func (given approvals) cover(needed []approval) bool {
	return !slices.ContainsFunc(needed, func(wanted approval) bool {
		for one := range given {
			if one.carries = wanted.carries; one == wanted {
				return false
			}
		}
		return true
	})
}

// approval is what one yes covers, for the rest of the call.
type approval struct {
	operation       policy.Operation
	origin, carries string
	element         policy.Element
	reason          string
}

// approvalsFor has one for each reason to ask, so that a yes to several covers each.
func approvalsFor(a inquiry, d policy.Decision) (needed []approval) {
	one := approval{operation: d.Operation, carries: a.carries, element: a.Element}
	if d.Operation == policy.SendPrompt {
		one.element = policy.Element{} // the typing and clicking are the prompt's own
	}
	if address, err := policy.CanonicalURL(a.URL); err == nil {
		one.origin = address.Scheme + "://" + address.Host
	}
	for one.reason = range strings.SplitSeq(d.Reason, "; ") {
		needed = append(needed, one)
	}
	return needed
}

func (s *Scope) ask(ctx context.Context, a inquiry, d policy.Decision) error {
	s.asking.Lock()
	defer s.asking.Unlock()
	needed, verdict := approvalsFor(a, d), d
	verdict.Ask, verdict.Allowed, verdict.Rule, verdict.Reason = false, true, "approval.granted", "Approved by the human for this call"
	given, open := s.standing(needed)
	if given {
		return s.logDecision(a, verdict)
	}
	if err := s.logDecision(a, d); err != nil {
		return err
	}
	approved, err := false, errors.New("no call is in progress")
	if open {
		approved, err = s.caller.Ask.Ask(ctx, s.question(a, d))
	}
	switch {
	case err != nil:
		verdict.Allowed, verdict.Rule, verdict.Reason = false, "approval.unavailable", fmt.Sprintf("%s, and %v", d.Reason, err)
	case !approved:
		verdict.Allowed, verdict.Rule, verdict.Reason = false, "approval.declined", d.Reason+", and the human did not approve"
		verdict.Remedy = "do not ask again unless the user says so"
	}
	if err := s.logDecision(a, verdict); err != nil {
		return err
	}
	if !verdict.Allowed {
		return s.denial(a, verdict)
	}
	s.remember(needed)
	return s.CheckPause(ctx)
}

// CheckPause comes after every wait and before acting, as the human may have taken over meanwhile.
func (s *Scope) CheckPause(ctx context.Context) error {
	if s.caller.CheckPause == nil {
		return nil
	}
	return s.caller.CheckPause(ctx)
}

// question quotes what an agent or a page wrote, so that it cannot add lines of its own.
func (s *Scope) question(a inquiry, d policy.Decision) string {
	text := fmt.Sprintf("Allow %s (risk %d of 10), for this call only?\n", d.Operation, d.Risk)
	if address, err := policy.CanonicalURL(a.URL); err == nil {
		address.User = nil // which could pose as the host
		text += fmt.Sprintf("\nSite: %.400s", s.Redact(address.String()))
	}
	if a.App != "" {
		text += fmt.Sprintf("\nApp: %.400q", s.Redact(a.App))
	}
	if a.Element != (policy.Element{}) {
		text += fmt.Sprintf("\nElement: %q", fmt.Sprintf("%.40s: %.120s", a.Element.Role, s.Redact(a.Element.Name)))
	}
	if a.Element.Context != "" {
		text += fmt.Sprintf("\nBeside it: %.200q", s.Redact(a.Element.Context))
	}
	if a.prompt != "" {
		text += fmt.Sprintf("\nText (%d bytes): %.200q", len(a.prompt), s.Redact(a.prompt))
	}
	if a.carries != "" {
		text += "\nSecret: " + a.carries
	}
	return text + fmt.Sprintf("\nTool: %s\nWhy: %.400s", s.tool, strings.Join(strings.Fields(s.Redact(d.Reason)), " "))
}

func (s *Scope) standing(needed []approval) (given, open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open = s.users > 0
	return open && !slices.ContainsFunc(needed, func(one approval) bool { return !s.approvals[one] }), open
}

func (s *Scope) remember(given []approval) {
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
	s.guard.work.RLock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users++
}

func (s *Scope) leave() {
	defer s.guard.work.RUnlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users--
}
