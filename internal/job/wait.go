package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/internal/runs"
	"github.com/webpuppet/webpuppet/internal/visit"
)

const (
	maxUntold = 1000
	// Clients that extend their deadline on progress need to hear something in a long silence.
	heartbeat = 5 * time.Second
)

// question waits for a call that can put it to the human.
type question func(gate.Asker)

// Tell says how the job is going, to the call that waits for it.
func (j *Job) Tell(format string, args ...any) {
	message := j.Call.Redact(fmt.Sprintf(format, args...))
	j.update(func() { j.untold, j.latest = append(j.untold[max(0, len(j.untold)-maxUntold):], message), message })
}

func (j *Job) ask(ctx context.Context, text string) (approved bool, err error) {
	answered := make(chan struct{})
	q := func(ask gate.Asker) {
		defer close(answered)
		if err = errors.New("nobody can be asked here"); ask != nil {
			approved, err = ask(ctx, text)
		}
	}
	timeout := j.Call.Workspace.Requests.Timeout()
	select {
	case j.questions <- q:
		<-answered
		return approved, err
	case <-time.After(timeout):
		return false, fmt.Errorf("no call waited for the %s within %s, so the human could not be asked", j.kind, timeout)
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// HumanRequest returns the wait for the human that the job is in, or nil.
func (j *Job) HumanRequest() *gate.Request {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.request
}

// First is Wait for the call that began the job. If that is cancelled so is the job, whose id nobody has.
func (j *Job) First(ctx context.Context, c *call.Call, timeout time.Duration) (*call.Result, error) {
	result, err := j.wait(ctx, c, timeout, nil)
	if err != nil {
		j.Cancel()
	}
	return result, err
}

// Wait returns the job's result when it ends or newly needs the human, or its state when patience runs out.
func (j *Job) Wait(ctx context.Context, c *call.Call, timeout time.Duration) (*call.Result, error) {
	return j.wait(ctx, c, timeout, j.HumanRequest())
}

func (j *Job) wait(ctx context.Context, c *call.Call, timeout time.Duration, known *gate.Request) (*call.Result, error) {
	deadline := time.NewTimer(timeout)
	defer deadline.Stop()
	for late := timeout <= 0; ; {
		j.mu.Lock()
		untold, latest, pending, result, findings, changed := j.untold, j.latest, j.request, j.result, j.findings, j.changed
		j.untold = nil
		j.mu.Unlock()
		for _, message := range untold {
			c.Progress(message)
		}
		if pending != nil && pending.Life().Err() != nil {
			pending = nil
		}
		switch {
		case result != nil:
			<-j.done // which frees its session for the next
			return (&call.Result{Failed: result.Failed}).Flag(findings).Then(result), nil
		case late || pending != nil && pending != known:
			return j.state(pending, latest), nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case q := <-j.questions:
			q(c.Client.Ask)
		case <-changed:
		case <-time.After(heartbeat):
			c.Progress(latest)
		case <-deadline.C:
			late = true
		}
	}
}

func (j *Job) state(pending *gate.Request, latest string) *call.Result {
	out, status := &call.Result{}, runs.Running
	data := map[string]any{"progress": latest}
	if pending != nil {
		notice := pending.Notice()
		status, data["intervention"], notice.RunID = runs.NeedsHuman, notice, j.ID
		visit.DescribeRequest(out, notice)
	}
	data["status"], out.Outcome.Result = status, string(status)
	out.Say("The %s goes on by itself. webpuppet_result with run_id `%s` waits for its end. It is at:", j.kind, j.ID).Quote(latest)
	j.identify(out.With(data))
	return out
}

// Ending gives a job's last result its status and data. A failure may be nil.
func Ending(out *call.Result, data map[string]any, failure *fault.Error) *call.Result {
	status := runs.Complete
	switch {
	case failure == nil:
	case failure.Code == fault.Cancelled:
		status = runs.Cancelled
		out.Say("**cancelled**: %s.", failure.Text)
	default:
		data["status"], data["error"] = runs.Failed, failure
		return out.Fail(failure).With(data)
	}
	data["status"], out.Outcome.Result = status, string(status)
	return out.With(data)
}
