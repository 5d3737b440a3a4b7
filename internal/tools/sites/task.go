// Package sites is the site toolset: tasks in plain words, a page's layout, and what is known of sites.
package sites

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/steps"
	"github.com/webpuppet/webpuppet/internal/task"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	defaultSteps = 20
	maxSteps     = 200
	maxTask      = 10_000
)

type taskArgs struct {
	Task        string   `json:"task" jsonschema:"in plain words; put values in double quotes"`
	URL         string   `json:"url,omitempty" jsonschema:"opened first; default the session's page"`
	MaxSteps    *int     `json:"max_steps,omitempty" jsonschema:"default 20"`
	WaitSeconds *float64 `json:"wait_seconds,omitempty" jsonschema:"default 50"`
	layoutArgs
}

type taskPlan struct {
	task.Request
	timeout time.Duration
}

func (s Set) taskTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_accomplish_task",
		Description: "Carry out a task on one site. The owner's model plans it, each action is guarded, and success is checked on the page. " +
			"If status is running or needs_human, follow up with webpuppet_result.",
		// The task can do nothing itself. The guard checks each of its calls.
		Operation: policy.ControlSession, Browser: true, Destructive: true, OpenWorld: true, Example: `{"task": "Add \"rye\" to the list", "url": "https://example.com/"}`,
	}, s.planTask, s.task)
}

func (s Set) planTask(_ context.Context, _ *call.Call, args taskArgs) (p taskPlan, subject call.Subject, err error) {
	p = taskPlan{Request: task.Request{
		Text: strings.TrimSpace(args.Task), MaxSteps: *cmp.Or(args.MaxSteps, new(defaultSteps)), Strict: args.Strict,
		Model: s.Model, Knowledge: s.Knowledge, Artifacts: s.Artifacts,
	}}
	switch {
	case p.Text == "":
		err = fault.New(fault.InvalidArgument, "task must not be blank")
	case len(p.Text) > maxTask:
		err = fault.New(fault.TooLarge, "the task has %d bytes; the limit is 10,000", len(p.Text))
	case p.MaxSteps < 1 || p.MaxSteps > maxSteps:
		err = fault.New(fault.InvalidArgument, "max_steps must be from 1 to %d", maxSteps)
	case args.URL != "":
		p.URL, err = call.CanonicalURL(args.URL)
	}
	if err == nil {
		p.timeout, err = work.TimeoutOf(args.WaitSeconds)
	}
	return p, subject, err
}

func (s Set) task(ctx context.Context, c *call.Call, p taskPlan) (*call.Result, error) {
	address := p.URL
	if session, err := c.Session(); address == "" && err == nil && session.Page() != nil {
		address = session.Page().Document().URL
	}
	if s.Model == nil && !s.Knowledge.CanReplay(task.HostOf(address), p.Text) {
		return nil, task.ErrNoModel
	}
	return steps.Start(ctx, s.Work, c, work.Task, p.timeout, func(ctx context.Context, j *steps.Job) *call.Result {
		return report(task.Run(ctx, j, p.Request))
	})
}

func report(o task.Outcome) *call.Result {
	out, data := &call.Result{}, map[string]any{"actions": append([]string{}, o.Actions...), "model_calls": o.ModelCalls}
	switch {
	case o.Failure != nil:
	case o.HeldBefore:
		data["criteria_held_before"] = true
		if o.ModelCalls == 0 {
			out.Say("The saved flow %s ran, with no model call. Its success criteria hold, but **held from the start**, so they prove nothing.", o.Replayed)
		} else {
			out.Say("The model says that the task is done. Its success criteria hold, but **held from the start** of its plan, so they prove nothing.")
		}
	case o.ModelCalls == 0:
		out.Say("The task is done, by the saved flow %s, with no model call. Its success criteria hold on the page.", o.Replayed)
	default:
		out.Say("The task is done: its success criteria hold on the page.")
	}
	if criteria, _ := json.Marshal(o.Criteria); o.Failure == nil && len(o.Criteria) > 0 {
		data["criteria"] = o.Criteria
		out.QuoteJSON(json.RawMessage(criteria))
	}
	if out.Say("Actions taken: %d.", len(o.Actions)); len(o.Actions) > 0 {
		var lines []untrusted.Text
		for _, action := range o.Actions {
			lines = append(lines, untrusted.Sprintf("- %s", untrusted.Of(action)))
		}
		out.QuotePieces(untrusted.Lines(lines))
	}
	if o.Summary != "" {
		out.Say("The model's summary, which is not checked:").Quote(o.Summary)
	}
	if o.Saved != "" {
		out.Say("It was saved as %s", o.Saved)
	} else if o.NotSaved != "" {
		out.Say("It was not saved, as %s.", o.NotSaved)
	}
	for name, value := range map[string]string{"summary": o.Summary, "replayed": o.Replayed, "saved": o.Saved, "not_saved": o.NotSaved} {
		if value != "" {
			data[name] = value
		}
	}
	return steps.Conclude(out, data, o.Failure)
}

type askArgs struct {
	Instructions string `json:"instructions"`
	Message      string `json:"message"`
	Picture      string `json:"picture,omitempty"`
}

func (s Set) askTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_ask_model", Description: "Ask the model that plans tasks.", Operation: policy.SendPrompt, Browser: true,
	}, func(ctx context.Context, _ *call.Call, args askArgs) (askArgs, call.Subject, error) {
		if s.Endpoint == nil || !task.IsPlanner(ctx) {
			return args, call.Subject{}, fault.New(fault.NotFound, "only a task can ask its model")
		}
		return args, call.Subject{URL: s.Endpoint.Origin(), Prompt: args.Message}, nil
	}, func(ctx context.Context, c *call.Call, args askArgs) (*call.Result, error) {
		var picture []byte
		admission, err := c.Admission(ctx)
		if err == nil && args.Picture != "" {
			if err = c.Require(ctx, policy.Request{Operation: policy.AttachFile, URL: s.Endpoint.Origin()}); err == nil {
				picture, err = os.ReadFile(args.Picture)
			}
		}
		if err != nil {
			return nil, err
		}
		answer, err := s.Endpoint.Ask(ctx, admission, args.Instructions, args.Message, picture)
		out := &call.Result{Value: answer}
		out.Outcome.Answer = answer
		return out, err
	})
}

// Set holds the tools' dependencies.
type Set struct {
	pagetool.Pages
	Work      *work.Manager
	Knowledge *task.Knowledge
	// Model is nil if the owner has named none. Endpoint is nil unless the model is behind an API.
	Model     *task.Model
	Endpoint  *task.Endpoint
	Strict    bool
	Artifacts string
}

// Tools returns the toolset, with the calls that a task is made of.
func (s Set) Tools() []call.Tool {
	return append([]call.Tool{s.taskTool(), s.infoTool(), s.searchTool()}, call.Unlisted(s.layoutTool(), s.askTool())...)
}
