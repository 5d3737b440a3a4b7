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
	// RunID is of the run that waits, or that last did.
	RunID   string          `json:"run_id,omitempty"`
	Waiting []*human.Notice `json:"waiting"`
}

// waits selects those of a session, of a run, or else all the client's.
type waits struct {
	call.InSession
	call.OfRun
}

func (of *waits) at(requests *human.Requests) (holds []*human.Request, last *human.Request) {
	isOthers := func(h *human.Request) bool { return of.RunID != "" && h.RunID != of.RunID }
	if last = requests.Last(of.SessionID); last != nil && isOthers(last) {
		last = nil
	}
	return slices.DeleteFunc(requests.Pending(of.SessionID), isOthers), last
}

// check refuses a selection that names nothing of the client's.
// A job's id is replaced by what its wait is known by.
func (of *waits) check(ctx context.Context, c *call.Call, s Set) error {
	if run := s.Work.Find(c.Workspace, of.RunID); run != nil && run.Kind != work.Prompt {
		of.SessionID, of.RunID = run.SessionID, ""
		if request := run.State().Request; request != nil {
			of.SessionID, of.RunID = request.Session, request.RunID
		}
		return nil
	}
	if of.RunID != "" {
		if _, err := s.Prompts.Find(ctx, c.Workspace, of.RunID); err != nil {
			return err
		}
	}
	return checkSession(c, of.InSession)
}

// checkNamed is for a call that changes waits. A stateless client's are known only by their ids.
func (of *waits) checkNamed(ctx context.Context, c *call.Call, s Set) error {
	if c.Workspace.Stateless() && *of == (waits{}) {
		return session.ErrNeedsSession
	}
	return of.check(ctx, c, s)
}

// status ends a result with the state of the waits.
func status(out *call.Result, requests *human.Requests, of waits) *call.Result {
	holds, last := of.at(requests)
	s := interventionStatus{State: intervention.Running, Waiting: []*human.Notice{}}
	for _, h := range holds {
		s.Waiting = append(s.Waiting, h.Notice())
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
		out.Say("webpuppet_result with run_id `%s` gives that prompt's result.", s.RunID)
	}
	return out.With(s)
}

func (s Set) interventionStatusTool() call.Tool {
	return call.Define(call.Spec{
		Name:        "webpuppet_intervention_status",
		Description: "Show whether anything waits for the human (captcha, two_factor, login, rate_limit, consent, paused).",
		Operation:   policy.ReadStatus, ReadOnly: true, Example: `{}`,
	}, func(ctx context.Context, c *call.Call, of waits) (*call.Result, error) {
		out := call.Say("# Intervention Status")
		if c.Workspace.Stateless() && of == (waits{}) {
			out.Say("Over this protocol a wait shows only to a call that gives its session_id or run_id, and this one gave neither.")
		}
		err := of.check(ctx, c, s)
		return status(out, c.Workspace.Requests, of), err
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
		Description: "Say that the user has dealt with a captcha or sign-in. The page is checked again before work resumes.",
		Operation:   policy.ControlSession, OpenWorld: true, Example: `{"success": true}`,
	}, s.interventionComplete)
}

func (s Set) interventionComplete(ctx context.Context, c *call.Call, args completeArgs) (*call.Result, error) {
	requests, of := c.Workspace.Requests, waits{args.InSession, args.OfRun}
	if err := of.checkNamed(ctx, c, s); errors.Is(err, session.ErrNeedsSession) {
		return nil, fault.From(err).Try("give the session_id or the run_id of the result that said needs_human")
	} else if err != nil {
		return nil, err
	}
	holds, _ := of.at(requests)
	for _, h := range holds {
		if !args.Success {
			h.Cancel()
		} else if err := h.Complete(ctx); err != nil {
			return nil, err
		}
	}
	var out *call.Result
	switch left, last := of.at(requests); {
	case len(holds) == 0 && last != nil && last.State() == intervention.Running:
		out = call.Say("Work had already resumed by itself.")
	case len(holds) == 0:
		out = call.Say("Nothing is waiting for the human.")
	case !args.Success:
		out = call.Say("The wait was given up, and its work cancelled.")
	case len(left) > 0:
		out = call.Say("The page was checked again and still needs the human, so work has not resumed.")
	default:
		out = call.Say("The way is clear, and work has resumed.")
	}
	return status(out, requests, of), nil
}

func (s Set) pauseTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_pause", Description: "Pause one session's browser work, or all of it, so that the user can take over.",
		Operation: policy.ControlSession, Example: `{}`,
	}, func(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		of := waits{InSession: args}
		if err := of.checkNamed(ctx, c, s); err != nil {
			return nil, err
		}
		c.Workspace.Pause(ctx, c.Scope, args.SessionID)
		return status(call.Say("Paused. Work in progress stops at its next safe point."), c.Workspace.Requests, of), nil
	})
}

func (s Set) resumeTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_resume", Description: "Resume browser work after webpuppet_pause.",
		Operation: policy.ControlSession, Example: `{}`,
	}, func(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		of := waits{InSession: args}
		if err := of.checkNamed(ctx, c, s); err != nil {
			return nil, err
		}
		out := call.Say("There was no such pause to end.")
		if c.Workspace.Requests.Resume(args.SessionID) {
			out = call.Say("Resumed.")
		}
		return status(out, c.Workspace.Requests, of), nil
	})
}
