package runs

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

// run is one prompt at work. It is the adapter's Owner.
type run struct {
	Request
	id         string
	manager    *Manager
	recovering bool
	copies     int     // of the prompt, that its conversation had before it
	inherited  *Result // the unconfirmed answer that a dead process had stored
	crowded    bool
	after      []<-chan struct{} // runs that must end first
	cancel     context.CancelFunc
	done       chan struct{}
	cancelled  atomic.Bool // by a caller
	superseded atomic.Bool // a later run waits for this one

	// Only the run's own goroutine uses these.
	page       *page.Page
	submitting bool
	// signingIn says that a wait for the human has failed at a sign-in.
	signingIn bool

	mu           sync.Mutex
	changed      chan struct{} // closed and replaced when a waiter should look again
	progress     adapter.Progress
	conversation string
	request      *gate.Request
	result       *Result
	// unconfirmed is the latest of an answer whose end has no proof. untold says that it has settled, and no caller has had it.
	unconfirmed *Result
	untold      bool
}

func (r *run) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	close(r.changed)
	r.changed = make(chan struct{})
}

func (r *run) snapshot() (Result, *gate.Request, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.result != nil {
		return *r.result, nil, r.changed
	}
	result := NewResult(Running, r.id, r.Site.ID)
	result.Conversation, result.Progress = r.conversation, describe(r.progress)
	if r.request == nil && r.unconfirmed != nil {
		result = *r.unconfirmed
		result.Conversation = r.conversation
	}
	if r.request == nil {
		return result, nil, r.changed
	}
	notice := r.request.Notice()
	if notice.State != intervention.WaitingForHuman && notice.State != intervention.Resuming {
		return result, nil, r.changed
	}
	result.Status, result.Intervention, result.Progress = NeedsHuman, notice, notice.Message
	return result, r.request, r.changed
}

func describe(p adapter.Progress) string {
	switch {
	case p.Phase == "":
		return "starting the browser"
	case p.Chars > 0:
		return fmt.Sprintf("%s: %d characters so far; waiting for %s", p.Phase, p.Chars, p.WaitingFor)
	}
	return fmt.Sprintf("%s: waiting for %s", p.Phase, p.WaitingFor)
}

func (r *run) SafePoint(ctx context.Context) error {
	requests := r.Workspace.Requests
	pause := requests.PauseOver(r.sessionID())
	if pause == nil {
		return nil
	}
	r.update(func() { r.request = pause })
	defer r.update(func() { r.request = nil })
	return requests.SafePoint(ctx, r.sessionID())
}

func (r *run) HandOver(ctx context.Context, c intervention.Challenge, stands func(context.Context) (intervention.Challenge, error)) error {
	pending := r.Workspace.HandOver(ctx, r.Scope, r.page, r.Site, gate.Handoff{Session: r.sessionID(), RunID: r.id, Challenge: c, Check: stands})
	r.update(func() { r.request = pending })
	defer r.update(func() { r.request = nil })
	err := pending.Await(ctx)
	r.signingIn = err != nil && (c.Reason == intervention.Login || c.Reason == intervention.TwoFactor)
	return err
}

func (r *run) Submitting(ctx context.Context, copies int) error {
	for {
		if err := r.SafePoint(ctx); err != nil {
			return err
		}
		ours, err := r.manager.store.ClaimSend(ctx, r.Site.ID, r.Site.MinInterval)
		if err != nil {
			return err
		}
		if ours {
			r.submitting = true
			return r.manager.store.MarkSubmitting(ctx, r.id, copies)
		}
		if err := page.Pause(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

func (r *run) Report(p adapter.Progress) {
	r.mu.Lock()
	justSent := r.progress.Phase == adapter.Sending && p.Phase == adapter.Answering
	r.progress = p
	r.mu.Unlock()
	if justSent {
		// The interval counts from the send itself, which came a moment after its claim.
		_, err := r.manager.store.ClaimSend(context.Background(), r.Site.ID, 0)
		r.logStoreError(err)
	}
	if p.Phase == adapter.Answering {
		r.setConversation(p.Conversation)
	}
}

func (r *run) setConversation(address string) {
	r.mu.Lock()
	known := address == "" || address == r.conversation
	if !known {
		r.conversation = address
	}
	r.mu.Unlock()
	if !known {
		r.logStoreError(r.manager.store.SetConversation(context.Background(), r.id, r.Scope.Redact(address)))
	}
}

// logStoreError is for writes whose failure must not lose an answer that is in hand.
func (r *run) logStoreError(err error) {
	if err != nil {
		slog.Error("run not stored", "run", r.id, "error", err)
	}
}
