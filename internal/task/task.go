package task

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/flow"
	"github.com/webpuppet/webpuppet/internal/steps"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// maxRefusals is how many replies in a row may be refused.
const maxRefusals = 3

// Request is a task with the owner's settings.
type Request struct {
	Text string
	// URL is opened first, unless it is empty.
	URL      string
	MaxSteps int
	Strict   bool
	// Model is nil if the owner has named none. A saved flow can still be replayed.
	Model     *Model
	Knowledge *Knowledge
	// Artifacts is the folder for screenshots.
	Artifacts string
}

// Outcome is the result of a task.
type Outcome struct {
	// Actions describes each action.
	Actions    []string
	ModelCalls int
	// Replayed is the file of the flow that was run, even if the planner then took over.
	Replayed string
	// Saved is the file of the flow that was written. With --save-tasks, NotSaved says why none was.
	Saved, NotSaved string
	// Summary is written by the model, and is not checked.
	Summary  string
	Criteria []flow.Criterion
	// HeldBefore says that the criteria held when the plan was made, or else before the saved flow ran.
	HeldBefore bool
	Failure    *fault.Error
}

type task struct {
	Request
	Outcome
	job    *steps.Job
	client modelClient
	// start is the address at which the task began, and mark is the length of the session's history then.
	start, host  string
	historyStart int
	hints        []string
	plan         *plan

	layout     Layout
	inDialog   bool
	lastResult string
	picture    string
	refused    *fault.Error
	tried      map[string]int // counts actions, each with the page that it was taken on
	// byPoint says that an action was aimed at a point, which a later run could not check.
	byPoint bool
	// replayedAll says that a saved flow took all its actions. answered says that the model gave an answer.
	replayedAll, answered bool
}

// ErrNoModel is returned when there is no model and no saved flow does the task.
var ErrNoModel = fault.New(fault.NoModel, "no model is set to plan tasks").
	Try("the owner starts the server with --task-model provider:ID, such as provider:claude, or --task-model openai:MODEL")

// Run carries out a task in a job's session.
func Run(ctx context.Context, j *steps.Job, r Request) Outcome {
	t := &task{Request: r, job: j, tried: map[string]int{}, client: modelClient{Model: *cmp.Or(r.Model, &Model{}), job: j}}
	if err := t.run(ctx); err != nil {
		t.Failure = j.Call.RedactFailure(cmp.Or(ctx.Err(), err))
	}
	t.ModelCalls = t.client.calls
	return t.Outcome
}

func (t *task) run(ctx context.Context) error {
	if t.URL != "" {
		t.job.Report("opening the page")
		if err := t.job.Open(ctx, t.URL); err != nil {
			return err
		}
	}
	if err := t.awaitContent(ctx); err != nil {
		return err
	}
	t.start, t.host, t.historyStart = t.layout.URL, HostOf(t.layout.URL), t.job.Session.History.Count()
	t.job.Confine(t.allowsURL)
	if done, err := t.replay(ctx); done || err != nil {
		return err
	}
	if t.Model == nil {
		return ErrNoModel
	}
	var err error
	if t.hints, err = t.Knowledge.hints(ctx, t.host, t.Text); err != nil {
		return err
	}
	if err := t.makePlan(ctx); err != nil {
		return err
	}
	if err := t.converse(ctx, "ACTION", func(reply string) (bool, error) { return t.act(ctx, reply) }); err != nil {
		return err
	}
	t.save()
	return nil
}

// awaitContent gives an app time to draw itself, as no plan can be made on a blank page.
func (t *task) awaitContent(ctx context.Context) error {
	_, err := wait.For(ctx, replayTimeout, 300*time.Millisecond, func() (bool, error) {
		err := t.observe(ctx)
		return len(t.layout.Components) > 0, err
	})
	return err
}

func (t *task) allowsURL(address string) bool {
	return address == "about:blank" || HostOf(address) == t.host
}

// HostOf returns an address's host, with the port unless that is the default. It is empty unless the scheme is http or https.
func HostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
}

func (t *task) observe(ctx context.Context) error {
	if p := t.job.Session.Page(); p != nil && t.start != "" {
		if dialog := p.OpenDialog(); dialog != nil && dialog.Kind != "alert" {
			t.inDialog, t.layout.Components = true, nil
			return nil
		} else if dialog != nil {
			// Reading the layout closes it, though the action's result asks for an answer.
			t.lastResult = "The page showed an alert, which is now closed and needs no answer.\n" + t.lastResult
		}
	}
	reply, err := t.job.Do(ctx, "layout", steps.Args{"strict": t.Strict})
	if t.inDialog, t.layout = false, (Layout{}); err != nil {
		return err
	}
	// The human may have left the tab on another host, and going back may make no request that could be blocked.
	if err = json.Unmarshal(reply.Value, &t.layout); err == nil && t.start != "" && !t.allowsURL(t.layout.URL) {
		failure := fault.New(fault.Denied, "the tab is now at %.200s, and a task stays on the host where it began (rule task.host)", t.layout.Origin)
		failure.Rule = "task.host"
		return failure.Try("go back to the site, and give the rest as a new task")
	}
	return err
}

// converse shows the model the page and passes its reply to take, until take finishes. A refusal goes back to the model.
func (t *task) converse(ctx context.Context, wanted string, take func(reply string) (finished bool, err error)) error {
	for refusals := 0; ; {
		if err := t.observe(ctx); err != nil {
			return err
		}
		t.job.Report("asking the model for the %s", map[string]string{"PLAN": "plan", "ACTION": fmt.Sprintf("action %d", len(t.Actions)+1)}[wanted])
		reply, err := t.client.ask(ctx, t.message(wanted), t.picture)
		if t.picture, t.refused = "", nil; err != nil {
			failure := fault.From(err)
			failure.Text = "the model could not be asked: " + failure.Text
			return failure
		}
		finished, err := take(reply)
		if !fault.Is(err, fault.ModelError) {
			if refusals = 0; finished || err != nil {
				return err
			}
			continue
		}
		t.refused = fault.From(err)
		t.job.Report("refused: %s", t.refused.Text)
		if refusals++; refusals == maxRefusals {
			// The reason may quote the model, and so the page.
			return fault.New(fault.ModelError, "the model's last %d replies were refused, the last as below", maxRefusals).
				Quoting(strings.TrimSpace(t.refused.Text + "\n" + t.refused.PageText))
		}
	}
}
