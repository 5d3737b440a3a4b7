package steps

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/jsontext"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/work"
)

// Queue runs an admitted call again as a job, which waits for its turn at the browser for as long as that takes.
func Queue(ctx context.Context, m *work.Manager, c *call.Call, waitsFor string, run call.Runner) (*call.Result, error) {
	return Start(ctx, m, c, work.Call, 100*time.Millisecond, func(ctx context.Context, j *Job) *call.Result {
		j.SetProgress(waitsFor)
		again := *c
		again.Scope, again.Client.Progress = j.scope, nil
		out, err := run(ctx, &again)
		return asLastResult(&again, out, err)
	})
}

// Detach makes a run of a call that waits for an approval. The same call again joins that run, so that one yes does one thing.
func Detach(ctx context.Context, m *work.Manager, c *call.Call, p *call.Pending, request *human.Request) (*call.Result, error) {
	giveUp := func() {
		p.Cancel(nil)
		<-p.Done
	}
	var arguments any
	_ = json.Unmarshal(c.Arguments, &arguments) // no arguments are null
	same := fmt.Sprintf("approval for %s %s %x", c.Workspace.ID, c.Tool, sha256.Sum256(jsontext.Encode(arguments)))
	if earlier := m.Using(same); earlier != nil {
		giveUp()
		return Wait(ctx, c, earlier, work.Waiter{Progress: c.Progress})
	}
	waiting := make(chan struct{})
	began := sync.OnceFunc(func() { close(waiting) })
	spec := work.Spec{ID: p.RunID, Kind: work.Call, Workspace: c.Workspace, Scope: c.Scope, Uses: []string{same}}
	run, err := m.Start(spec, func(ctx context.Context, run *work.Run, _ *guard.Scope) {
		ctx, stop := wait.Either(ctx, c.Workspace.Life())
		defer stop()
		defer context.AfterFunc(ctx, func() { p.Cancel(nil) })()
		for run.SetProgress("waiting for approval"); request != nil; {
			_ = run.AwaitHuman(request, func() error {
				began()
				return request.Wait(ctx)
			})
			run.SetProgress("going on after the approval")
			select {
			case request = <-p.Requests:
			case <-p.Done:
				request = nil
			}
		}
		out, err := p.Result()
		result := asLastResult(c, out, err)
		addIDs(result, run, c.Workspace)
		outcome := result.Outcome
		outcome.Result, outcome.Detail = cmp.Or(outcome.Result, "ok"), map[string]string{"run": run.ID}
		c.LogEvent(string(work.Call), outcome)
		run.End(result)
	})
	if err != nil {
		giveUp()
		return nil, err
	}
	<-waiting
	return Wait(ctx, c, run, work.Waiter{Progress: c.Progress})
}

// asLastResult gives a call's result the status that a run's has. Only a call that has done its work is complete.
func asLastResult(c *call.Call, out *call.Result, err error) *call.Result {
	if err != nil {
		return new(call.Result).Fail(c.RedactFailure(err))
	}
	data := map[string]any{"status": cmp.Or(work.Status(out.Outcome.Result), work.Complete)}
	if out.Failed {
		data["status"] = work.Failed
	}
	if out.Data != nil {
		_ = json.Unmarshal(jsontext.Encode(out.Data), &data) // it is an object
	}
	return out.With(data)
}
