package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/steps"
)

const maxListed = 100 // applies to unnamed outputs and to warnings

// Outcome is the result of running a flow.
type Outcome struct {
	// Steps counts the steps that passed.
	Steps int
	// Outputs are in the order in which they were first set. An unnamed one is named after its step, as "step 3".
	Outputs     []Output
	Screenshots []string
	// Warnings are the failures of optional steps.
	Warnings []string
	// Failure is nil if the flow passed. Failed is the step that failed.
	Failure *fault.Error
	Failed  Place
}

// Output is a step's result.
type Output struct {
	Name  string
	Value json.RawMessage
}

// Hooks lets a task observe a flow. All fields are optional.
type Hooks struct {
	// Quiet turns off progress reports.
	Quiet bool
	// Check can refuse an element that a step is about to act on.
	Check func(ctx context.Context, ref string) error
	// OnStep is called after each step that passes, except assertions.
	OnStep func(description string)
}

type runner struct {
	*steps.Job
	Hooks
	Outcome
	begun         int
	current       *step
	outputs       map[string]string
	conversations map[string]string // by provider
	lastInput     time.Time         // when the page last had input
}

// stepFailure already names its step, so enclosing steps pass it on unchanged.
type stepFailure struct {
	failure *fault.Error
	at      Place
}

func (f *stepFailure) Error() string { return f.failure.Error() }

// Run makes the flow's calls in a job's session.
func (f *Flow) Run(ctx context.Context, j *steps.Job, w Hooks) Outcome {
	r := &runner{Job: j, Hooks: w, outputs: map[string]string{}, conversations: map[string]string{}, lastInput: time.Now()}
	if failed := new(stepFailure); errors.As(r.runAll(ctx, f.steps), &failed) {
		r.Failure, r.Failed = j.Call.RedactFailure(failed.failure), failed.at
	}
	return r.Outcome
}

func (r *runner) runAll(ctx context.Context, steps []*step) error {
	for _, s := range steps {
		failed := r.runOne(ctx, s)
		// The page does not cause these, so they fail an optional step too.
		final := []fault.Code{fault.Denied, fault.Cancelled, fault.TooLarge, fault.InvalidArgument, fault.BrowserCrashed, fault.NoBrowser, fault.Internal}
		switch {
		case failed == nil:
		case !s.optional || slices.Contains(final, failed.failure.Code):
			return failed
		case len(r.Warnings) < maxListed:
			r.Warnings = append(r.Warnings, r.Call.Redact(failed.failure.Text))
		}
	}
	return nil
}

func (r *runner) runOne(ctx context.Context, s *step) *stepFailure {
	err := ctx.Err()
	if s.Number != "0" {
		r.begun++
	}
	if r.current = s; r.begun > maxSteps {
		err = fault.New(fault.TooLarge, "the flow has taken 10,000 steps, which is the limit")
	} else if err == nil {
		if !r.Quiet {
			r.Report("%s %s", s.Number, s)
		}
		err = s.run(ctx, r)
	}
	if inner := new(stepFailure); errors.As(err, &inner) {
		return inner
	}
	if err == nil {
		if s.Number != "0" {
			r.Steps++
		}
		if r.OnStep != nil && !strings.HasPrefix(s.Command, "assert") {
			r.OnStep(s.String())
		}
		return nil
	}
	failure := fault.From(cmp.Or(ctx.Err(), err))
	if ctx.Err() != nil {
		failure.Text = "the flow was cancelled, or its session closed"
	}
	failure.Text = fmt.Sprintf("step %s (%s:%d, %s) failed: %s", s.Number, s.File, s.Line, s, failure.Text)
	return &stepFailure{failure, s.Place}
}

func (r *runner) setTextOutput(name, text string) {
	encoded, _ := json.Marshal(text)
	r.setOutput(name, encoded)
}

func (r *runner) setOutput(name string, value json.RawMessage) {
	text := string(value)
	if _ = json.Unmarshal(value, &text); name != "" {
		r.outputs[name] = text
	}
	kept := Output{cmp.Or(name, "step "+r.current.Number), value}
	if i := slices.IndexFunc(r.Outputs, func(o Output) bool { return o.Name == kept.Name }); i >= 0 {
		r.Outputs[i] = kept
	} else if name != "" || len(r.Outputs) < maxListed {
		r.Outputs = append(r.Outputs, kept)
	}
}
