package prompt

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

// run is one running prompt, and the adapter's Owner. Only its own goroutine uses it.
type run struct {
	Request
	*work.Run
	manager    *Manager
	recovering bool
	copies     int     // how often the conversation already contained the prompt
	inherited  *Result // the unconfirmed answer that a dead process had stored
	overLimit  bool

	page         *dom.Page
	phase        adapter.Phase
	conversation string
	submitting   bool
	// signingIn says that a wait for the human has failed at a sign-in.
	signingIn bool
}

func describe(p adapter.Progress) string {
	if p.Chars > 0 {
		return fmt.Sprintf("%s: %d characters so far; waiting for %s", p.Phase, p.Chars, p.WaitingFor)
	}
	return fmt.Sprintf("%s: waiting for %s", p.Phase, p.WaitingFor)
}

func (r *run) HandOver(ctx context.Context, c intervention.Challenge, goal dom.Goal) error {
	pending := r.Workspace.HandOver(ctx, r.Scope, r.page, r.Site, goal, human.Handoff{Session: r.SessionID, RunID: r.ID, Seen: c, BeforeSend: r.Prompt != "" && !r.submitting})
	err := r.AwaitHuman(pending, func() error { return pending.Await(ctx) })
	r.signingIn = err != nil && c.SignsIn()
	return err
}

// Submitting waits out the site's minimum interval between prompts, and then records that the prompt may be sent.
func (r *run) Submitting(ctx context.Context, copies int) error {
	err := wait.Until(ctx, 50*time.Millisecond, func() (bool, error) {
		if err := r.WaitOutPause(ctx); err != nil {
			return false, err
		}
		return r.manager.store.ClaimSend(ctx, r.Site.ID, r.Site.MinInterval)
	})
	if err == nil {
		err = r.Scope.FlushLog()
	}
	if err == nil {
		err = r.manager.store.MarkSubmitting(ctx, r.ID, copies)
	}
	if fault.Is(err, fault.Storage) {
		return notSent(err)
	}
	r.submitting, r.copies = err == nil, copies
	return err
}

func (r *run) Report(p adapter.Progress) {
	justSent := r.phase == adapter.Sending && p.Phase == adapter.Answering
	r.phase = p.Phase
	r.SetProgress(describe(p))
	if justSent {
		// The interval counts from the send itself, which came a moment after its claim.
		_, err := r.manager.store.ClaimSend(context.Background(), r.Site.ID, 0)
		if logStoreError(r.ID, err); r.Session == nil {
			r.page.PrepareToClose()
		}
	}
	if p.Phase == adapter.Answering {
		r.setConversation(p.Conversation)
	}
}

func (r *run) setConversation(address string) {
	if address != "" && address != r.conversation && !r.Settings.Temporary {
		r.conversation = address
		logStoreError(r.ID, r.manager.store.SetConversation(context.Background(), r.ID, r.Scope.Redact(address)))
	}
}

// logStoreError is for writes whose failure must not lose an answer that has been received.
func logStoreError(id string, err error) {
	if err != nil {
		slog.Error("run not stored", "run", id, "error", err)
	}
}

// Unconfirmed publishes an answer with no proof of its end as the run's interim result. A settled one is stored
// too, so that it outlives a crash.
func (r *run) Unconfirmed(answer *adapter.Answer, settled bool) {
	var latest any
	if answer != nil {
		result, raw, err := r.resultOf(*answer)
		if err != nil {
			return // the run's end reports it
		}
		result.Watching = true
		latest = result
		if settled && !r.isTransient() {
			_, err := r.store(store.Running, result, raw)
			logStoreError(r.ID, err)
		}
	}
	r.Publish(latest, settled)
}

// lastUnconfirmed returns the unconfirmed answer as the result of a run whose watch has ended.
func (r *run) lastUnconfirmed() (Result, bool) {
	result, ok := r.State().Result.(Result)
	if !ok && r.inherited != nil {
		result, ok = *r.inherited, true
	}
	result.Watching, result.Conversation, result.Notes = false, r.conversation, slices.Clone(result.Notes)
	return result, ok
}

// wasRead reports whether a caller has had this very text as an unconfirmed answer.
func (r *run) wasRead(result Result) bool {
	last, ok := r.State().Result.(Result)
	return ok && result.Status == work.Unconfirmed && !r.Unread() && last.Text == result.Text
}
