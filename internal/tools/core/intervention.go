package core

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/internal/visit"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
)

type interventionStatus struct {
	State  intervention.State  `json:"state"`
	Reason intervention.Reason `json:"reason"`
	// RunID is of the run that waits, or that last did.
	RunID   string         `json:"run_id,omitempty"`
	Waiting []*gate.Notice `json:"waiting"`
}

// status ends a result with the state of the session's waits, or of all for no session.
func status(out *call.Result, desk *gate.Desk, session string) *call.Result {
	s := interventionStatus{State: intervention.Running, Waiting: []*gate.Notice{}}
	for _, h := range desk.Holds(session) {
		s.Waiting = append(s.Waiting, h.Notice())
	}
	if last := desk.Last(session); len(s.Waiting) > 0 {
		s.State, s.Reason, s.RunID = s.Waiting[0].State, s.Waiting[0].Reason, s.Waiting[0].RunID
	} else if last != nil {
		if s.State, s.RunID = last.State(), last.RunID; s.State != intervention.Running {
			s.Reason = last.Challenge().Reason
		}
	}
	out.Say("**State**: `%s`", s.State)
	for _, notice := range s.Waiting {
		visit.DescribeHold(out, notice)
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
	}, func(_ context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		return status(call.Say("# Intervention Status"), c.Client.Desk, args.SessionID), s.checkSession(args)
	})
}

type completeArgs struct {
	Success bool   `json:"success" jsonschema:"false gives up and cancels the work"`
	Message string `json:"message,omitempty"`
	call.InSession
}

func (s Set) interventionCompleteTool() call.Tool {
	return call.Define(call.Spec{
		Name:        "webpuppet_intervention_complete",
		Description: "Say that the user has dealt with a captcha or sign-in. The page is checked again before work resumes.",
		Operation:   policy.ControlSession, OpenWorld: true, Example: `{"success": true}`,
	}, s.interventionComplete)
}

func (s Set) interventionComplete(ctx context.Context, c *call.Call, args completeArgs) (*call.Result, error) {
	if err := s.checkSession(args.InSession); err != nil {
		return nil, err
	}
	desk := c.Client.Desk
	holds := desk.Holds(args.SessionID)
	for _, h := range holds {
		if !args.Success {
			h.Cancel()
		} else if err := h.Complete(ctx); err != nil {
			return nil, err
		}
	}
	var out *call.Result
	switch last := desk.Last(args.SessionID); {
	case len(holds) == 0 && last != nil && last.State() == intervention.Running:
		out = call.Say("Work had already resumed by itself.")
	case len(holds) == 0:
		out = call.Say("Nothing is waiting for the human.")
	case !args.Success:
		out = call.Say("The wait was given up, and its work cancelled.")
	case len(desk.Holds(args.SessionID)) > 0:
		out = call.Say("The page was checked again and still needs the human, so work has not resumed.")
	default:
		out = call.Say("The way is clear, and work has resumed.")
	}
	return status(out, desk, args.SessionID), nil
}

func (s Set) pauseTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_pause", Description: "Pause one session's browser work, or all of it, so that the user can take over.",
		Operation: policy.ControlSession, Example: `{}`,
	}, func(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		if err := s.checkSession(args); err != nil {
			return nil, err
		}
		s.Workspace.Pause(ctx, c.Scope, args.SessionID)
		return status(call.Say("Paused. Work in progress stops at its next safe point."), c.Client.Desk, args.SessionID), nil
	})
}

func (s Set) resumeTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_resume", Description: "Resume browser work after webpuppet_pause.",
		Operation: policy.ControlSession, Example: `{}`,
	}, func(_ context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		if err := s.checkSession(args); err != nil {
			return nil, err
		}
		out := call.Say("There was no such pause to end.")
		if c.Client.Desk.Resume(args.SessionID) {
			out = call.Say("Resumed.")
		}
		return status(out, c.Client.Desk, args.SessionID), nil
	})
}
