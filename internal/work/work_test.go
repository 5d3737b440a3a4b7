package work

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

// bench is a manager with one client, for a test in fake time.
type bench struct {
	*Manager
	t         *testing.T
	guard     *guard.Guard
	workspace *session.Workspace
}

func inFakeTime(t *testing.T, test func(*bench)) {
	rules, err := policy.New(policy.Config{})
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		log, err := audit.Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		b := &bench{NewManager(), t, guard.New(rules, log), session.NewPool(session.Options{HandoffTimeout: time.Minute}).Local()}
		test(b)
		b.Close()
		_ = log.Close()
	})
}

// start ends the run with what do returns.
func (b *bench) start(spec Spec, do func(context.Context, *Run, *guard.Scope) any) *Run {
	b.t.Helper()
	spec.ID, spec.Kind, spec.Workspace, spec.Scope = guard.NewID("r"), Flow, b.workspace, b.guard.Background("test")
	run, err := b.Start(spec, func(ctx context.Context, r *Run, scope *guard.Scope) { r.End(do(ctx, r, scope)) })
	if err != nil {
		b.t.Fatal(err)
	}
	return run
}

// wait checks how long a waiter is kept, and returns the state and the progress that it was given.
func (b *bench) wait(run *Run, w Waiter, takes time.Duration) (state State, progress []string) {
	b.t.Helper()
	w.Progress = func(message string) { progress = append(progress, message) }
	started := time.Now()
	state, err := run.Wait(b.t.Context(), w)
	if err != nil || time.Since(started) != takes {
		b.t.Fatalf("the wait took %s, not %s: %+v, %v", time.Since(started), takes, state, err)
	}
	return state, progress
}

func sleeping(d time.Duration) func(context.Context, *Run, *guard.Scope) any {
	return func(ctx context.Context, r *Run, _ *guard.Scope) any {
		return cmp.Or(r.AwaitTurn(ctx), wait.Sleep(ctx, d))
	}
}

func TestARunOutlivesItsWaitersAndLosesNoStep(t *testing.T) {
	inFakeTime(t, func(b *bench) {
		run := b.start(Spec{}, func(_ context.Context, r *Run, _ *guard.Scope) any {
			r.Step("one")
			r.Step("two")
			time.Sleep(time.Minute)
			return "done"
		})
		state, progress := b.wait(run, Waiter{Timeout: 12 * time.Second}, 12*time.Second)
		if state.Ended || !slices.Equal(progress, []string{"one", "two", "two", "two"}) {
			b.t.Errorf("%+v, with two heartbeats, gave %q", state, progress)
		}
		if state, _ = b.wait(b.Find(b.workspace, run.ID), Waiter{Timeout: time.Hour}, 48*time.Second); state.Result != "done" {
			b.t.Errorf("got %+v", state)
		}
	})
}

func TestAnInterimResultReturnsOneWaiter(t *testing.T) {
	inFakeTime(t, func(b *bench) {
		run := b.start(Spec{}, func(ctx context.Context, r *Run, _ *guard.Scope) any {
			time.Sleep(time.Second)
			r.Publish("so far", true)
			return wait.Sleep(ctx, time.Hour)
		})
		b.wait(run, Waiter{Timeout: time.Minute}, time.Second)
		b.wait(run, Waiter{Timeout: time.Minute}, time.Minute)
		run.Republish()
		if state, _ := b.wait(run, Waiter{Timeout: time.Minute}, 0); state.Result != "so far" || state.Ended {
			b.t.Errorf("got %+v", state)
		}
	})
}

func TestRunsThatUseTheSameQueueOrAreRefused(t *testing.T) {
	inFakeTime(t, func(b *bench) {
		spec := Spec{Uses: []string{"a tab"}, Queues: true}
		first, second, other := b.start(spec, sleeping(time.Second)), b.start(spec, sleeping(time.Second)), b.start(Spec{}, sleeping(time.Second))
		if _, err := b.Start(Spec{Workspace: b.workspace, Uses: spec.Uses}, nil); !fault.Is(err, fault.Busy) || !first.Superseded() || other.Superseded() {
			b.t.Errorf("got %v", err)
		}
		b.wait(other, Waiter{Timeout: time.Hour}, time.Second)
		b.wait(second, Waiter{Timeout: time.Hour}, time.Second)
	})
}

func TestOnlyACallersCancelCountsAsOne(t *testing.T) {
	inFakeTime(t, func(b *bench) {
		cancelled, stopped := b.start(Spec{}, sleeping(time.Hour)), b.start(Spec{}, sleeping(time.Hour))
		cancelled.Cancel()
		b.Close()
		if _, err := b.Start(Spec{}, nil); err == nil || !cancelled.Cancelled() || stopped.Cancelled() || len(b.Unfinished(b.workspace.Pool())) != 0 {
			b.t.Errorf("%+v and %+v, and a later start gave %v", cancelled.State(), stopped.State(), err)
		}
	})
}

func TestAQuestionGoesToTheNextWaiterAndAPauseHoldsItsAnswer(t *testing.T) {
	inFakeTime(t, func(b *bench) {
		admit := func(ctx context.Context, _ *Run, scope *guard.Scope) any {
			return scope.Require(ctx, policy.Request{Operation: policy.SendSecret})
		}
		unattended := b.start(Spec{}, admit)
		time.Sleep(time.Minute)
		synctest.Wait()
		if err, _ := unattended.State().Result.(error); !fault.Is(err, fault.Denied) {
			b.t.Errorf("with no waiter it gave %v", err)
		}

		run := b.start(Spec{}, admit)
		time.Sleep(30 * time.Second)
		state, _ := b.wait(run, Waiter{Timeout: time.Hour, Ask: func(context.Context, guard.Question) (guard.Answer, error) {
			b.workspace.Requests.Pause(b.guard.Background("test"), "", false)
			return guard.Once, nil
		}}, 0)
		if state.Request == nil || !state.Request.IsPause() {
			b.t.Fatalf("got %+v", state)
		}
		time.AfterFunc(time.Hour, func() { b.workspace.Requests.Resume("") })
		if state, _ = b.wait(run, Waiter{Timeout: 2 * time.Hour, Resumes: true}, time.Hour); !state.Ended || state.Result != nil {
			b.t.Errorf("got %+v", state)
		}
	})
}
