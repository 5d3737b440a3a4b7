package core

import (
	"context"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/steps"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
)

type resultArgs struct {
	call.OfRun
	ConversationURL string   `json:"conversation_url,omitempty" jsonschema:"reads its last answer instead"`
	WaitSeconds     *float64 `json:"wait_seconds,omitempty" jsonschema:"default 50"`
	Cancel          bool     `json:"cancel,omitempty"`
	Cursor          string   `json:"cursor,omitempty" jsonschema:"next_cursor of a long result"`
	call.InSession

	request prompt.Request
	stored  store.Run
	job     *work.Run // unless nil, a flow or a task
	timeout time.Duration
}

func (s Set) resultTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name:        "webpuppet_result",
		Description: "Wait for a run, cancel it, or read the last answer of a conversation. Never sends anything.",
		Operation:   policy.ReadResponse, OpenWorld: true,
		Example: `{"conversation_url": "https://claude.ai/chat/0a1b2c3d"}`,
	}, s.planResult, s.result)
}

func (s Set) planResult(ctx context.Context, c *call.Call, args resultArgs) (p resultArgs, subject call.Subject, err error) {
	p, p.request = args, s.newRequest(c)
	if p.timeout, err = work.TimeoutOf(args.WaitSeconds); err != nil {
		return p, subject, err
	}
	if run := s.Work.Find(c.Workspace, args.RunID); run != nil && run.Kind != work.Prompt {
		p.job = run
	}
	switch {
	case call.IsOverflowCursor(args.Cursor), p.job != nil:
		return p, call.Subject{Operation: policy.ControlSession}, nil
	case args.RunID != "":
		if p.stored, err = s.Prompts.Find(ctx, c.Workspace, args.RunID); err != nil {
			return p, subject, err
		}
		// A run whose provider is no longer set up can still be read from the store.
		if p.request.Site, err = s.Site(p.stored.Provider); err != nil && p.stored.Status == store.Running {
			return p, subject, err
		}
		return p, call.Subject{URL: p.stored.Conversation, Provider: p.stored.Provider}, nil
	case args.ConversationURL == "" || args.Cancel || args.Cursor != "":
		return p, subject, fault.New(fault.InvalidArgument, "run_id is required, unless conversation_url is given alone")
	}
	subject, err = s.planReading(ctx, c, &p.request, args.ConversationURL)
	return p, subject, err
}

// planReading points a request at a conversation, and finds its provider. An unknown one is reported after admission.
func (s Set) planReading(ctx context.Context, c *call.Call, req *prompt.Request, address string) (subject call.Subject, err error) {
	if err := c.Workspace.Requests.CheckPause(c.SessionID); err != nil {
		return subject, err
	}
	if c.SessionID != "" {
		if req.Session, err = c.Session(); err != nil {
			return subject, err
		}
	}
	if req.Conversation, err = call.CanonicalURL(address); err != nil {
		return subject, err
	}
	var known bool
	if req.Site, known = s.Catalogue.ForURL(req.Conversation); !known {
		provider, err := s.Prompts.ProviderAt(ctx, req.Conversation)
		if err != nil {
			return subject, err
		}
		req.Site, _ = s.Catalogue.Get(provider)
	}
	return call.Subject{URL: req.Conversation, Provider: req.Site.ID}, nil
}

var errNoProvider = fault.New(fault.InvalidArgument, "conversation_url belongs to no provider").Try("see webpuppet_list_providers")

// readSite starts a run that sends nothing, and waits for it.
func (s Set) readSite(ctx context.Context, c *call.Call, req prompt.Request) (*call.Result, error) {
	id, _, err := s.Prompts.Start(ctx, req)
	if err != nil {
		return nil, err
	}
	timeout, _ := work.TimeoutOf(nil)
	result, err := s.Prompts.Wait(ctx, c.Workspace, id, c.Waiter(timeout, false))
	if err != nil {
		return nil, err
	}
	return s.deliver(ctx, c, result, "")
}

func (s Set) result(ctx context.Context, c *call.Call, p resultArgs) (_ *call.Result, err error) {
	if call.IsOverflowCursor(p.Cursor) {
		return c.Overflow(p.Cursor)
	}
	if p.job != nil {
		if p.Cancel {
			p.job.Cancel()
		}
		return steps.Wait(ctx, c, p.job, c.Waiter(p.timeout, true))
	}
	id := p.RunID
	switch {
	case id != "":
		err = s.Prompts.Recover(ctx, p.stored, p.request)
	case p.request.Site.ID == "":
		err = errNoProvider
	default:
		id, _, err = s.Prompts.Start(ctx, p.request)
	}
	if err == nil && p.Cancel {
		err = s.Prompts.Cancel(ctx, c.Workspace, id)
	}
	if err != nil {
		return nil, err
	}
	if p.Cursor != "" { // the next part of an unconfirmed answer is there already
		p.timeout = 0
	}
	result, err := s.Prompts.Wait(ctx, c.Workspace, id, c.Waiter(p.timeout, true))
	if err != nil {
		return nil, err
	}
	return s.deliver(ctx, c, result, p.Cursor)
}
