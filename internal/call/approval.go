package call

import (
	"context"
	"strings"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
)

// Pending is a client's call that goes on by itself, as it waits for an approval that its client cannot ask for.
type Pending struct {
	// RunID is the id under which the client can wait for it.
	RunID string
	// Requests gives each approval that it waits for.
	Requests chan *human.Request
	// Done is closed when it has ended.
	Done   chan struct{}
	Cancel context.CancelCauseFunc

	result *Result
	err    error
}

// Result may be called once Done is closed.
func (p *Pending) Result() (*Result, error) { return p.result, p.err }

func newPending(callID string) *Pending {
	return &Pending{RunID: "j" + strings.TrimPrefix(callID, "c"), Requests: make(chan *human.Request), Done: make(chan struct{})}
}

// asker returns the guard.Asker of a client's own call.
func (c *Call) asker(session string) guard.Asker {
	return func(ctx context.Context, q guard.Question) (guard.Answer, error) {
		request := c.Workspace.Requests.NewApproval(q, session, c.pending.RunID)
		if !request.Put(ctx, c.Client.Ask) {
			select {
			case c.pending.Requests <- request:
			case <-c.pending.Done: // a hand-off that the call began has led to this
			case <-request.Life().Done():
			case <-ctx.Done():
			}
		}
		return request.AwaitAnswer(ctx)
	}
}

// runOrDetach returns run's result, or that of Registry.Detach as soon as run waits for such an approval.
func (r *Registry) runOrDetach(ctx context.Context, c *Call, run func(context.Context) (*Result, error)) (*Result, error) {
	p := c.pending
	own, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	p.Cancel = cancel
	unbind := context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
	if ctx.Err() != nil {
		cancel(context.Cause(ctx))
	}
	go func() {
		defer close(p.Done)
		defer cancel(nil)
		defer c.Recover(c.Tool, &p.err)
		p.result, p.err = run(own)
	}()
	for {
		select {
		case <-p.Done:
			unbind()
			return p.Result()
		case request := <-p.Requests:
			if r.Detach != nil && unbind() {
				c.detached.Store(true)
				return r.Detach(ctx, c, p, request)
			}
		}
	}
}

// AskThrough makes the calls that c makes put their questions to the run that they are part of.
func (c *Call) AskThrough(ask guard.Asker) { c.ask, c.Client.Ask = ask, nil }
