// Package steps is what flows and tasks share: a run that is made of calls in one session, and waits
// for the human between them.
package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/screening"
)

// Job is a running flow or task.
type Job struct {
	*work.Run
	Session *session.Session
	// Call is the call that started the job, and the parent of the job's own calls.
	Call *call.Call
	// scope is that call's, but puts its questions to whichever call waits for the job.
	scope *guard.Scope

	confined atomic.Pointer[func(address string) bool]

	mu       sync.Mutex
	findings []screening.Finding
}

// Start begins a job and waits for it as Wait does. The Data of do's result must be a map[string]any. If the call
// is cancelled so is the job, since nobody has its id; if its client only goes, the job finishes.
func Start(ctx context.Context, m *work.Manager, c *call.Call, kind work.Kind, timeout time.Duration, do func(context.Context, *Job) *call.Result) (*call.Result, error) {
	s, isNew, err := c.Workspace.SessionOrNew(c.SessionID)
	if err != nil {
		return nil, err
	}
	spec := work.Spec{ID: guard.NewID("j"), Kind: kind, Workspace: c.Workspace, Session: s, Scope: c.Scope, Uses: []string{"steps in " + s.Key()}}
	parent := *c
	run, err := m.Start(spec, func(ctx context.Context, run *work.Run, scope *guard.Scope) {
		defer s.KeepForSteps()()
		parent.AskThrough(run.Ask)
		parent.Client.Progress, parent.Client.Whole = nil, true
		j := &Job{Run: run, Session: s, Call: &parent, scope: scope}
		result, err := j.perform(ctx, do)
		if err != nil {
			result = new(call.Result).Fail(parent.RedactFailure(err))
		}
		if isNew && s.Page() == nil {
			s.Close()
		}
		addIDs(result.Flag(j.findings), run, c.Workspace)
		parent.LogEvent(string(kind), guard.Outcome{Result: cmp.Or(result.Outcome.Result, "ok"), Detail: map[string]string{"run": run.ID}})
		run.End(result)
	})
	if err != nil {
		return nil, err
	}
	result, err := Wait(ctx, c, run, c.Waiter(timeout, false))
	if err != nil && !errors.Is(context.Cause(ctx), work.ErrClientGone) {
		run.Cancel()
	}
	return result, err
}

func (j *Job) perform(ctx context.Context, do func(context.Context, *Job) *call.Result) (_ *call.Result, err error) {
	defer j.Call.Recover("the "+string(j.Kind), &err)
	return do(ctx, j), nil
}

// Report sends a progress message to the call that waits for the job.
func (j *Job) Report(format string, args ...any) { j.Step(j.Call.Redact(fmt.Sprintf(format, args...))) }

// Wait returns a job's result when it ends, or its state when it newly needs the human or the timeout passes.
func Wait(ctx context.Context, c *call.Call, run *work.Run, w work.Waiter) (*call.Result, error) {
	state, err := run.Wait(ctx, w)
	if err != nil {
		return nil, err
	}
	if state.Ended {
		return state.Result.(*call.Result).Clone(), nil
	}
	out, status := &call.Result{}, work.Running
	data := map[string]any{"progress": state.Progress}
	if state.Request != nil {
		notice := state.Request.Notice()
		status, data["intervention"], notice.RunID = work.NeedsHuman, notice, run.ID
		out.AwaitsHuman(notice)
	}
	data["status"], out.Outcome = status, guard.Outcome{Result: string(status), Detail: map[string]string{"run": run.ID}}
	out.Say("The %s goes on by itself. webpuppet_result with run_id `%s` waits for its end. It is at:", run.Kind, run.ID).Quote(state.Progress)
	addIDs(out.With(data), run, c.Workspace)
	return out, nil
}

// addIDs adds the ids that a caller needs to continue. A stateless client has no other way to learn the session's.
func addIDs(result *call.Result, run *work.Run, w *session.Workspace) {
	data := result.Data.(map[string]any)
	if data["run_id"] == nil || data["run_id"] == "" { // a call that waited may have begun a run of its own
		data["run_id"] = run.ID
	}
	if !w.Stateless() {
		return
	}
	if _, err := w.Session(run.SessionID); err == nil {
		data["session_id"] = run.SessionID
		result.Say("session_id: `%s`", run.SessionID)
	}
}

// Conclude gives a job's last result its status and data. A failure may be nil.
func Conclude(out *call.Result, data map[string]any, failure *fault.Error) *call.Result {
	status := work.Complete
	switch {
	case failure == nil:
	case failure.Code == fault.Cancelled:
		status = work.Cancelled
		out.Say("**cancelled**: %s.", failure.Text)
	default:
		data["status"], data["error"] = work.Failed, failure
		return out.Fail(failure).With(data)
	}
	data["status"], out.Outcome.Result = status, string(status)
	return out.With(data)
}
