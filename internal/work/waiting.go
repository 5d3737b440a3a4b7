package work

import (
	"context"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
)

const (
	defaultTimeout   = 50 * time.Second // under the minute after which clients give up
	maxTimeout       = time.Hour
	progressInterval = 250 * time.Millisecond
	// Clients that extend their deadline on progress need a message during a long silence.
	heartbeat = 5 * time.Second
)

// TimeoutOf reads the argument wait_seconds.
func TimeoutOf(seconds *float64) (time.Duration, error) {
	switch {
	case seconds == nil:
		return defaultTimeout, nil
	case *seconds < 0:
		return 0, fault.New(fault.InvalidArgument, "wait_seconds must not be negative")
	}
	return time.Duration(min(*seconds, maxTimeout.Seconds()) * float64(time.Second)), nil
}

// Waiter is a call that waits for a run.
type Waiter struct {
	Timeout time.Duration
	// Resumes says that the caller already knows of the run's pending human request, so that does not end the
	// wait.
	Resumes bool
	// Progress and Ask are called from the waiting goroutine. Ask may be nil.
	Progress func(message string)
	Ask      guard.Asker
}

// State returns the run as it is now.
func (r *Run) State() State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current()
}

func (r *Run) current() State {
	state := r.state
	for _, request := range r.awaited {
		if request.Life().Err() == nil && !state.Ended {
			state.Request = request
		}
	}
	return state
}

// ended reports whether the run has its last result.
func (r *Run) ended() bool { return r.State().Ended }

// Wait returns the run's state when it ends, newly needs the human or has a result to be read, or
// else at the timeout. The run goes on whatever happens to ctx.
func (r *Run) Wait(ctx context.Context, w Waiter) (State, error) {
	var (
		known, put *human.Request
		reported   string
		reportedAt time.Time
	)
	if w.Resumes {
		known = r.State().Request
	}
	deadline := time.After(w.Timeout)
	for timedOut := w.Timeout <= 0; ; {
		changed := r.changed.Changed()
		state, steps, unread := r.takeUpdates()
		for _, reported = range steps {
			reportedAt = time.Now()
			w.Progress(reported)
		}
		if request := state.Request; request != nil && request.IsApproval() && request != put && !unread {
			if put = request; request.Put(ctx, w.Ask) {
				continue
			}
		}
		if state.Ended || unread || timedOut || state.Request != nil && state.Request != known {
			return state, nil
		}
		if since := time.Since(reportedAt); state.Progress != "" && (since > heartbeat || state.Progress != reported && since >= progressInterval) {
			reported, reportedAt = state.Progress, time.Now()
			w.Progress(reported)
		}
		select {
		case <-ctx.Done():
			return state, ctx.Err()
		case <-changed:
		case <-time.After(progressInterval):
		case <-deadline:
			timedOut = true
		}
	}
}

func (r *Run) takeUpdates() (state State, steps []string, unread bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	steps, unread, r.steps, r.unread = r.steps, r.unread, nil, false
	return r.current(), steps, unread
}

// Cancel stops the run, and returns when it has ended. One that has already ended is left as it is.
func (r *Run) Cancel() {
	r.cancelled.Store(true)
	r.stop()
	<-r.done
}
