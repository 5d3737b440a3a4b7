package work

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// maxSteps bounds the steps that are queued until a call waits for the run.
const maxSteps = 1000

// Run is one prompt, flow, script or task. The methods in this file are for the work that it does.
type Run struct {
	ID, SessionID string
	Kind          Kind

	workspace  *session.Workspace
	requests   *human.Requests
	uses       []string
	earlier    []<-chan struct{}
	life       context.Context
	stop       context.CancelFunc
	done       chan struct{}
	changed    wait.Signal
	cancelled  atomic.Bool
	superseded atomic.Bool

	mu      sync.Mutex
	state   State
	awaited []*human.Request
	steps   []string // those not yet reported to a call
	// unread says that the next waiting call should return with the interim result.
	unread bool
}

// State is a run at one moment.
type State struct {
	// Result is what the run last published, in its kind's own type, or nil.
	Result   any
	Ended    bool
	Progress string
	// Request is what the run is waiting for the human to do, or nil.
	Request *human.Request
}

func (r *Run) update(change func()) {
	r.mu.Lock()
	change()
	r.mu.Unlock()
	r.changed.Notify()
}

// SetProgress replaces the run's progress. A waiting call samples it.
func (r *Run) SetProgress(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state.Progress = message
}

// Step is SetProgress for a message that a waiting call must not miss.
func (r *Run) Step(message string) {
	r.update(func() { r.steps, r.state.Progress = append(r.steps[max(0, len(r.steps)-maxSteps):], message), message })
}

// Publish sets the result so far. With notify, the next call that waits returns with it.
func (r *Run) Publish(result any, notify bool) {
	r.update(func() { r.state.Result, r.unread = result, notify })
}

// Republish makes the next waiting call return with the result so far, if there is one.
func (r *Run) Republish() { r.update(func() { r.unread = r.state.Result != nil }) }

// Unread reports whether a result was published with notify, and no call has returned with it.
func (r *Run) Unread() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.unread
}

// End sets the last result, and lets the runs behind this one begin.
func (r *Run) End(result any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state = State{Result: result, Ended: true}
	close(r.done)
	r.changed.Notify()
}

// Done is closed when the run has ended.
func (r *Run) Done() <-chan struct{} { return r.done }

// IsOf reports whether the run is the client's own, or one whose client has left it to this one.
func (r *Run) IsOf(w *session.Workspace) bool { return w.Inherits(r.workspace.Owner()) }

// Cancelled reports whether a caller stopped the run, and not its session's or the process's end.
func (r *Run) Cancelled() bool { return r.cancelled.Load() }

// Superseded reports whether a later run is waiting for this one to end.
func (r *Run) Superseded() bool { return r.superseded.Load() }

// Queued reports whether the run started behind another.
func (r *Run) Queued() bool { return len(r.earlier) > 0 }

// AwaitTurn returns when the earlier runs that share one of its Spec.Uses have ended.
func (r *Run) AwaitTurn(ctx context.Context) error {
	for _, earlier := range r.earlier {
		select {
		case <-earlier:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// AwaitHuman shows the run as waiting for the human, until await returns. The human's own steps in a hand-off may
// need an approval, so there can be several waits at once.
func (r *Run) AwaitHuman(request *human.Request, await func() error) error {
	r.update(func() { r.awaited = append(r.awaited, request) })
	defer r.update(func() {
		r.awaited = slices.DeleteFunc(r.awaited, func(other *human.Request) bool { return other == request })
	})
	return await()
}

// WaitOutPause blocks while the run's session is paused. It fails if the pause is cancelled.
func (r *Run) WaitOutPause(ctx context.Context) error {
	for pause := r.requests.PauseOver(r.SessionID); pause != nil; pause = r.requests.PauseOver(r.SessionID) {
		if err := r.AwaitHuman(pause, func() error { return pause.Wait(ctx) }); err != nil {
			return err
		}
	}
	return nil
}

// Ask is the guard.Asker of the run's work. A call that waits for the run puts the question, if its client can.
func (r *Run) Ask(ctx context.Context, q guard.Question) (answer guard.Answer, err error) {
	ctx, stop := wait.Either(ctx, r.life)
	defer stop()
	request := r.requests.NewApproval(q, r.SessionID, r.ID)
	err = r.AwaitHuman(request, func() (err error) {
		answer, err = request.AwaitAnswer(ctx)
		return err
	})
	return answer, err
}

// Status is a run's state as callers see it.
type Status string

// The statuses.
const (
	Complete Status = "complete"
	// Unconfirmed says that the text has stopped changing, with no proof that it is all.
	Unconfirmed Status = "unconfirmed"
	Running     Status = "running"
	NeedsHuman  Status = "needs_human"
	Cancelled   Status = "cancelled"
	Failed      Status = "failed"
)

// Ended reports whether the status is an outcome. An unconfirmed one may yet change, while its run is watching.
func (s Status) Ended() bool { return s != Running && s != NeedsHuman }
