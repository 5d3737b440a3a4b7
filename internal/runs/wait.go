package runs

import (
	"context"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/internal/store"
)

const (
	defaultWait      = 50 * time.Second // under the minute after which clients give up
	longestWait      = time.Hour
	progressInterval = 250 * time.Millisecond
	// Clients that extend their deadline on progress need to hear something in a long silence.
	heartbeat = 5 * time.Second

	longResult = 256 << 10
	pagingTime = 10 * time.Second
)

// WaitOf reads the argument wait_seconds.
func WaitOf(seconds *float64) (time.Duration, error) {
	switch {
	case seconds == nil:
		return defaultWait, nil
	case *seconds < 0:
		return 0, fault.New(fault.InvalidArgument, "wait_seconds must not be negative")
	}
	return time.Duration(min(*seconds, longestWait.Seconds()) * float64(time.Second)), nil
}

// Waiter says how a call waits for a run.
type Waiter struct {
	Timeout time.Duration
	// Known is a wait for the human that the caller has already been told of, and is waiting out.
	Known *gate.Request
	// Progress is called from the waiting goroutine when there is news.
	Progress func(message string)
}

// HumanRequest returns the wait for the human that a run is in, or nil.
func (m *Manager) HumanRequest(id string) *gate.Request {
	if r := m.find(id); r != nil {
		_, pending, _ := r.snapshot()
		return pending
	}
	return nil
}

// Wait returns the run's result when it ends, needs the human or has a new unconfirmed answer, or as it stands when patience
// runs out. The run goes on whatever happens to ctx.
func (m *Manager) Wait(ctx context.Context, id string, w Waiter) (Result, error) {
	deadline := time.NewTimer(w.Timeout)
	defer deadline.Stop()
	var (
		told     string
		lastTold time.Time
	)
	for late := w.Timeout <= 0; ; {
		result, pending, changed, err := m.current(ctx, id)
		if err != nil || result.Final() || result.Watching && m.isNews(id) || late || pending != nil && pending != w.Known {
			return result, err
		}
		if since := time.Since(lastTold); since > heartbeat || result.Progress != told && since >= progressInterval {
			told, lastTold = result.Progress, time.Now()
			w.Progress(told)
		}
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-changed:
		case <-time.After(progressInterval):
		case <-deadline.C:
			late = true
		}
	}
}

// isNews is true of a run of another process, whose callers are not known.
func (m *Manager) isNews(id string) bool {
	r := m.find(id)
	return r == nil || r.takeNews()
}

func (m *Manager) current(ctx context.Context, id string) (Result, *gate.Request, <-chan struct{}, error) {
	if r := m.find(id); r != nil {
		result, pending, changed := r.snapshot()
		return result, pending, changed, nil
	}
	if kept := m.paged.Load(); kept != nil && kept.row.ID == id {
		return kept.result, nil, nil, nil
	}
	row, err := m.stored(ctx, id)
	if err != nil {
		return Result{}, nil, nil, err
	}
	result, err := ResultOf(row)
	if result.Status == Running {
		result.Progress = "running in another webpuppet-mcp process"
	}
	if err == nil && result.Final() && len(row.Result) > longResult {
		kept := &pagedRun{row, result}
		m.paged.Store(kept)
		time.AfterFunc(pagingTime, func() { m.paged.CompareAndSwap(kept, nil) })
	}
	return result, nil, nil, err
}

// pagedRun is a long answer that has just been asked for. Each of its pages would load it whole again.
type pagedRun struct {
	row    store.Run
	result Result
}

// Collected notes that a caller has been given the run's end, so that asking again asks anew.
func (m *Manager) Collected(ctx context.Context, result Result) error {
	if !result.Final() || result.RunID == "" || ctx.Err() != nil {
		return ctx.Err()
	}
	return m.store.MarkCollected(ctx, result.RunID)
}
