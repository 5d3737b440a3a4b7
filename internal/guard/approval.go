package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/policy"
)

// approvals is what the human has approved. A call's serve it while it is pending, and afterwards only the
// Admissions that it was given.
type approvals map[approval]bool

// cover reports whether all that is needed has been approved, whichever secrets and files the approvals named.
func (given approvals) cover(needed []approval) bool {
	return !slices.ContainsFunc(needed, func(wanted approval) bool {
		for one := range given {
			if one.secretKinds, one.what = wanted.secretKinds, wanted.what; one == wanted {
				return false
			}
		}
		return true
	})
}

// approval is one thing that the human has approved for the rest of the call.
type approval struct {
	operation                policy.Operation
	origin, app, secretKinds string
	element                  policy.Element
	// what names the files or the path.
	what   string
	reason string
}

// Standing has what the human has approved for one client until it disconnects. It is safe for concurrent use.
type Standing struct {
	// Memory, unless nil, has further approvals, which are listed and taken back with these.
	Memory *Memory

	mu    sync.Mutex
	given approvals
}

// lasting is the same operation at the same place for the same reason, whatever it touches there.
func (a approval) lasting() approval {
	a.element, a.what = policy.Element{}, ""
	return a
}

func (st *Standing) has(needed []approval) bool {
	if st == nil {
		return false
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	return !slices.ContainsFunc(needed, func(one approval) bool { return !st.given[one.lasting()] })
}

func (st *Standing) add(given []approval) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.given == nil {
		st.given = approvals{}
	}
	for _, one := range given {
		st.given[one.lasting()] = true
	}
}

// List describes each approval, in order.
func (st *Standing) List() (lines []string) {
	st.mu.Lock()
	defer st.mu.Unlock()
	for one := range st.given {
		lines = append(lines, fmt.Sprintf("%s at %s", one.operation, cmp.Or(one.origin, one.app)))
	}
	return append(slices.Compact(slices.Sorted(slices.Values(lines))), st.Memory.approvals()...)
}

// Clear takes them all back.
func (st *Standing) Clear() {
	st.mu.Lock()
	defer st.mu.Unlock()
	clear(st.given)
	st.Memory.revoke()
}

// approvalsFor returns one approval for each reason to ask, so that approving several at once covers each alone.
func approvalsFor(q inquiry, d policy.Decision) (needed []approval) {
	one := approval{operation: d.Operation, origin: originOf(q.URL), app: q.App, secretKinds: q.secretKinds, element: q.Element, what: fmt.Sprint(q.path, q.files)}
	if d.Operation == policy.SendPrompt || d.Operation == policy.AttachFile {
		one.element = policy.Element{} // a prompt is asked about before its page is open
	}
	for one.reason = range strings.SplitSeq(d.Reason, "; ") {
		needed = append(needed, one)
	}
	return needed
}

const (
	approvedOnce    = "Approved by the human for this call"
	approvedToStand = "Approved by the human for this client and site"
	approvedPair    = "Approved by the human for what this client has read and this destination"
)

func (s *Scope) ask(ctx context.Context, q inquiry, d policy.Decision) error {
	s.asking.Lock()
	defer s.asking.Unlock()
	needed, verdict := approvalsFor(q, d), d
	verdict.Ask, verdict.Allowed, verdict.Rule, verdict.Reason = false, true, "approval.granted", approvedOnce
	given, open := s.approvalState(needed)
	if !given && s.caller.Standing.has(needed) {
		given, verdict.Reason = true, approvedToStand
	}
	if given {
		return s.logDecision(q, verdict)
	}
	if err := s.logDecision(q, d); err != nil {
		return err
	}
	question := s.question(q, d)
	answer, err := Declined, errors.New("no call is in progress")
	if open {
		answer, err = s.caller.Ask.Ask(ctx, question)
	}
	stands := answer == ForPlace && question.Place != ""
	switch {
	case err != nil:
		verdict.Allowed, verdict.Rule, verdict.Reason = false, "approval.unavailable", fmt.Sprintf("%s, and %v", d.Reason, err)
	case !answer.Approves():
		verdict.Allowed, verdict.Rule, verdict.Reason = false, "approval.declined", d.Reason+", and the human did not approve"
		verdict.Remedy = "do not ask again unless the owner says so"
	case stands:
		verdict.Reason = approvedToStand
	case d.Rule == policy.PrivateDataRule:
		verdict.Reason = approvedPair
	}
	if err := s.logDecision(q, verdict); err != nil {
		return err
	}
	if !verdict.Allowed {
		return s.denial(q, verdict)
	}
	if d.Rule == policy.PrivateDataRule {
		s.caller.Memory.approve(q.Request)
		// The first reason is the pair's, and the human may take that approval back.
		needed = needed[1:]
	}
	if s.addApprovals(needed); stands {
		s.caller.Standing.add(needed)
	}
	return s.CheckPause(ctx)
}

// CheckPause is called after every wait and before acting, as the human may have taken over meanwhile.
func (s *Scope) CheckPause(ctx context.Context) error {
	if s.caller.CheckPause == nil {
		return nil
	}
	return s.caller.CheckPause(ctx)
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
