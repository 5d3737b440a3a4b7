package core

import (
	"context"
	"errors"
	"slices"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
)

type interventionStatus struct {
	State  intervention.State  `json:"state"`
	Reason intervention.Reason `json:"reason"`
	// RunID is the run that is waiting, or that last did.
	RunID   string          `json:"run_id,omitempty"`
	Waiting []*human.Notice `json:"waiting"`
}

// waitFilter selects the human requests of a session, of a run, or else all the client's.
type waitFilter struct {
	call.InSession
	call.OfRun
}

func (filter *waitFilter) apply(requests *human.Requests) (pending []*human.Request, last *human.Request) {
	isOthers := func(r *human.Request) bool { return filter.RunID != "" && r.RunID != filter.RunID }
	if last = requests.Last(filter.SessionID); last != nil && isOthers(last) {
		last = nil
	}
	return slices.DeleteFunc(requests.Pending(filter.SessionID), isOthers), last
}

// check refuses a filter that names nothing of the client's. It replaces a job's id with the ids that the job's
// request carries.
func (filter *waitFilter) check(ctx context.Context, c *call.Call, s Set) error {
	if run := s.Work.Find(c.Workspace, filter.RunID); run != nil && run.Kind != work.Prompt {
		filter.SessionID, filter.RunID = run.SessionID, ""
		if request := run.State().Request; request != nil {
			filter.SessionID, filter.RunID = request.Session, request.RunID
		}
		return nil
	}
	if filter.RunID != "" {
		if _, err := s.Prompts.Find(ctx, c.Workspace, filter.RunID); err != nil {
			return err
		}
	}
	_, err := c.Sessions()
	return err
}

// checkNamed is check for a call that changes requests. A stateless client must name them by id.
func (filter *waitFilter) checkNamed(ctx context.Context, c *call.Call, s Set) error {
	if c.Workspace.Stateless() && *filter == (waitFilter{}) {
		return session.ErrNeedsSession
	}
	return filter.check(ctx, c, s)
}

// addStatus ends a result with the state of the selected requests.
func addStatus(out *call.Result, requests *human.Requests, filter waitFilter) *call.Result {
	pending, last := filter.apply(requests)
	s := interventionStatus{State: intervention.Running, Waiting: []*human.Notice{}}
	for _, r := range pending {
		s.Waiting = append(s.Waiting, r.Notice())
	}
	if len(s.Waiting) > 0 {
		s.State, s.Reason, s.RunID = s.Waiting[0].State, s.Waiting[0].Reason, s.Waiting[0].RunID
	} else if last != nil {
		if s.State, s.RunID = last.State(), last.RunID; s.State != intervention.Running {
			s.Reason = last.Challenge().Reason
		}
	}
	out.Say("**State**: `%s`", s.State)
	for _, notice := range s.Waiting {
		out.AwaitsHuman(notice)
	}
	if s.RunID != "" {
		out.Say("webpuppet_result with run_id `%s` gives that run's result.", s.RunID)
	}
	return out.With(s)
}

func (s Set) interventionStatusTool() call.Tool {
	return call.Define(call.Spec{
		Name:        "webpuppet_intervention_status",
		Description: "Show whether anything waits for the human (captcha, two_factor, login, rate_limit, consent, approval, paused).",
		Operation:   policy.ReadStatus, ReadOnly: true, Example: `{}`,
	}, func(ctx context.Context, c *call.Call, filter waitFilter) (*call.Result, error) {
		out := call.Say("# Intervention Status")
		if c.Workspace.Stateless() && filter == (waitFilter{}) {
			out.Say("Over this protocol a wait shows only to a call that gives its session_id or run_id, and this one gave neither.")
		}
		err := filter.check(ctx, c, s)
		return addStatus(out, c.Workspace.Requests, filter), err
	})
}

type completeArgs struct {
	Success bool   `json:"success" jsonschema:"false gives up and cancels the work"`
	Message string `json:"message,omitempty"`
	call.InSession
	call.OfRun
}

func (s Set) interventionCompleteTool() call.Tool {
	return call.Define(call.Spec{
		Name:        "webpuppet_intervention_complete",
		Description: "Say that the user has dealt with a captcha or sign-in. The wanted page is opened again and checked before work resumes. It approves nothing.",
		Operation:   policy.ControlSession, OpenWorld: true, Example: `{"success": true}`,
	}, s.interventionComplete)
}

func (s Set) interventionComplete(ctx context.Context, c *call.Call, args completeArgs) (*call.Result, error) {
	requests, filter := c.Workspace.Requests, waitFilter{args.InSession, args.OfRun}
	if err := filter.checkNamed(ctx, c, s); errors.Is(err, session.ErrNeedsSession) {
		return nil, fault.From(err).Try("give the session_id or the run_id of the result that said needs_human")
	} else if err != nil {
		return nil, err
	}
	pending, _ := filter.apply(requests)
	for _, r := range pending {
		if r.ByOwner {
			continue
		}
		if !args.Success {
			r.Cancel()
		} else if err := r.Complete(ctx); err != nil {
			return nil, err
		}
	}
	var out *call.Result
	switch left, last := filter.apply(requests); {
	case len(pending) == 0 && last != nil && last.State() == intervention.Running:
		out = call.Say("Work had already resumed by itself.")
	case len(pending) == 0:
		out = call.Say("Nothing is waiting for the human.")
	case len(left) > 0 && !slices.ContainsFunc(left, (*human.Request).IsHandoff):
		out = call.Say("Only the user can end what is still waiting.")
	case !args.Success:
		out = call.Say("The wait was given up, and its work cancelled.")
	case len(left) > 0:
		out = call.Say("The page was checked again and still needs the human, so work has not resumed.")
	default:
		out = call.Say("The page has what the work needs, and work has resumed.")
	}
	return addStatus(out, requests, filter), nil
}

func (s Set) pauseTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_pause", Description: "Pause one session's browser work, or all of it, so that the user can take over.",
		Operation: policy.ControlSession, Example: `{}`,
	}, func(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		filter := waitFilter{InSession: args}
		if err := filter.checkNamed(ctx, c, s); err != nil {
			return nil, err
		}
		c.Workspace.Pause(ctx, c.Scope, args.SessionID, false)
		return addStatus(call.Say("Paused. Work in progress stops at its next safe point."), c.Workspace.Requests, filter), nil
	})
}

func (s Set) resumeTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_resume", Description: "Resume browser work after webpuppet_pause.",
		Operation: policy.ControlSession, Example: `{}`,
	}, func(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		filter := waitFilter{InSession: args}
		if err := filter.checkNamed(ctx, c, s); err != nil {
			return nil, err
		}
		out := call.Say("There was no such pause to end.")
		if c.Workspace.Requests.Resume(args.SessionID) {
			out = call.Say("Resumed.")
		}
		return addStatus(out, c.Workspace.Requests, filter), nil
	})
}
