package human

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/intervention"
)

// NewApproval makes a question wait for the human, who may answer it in their client or in the console. The caller
// must AwaitAnswer.
func (rs *Requests) NewApproval(q guard.Question, session, runID string) *Request {
	r := &Request{Handoff: Handoff{Session: session, RunID: runID, Seen: intervention.Challenge{Reason: intervention.Approval}}, Question: &q}
	rs.add(r, func(intervention.Transition) {}) // the guard logs the question and its answer
	return r
}

// SleepBesideApprovals returns when ctx ends, or after a time in which the waits for an approval do not count.
func (rs *Requests) SleepBesideApprovals(ctx context.Context, left time.Duration) {
	for {
		began := time.Now()
		running, stop := context.WithTimeout(ctx, left)
		asked := rs.AwaitApproval(running, "")
		if stop(); asked == nil || ctx.Err() != nil {
			return
		}
		left -= time.Since(began)
		_ = asked.Wait(ctx)
	}
}

// IsApproval reports whether the request is a question.
func (r *Request) IsApproval() bool { return r.Question != nil }

// Put asks an approval's question through a client, until that or the console has an answer. It reports false if the
// question is still open, as when the client cannot ask.
func (r *Request) Put(ctx context.Context, ask guard.Asker) (answered bool) {
	if ask != nil && r.asking.CompareAndSwap(false, true) {
		defer r.asking.Store(false)
		ctx, stop := wait.Either(ctx, r.life)
		defer stop()
		if answer, err := ask(ctx, *r.Question); err == nil {
			r.Answer(answer)
		}
	}
	return r.ended()
}

// IsBeingAsked reports whether a client is showing the question to the human.
func (r *Request) IsBeingAsked() bool { return r.asking.Load() }

// Answer reports false if the request is no approval, or has ended. Only the human's own answer may be passed to it.
func (r *Request) Answer(answer guard.Answer) bool {
	r.checking.Lock()
	defer r.checking.Unlock()
	if !r.IsApproval() || r.ended() {
		return false
	}
	r.answer = answer
	r.release()
	return r.State() == intervention.Running
}

// AwaitAnswer returns what the human said, or why they said nothing. The request has then ended.
func (r *Request) AwaitAnswer(ctx context.Context) (guard.Answer, error) {
	defer r.Cancel()
	select {
	case <-r.life.Done():
	case <-ctx.Done():
		return guard.Declined, ctx.Err()
	}
	switch r.State() {
	case intervention.Running:
		r.checking.Lock()
		defer r.checking.Unlock()
		return r.answer, nil
	case intervention.TimedOut:
		return guard.Declined, fmt.Errorf("nobody answered within %s", r.requests.timeout)
	}
	return guard.Declined, errors.New("the question was withdrawn")
}

// expireApproval is the timer of a request that nothing polls.
func (r *Request) expireApproval() {
	timer := time.AfterFunc(time.Until(r.Deadline), func() { r.fire(intervention.Expire) })
	context.AfterFunc(r.life, func() { timer.Stop() })
}

// AskAtTerminal is the guard.Asker of a command.
func AskAtTerminal(ctx context.Context, q guard.Question) (guard.Answer, error) {
	choices := "Allow? [y/N] "
	if q.Place != "" {
		choices = fmt.Sprintf("y allows it once. a allows it at %s until this client disconnects.\nAllow? [y/a/N] ", terminal.Line(q.Place))
	}
	switch line, err := terminal.Prompt(ctx, q.String()+"\n\n"+choices); {
	case err != nil && !errors.Is(err, io.EOF):
		return guard.Declined, err
	case line == "y" || line == "yes":
		return guard.Once, nil
	case q.Place != "" && (line == "a" || line == "always"):
		return guard.ForPlace, nil
	}
	return guard.Declined, nil
}
