package prompt

import (
	"context"
	"time"

	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/work"
)

const (
	storeInterval = 250 * time.Millisecond
	longResult    = 256 << 10
	pagingTime    = 10 * time.Second
)

// Wait returns a prompt's result when it ends, needs the human or has a new unconfirmed answer, or
// as it stands at the timeout.
func (m *Manager) Wait(ctx context.Context, client *session.Workspace, id string, w work.Waiter) (Result, error) {
	run := m.work.Find(client, id)
	if run == nil {
		return m.awaitStored(ctx, id, w)
	}
	state, err := run.Wait(ctx, w)
	result, published := state.Result.(Result)
	if err != nil || state.Ended {
		return result, err
	}
	row, _ := m.stored(ctx, id) // whatever the store does, the caller needs the run's id
	if !published || state.Request != nil {
		result = NewResult(work.Running, id, row.Provider)
		result.Progress = state.Progress
	}
	if result.Conversation = row.Conversation; state.Request != nil {
		notice := state.Request.Notice()
		result.Status, result.Intervention, result.Progress = work.NeedsHuman, notice, notice.Message
	}
	return result, nil
}

// awaitStored is for a run that has ended, or is another client's, whose questions are not this one's to answer.
func (m *Manager) awaitStored(ctx context.Context, id string, w work.Waiter) (result Result, err error) {
	_, err = wait.For(ctx, w.Timeout, storeInterval, func() (_ bool, err error) {
		if result, err = m.storedResult(ctx, id); err == nil && result.Status == work.Running {
			result.Progress = "running for another client or process"
			w.Progress(result.Progress)
		}
		return result.Status != work.Running, err
	})
	return result, err
}

func (m *Manager) storedResult(ctx context.Context, id string) (Result, error) {
	if kept := m.paged.Load(); kept != nil && kept.row.ID == id {
		return kept.result, nil
	}
	row, err := m.stored(ctx, id)
	if err != nil {
		return Result{}, err
	}
	result, err := ResultOf(row)
	if err == nil && result.Final() && len(row.Result) > longResult {
		kept := &pagedRun{row, result}
		m.paged.Store(kept)
		time.AfterFunc(pagingTime, func() { m.paged.CompareAndSwap(kept, nil) })
	}
	return result, err
}

// pagedRun caches a long answer that is being paged through, or each page would load all of it again.
type pagedRun struct {
	row    store.Run
	result Result
}

// Collect records that a caller is being given the run's final result, so that the same prompt starts a new run. If the
// result does not arrive, undo lets that prompt join the run again. A failure here must not lose the answer.
func (m *Manager) Collect(ctx context.Context, result Result) (undo func()) {
	mark := func(collected bool) bool {
		changed, err := m.store.SetCollected(context.WithoutCancel(ctx), result.RunID, collected)
		logStoreError(result.RunID, err)
		return changed
	}
	if !result.Final() || result.RunID == "" || ctx.Err() != nil || !mark(true) {
		return func() {}
	}
	return func() { mark(false) }
}
