package prompt

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/artifact"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/jsontext"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

// addressTimeout is how long a finished run's tab is kept for the conversation's permanent address to appear.
const addressTimeout = 20 * time.Second

func (r *run) execute(ctx context.Context) {
	r.SetProgress("starting the browser")
	answer, release, err := r.perform(ctx)
	if err != nil && r.crashedBeforeSend(ctx, err) {
		release()
		answer, release, err = r.perform(ctx)
	}
	if err != nil && r.lostTabAfterSend(ctx, err) {
		release()
		answer, release, err = r.recoverFromCrash(ctx, err)
	}
	movedFrom := ""
	if err == nil { // after a failure the site may have moved to any page
		movedFrom = answer.SentFrom
	}
	if r.page != nil && r.submitting {
		r.setConversation(adapter.ConversationURL(r.Site, r.page, movedFrom))
	}
	if answer.Conventions != nil {
		logStoreError(r.ID, r.manager.conventions.save(r.Site, *answer.Conventions))
	}
	if r.Session != nil && r.page != nil {
		r.leaveSession(err)
	}
	if r.Session != nil && r.Session.Life().Err() != nil && err != nil {
		err = fault.New(fault.Cancelled, "its session was closed")
	}
	result, raw := r.conclude(answer, err)
	needsAddress := r.submitting && result.Status == work.Complete && result.Conversation == "" && r.Site.Conversation != "" && r.Site.Capabilities.Conversations && !r.Settings.Temporary
	if r.Session != nil {
		release() // before the end is published, so that the caller's next call finds the session free
	}
	r.publish(result, raw)
	if needsAddress {
		r.awaitAddress(ctx, movedFrom)
	}
	if r.Session == nil {
		release()
	}
}

func (r *run) perform(ctx context.Context) (answer adapter.Answer, release func(), err error) {
	release = func() {}
	defer r.Scope.Recover("the run, whose prompt may have been sent,", &err)
	if err := r.awaitStart(ctx); err != nil {
		return answer, release, err
	}
	job := adapter.Job{Site: r.Site, Scope: r.Scope, Owner: r, Conversation: r.Conversation, Prompt: r.Prompt, Files: r.Files, Model: r.Model, Copies: r.copies}
	job.Settings, job.Save = r.Settings, r.save
	job.Conventions = r.manager.conventions.load(r.Site)
	var releasePage func()
	if r.Session != nil {
		r.page, releasePage, err = r.Session.Take(ctx, r.ID)
	} else if r.page, err = r.Workspace.OpenPage(ctx); err == nil {
		releasePage = r.page.Close
	}
	if err != nil {
		return answer, release, err
	}
	release, job.Page = releasePage, r.page
	if r.Session != nil {
		if job.Conversation, job.InPlace, err = r.continuation(); err != nil {
			return answer, release, err
		}
	}
	if err := r.page.SetScope(ctx, r.Scope, r.Site.ID, r.Site.Stealth); err != nil {
		return answer, release, err
	}
	r.page.Refusals.Reset(true)
	do := map[Reading]func(context.Context, adapter.Job) (adapter.Answer, error){LastAnswer: adapter.ReadLast, AllTurns: adapter.ReadAll, Account: adapter.ReadAccount}[r.Reading]
	if r.Prompt != "" && !r.recovering {
		do = adapter.Ask
	}
	answer, err = do(ctx, job)
	if r.recovering {
		answer.Notes = append(answer.Notes, "The server or its browser stopped during this run. Nothing was sent again: this is what the site had kept of the answer.")
	}
	return answer, release, err
}

// crashedBeforeSend reports whether the run may begin again, as it has sent nothing. A tab that the human closed is no crash.
func (r *run) crashedBeforeSend(ctx context.Context, err error) bool {
	switch {
	case r.submitting || ctx.Err() != nil:
		return false
	case r.page == nil: // the browser of a host that died may still have been starting
		return fault.Is(err, fault.BrowserCrashed) || r.Repeated && fault.Is(err, fault.NoBrowser)
	}
	return r.page.Err() != nil && !errors.Is(r.page.Err(), tab.ErrClosed)
}

// lostTabAfterSend also goes by the error, as a command can learn of a crash before the tab does.
func (r *run) lostTabAfterSend(ctx context.Context, err error) bool {
	return r.submitting && r.page != nil && (r.page.Err() != nil || fault.Is(err, fault.BrowserCrashed)) && ctx.Err() == nil && (r.Session == nil || r.Session.Life().Err() == nil)
}

// recoverFromCrash reads the conversation in a new tab, once. No failure may suggest asking again, which would send twice.
func (r *run) recoverFromCrash(ctx context.Context, cause error) (answer adapter.Answer, release func(), err error) {
	if r.setConversation(adapter.ConversationURL(r.Site, r.page, "")); r.conversation == "" {
		return answer, func() {}, fault.From(cause).Try("look for it in the site's history before asking again")
	}
	r.SetProgress("reading the conversation in a new tab")
	r.recovering, r.Conversation = true, r.conversation
	if answer, release, err = r.perform(ctx); err != nil && !fault.Is(err, fault.Cancelled) {
		failure := fault.From(err).Try("do not send it again: webpuppet_result with the conversation_url reads what the site has kept")
		failure.Text = "the tab was lost after Send, and on reading the conversation again, " + failure.Text
		err = failure
	}
	return answer, release, err
}

func (r *run) awaitStart(ctx context.Context) error {
	switch {
	case r.overLimit:
		return fault.New(fault.TooLarge, "%d prompts are already running, which is the limit; nothing was sent", r.Workspace.Pool().MaxPrompts).Try("wait for one to end")
	case r.recovering && !r.submitting:
		return fault.New(fault.Interrupted, "the server stopped before this prompt was sent").Try("ask again")
	case r.recovering && r.Conversation == "":
		return fault.New(fault.Interrupted, "the server stopped before the conversation had an address: the prompt may have been sent, and was not sent again").
			Try("look for it in the site's history before asking again")
	}
	if r.Queued() {
		r.Report(adapter.Progress{Phase: adapter.Opening, WaitingFor: "an earlier prompt in this conversation"})
	}
	if err := r.AwaitTurn(ctx); err != nil {
		return err
	}
	return r.WaitOutPause(ctx)
}

// continuation says which conversation a prompt in a session goes to.
func (r *run) continuation() (address string, inPlace bool, err error) {
	last, shown := r.Session.Conversation(), r.page.Document().URL
	switch ours := last.Provider == r.Site.ID; {
	case ours && last.Showing && (r.Conversation == "" || r.Conversation == shown):
		return "", true, nil
	case r.Conversation != "" || !ours:
		return r.Conversation, false, nil
	case last.URL == "" && r.Site.Kind != providers.Search:
		r.Session.SetConversation(session.Conversation{})
		return "", false, fault.New(fault.NotFound, "the session's tab was closed, and its conversation had no address to return to; nothing was sent").
			Try("ask again to start a new conversation, with whatever context it needs")
	}
	return last.URL, false, nil
}

func (r *run) leaveSession(err error) {
	switch {
	case r.submitting || err == nil:
		r.Session.SetConversation(session.Conversation{Provider: r.Site.ID, URL: r.conversation, Showing: true, Temporary: r.Settings.Temporary})
	case r.Conversation != "" || r.Session.Conversation().Provider != r.Site.ID:
		r.Session.SetConversation(session.Conversation{})
	}
}

// resultOf screens an answer. It is complete only if its end was proved.
func (r *run) resultOf(answer adapter.Answer) (result Result, raw string, err error) {
	result = NewResult(work.Unconfirmed, r.ID, r.Site.ID)
	result.Conversation = r.conversation
	if r.submitting {
		for _, file := range guard.Sources(slices.Concat(r.Files, r.Inline)) {
			result.FilesSent = append(result.FilesSent, file.Record())
		}
		result.FileCount = len(result.FilesSent)
	}
	result.Transient = r.isTransient()
	if answer.Whole {
		result.Status = work.Complete
	} else {
		result.Progress = "waiting for " + answer.WaitingFor
	}
	raw, err = result.fill(r.Screen, answer)
	result.Notes = slices.Concat(r.Notes, result.Notes)
	if err == nil && result.Text == "" && len(result.Artifacts) == 0 && r.Reading == LastAnswer {
		err = fault.New(fault.ProviderError, "%s finished its turn with no visible text in it", r.Site.Name)
	}
	return result, raw, err
}

func (r *run) conclude(answer adapter.Answer, err error) (Result, string) {
	result, raw, screenErr := r.resultOf(answer)
	var blocked guard.Blocked
	if r.page != nil {
		blocked, result.BlockedHosts = r.page.Blocked(), r.page.Refusals.Take()
	}
	// Only a provider error or a cancellation turns an unconfirmed answer into a failure.
	lostWatch := err != nil && !fault.Is(err, fault.ProviderError) && !r.Cancelled()
	if last, ok := r.lastUnconfirmed(); ok && lostWatch {
		return last, cmp.Or(raw, last.Text)
	}
	if err = cmp.Or(err, screenErr); err != nil {
		blocked.SigningIn = blocked.SigningIn || r.signingIn
		if answer.ClosedFrame != "" {
			blocked.Frames = []string{answer.ClosedFrame}
		}
		result.Progress = ""
		result.fail(r.Scope.RedactFailure(err), blocked)
	}
	return result, raw
}

// publish stores the end of the run before any caller sees it. A run that was cut short by the server's stopping
// has not ended: it is left for the next process to recover.
func (r *run) publish(result Result, raw string) {
	m := r.manager
	if !m.work.Closed() || result.Status == work.Complete || result.Status == work.Unconfirmed {
		unchanged, err := r.store(string(result.Status), result, raw)
		if err == nil && r.wasRead(result) {
			m.Collect(context.Background(), result)
		}
		logStoreError(r.ID, err)
		switch {
		case err != nil:
			result.Notes = append(result.Notes, "This result could not be stored, so it is kept only while this server runs: "+err.Error())
		case !unchanged:
			time.AfterFunc(joinWindow, func() { m.work.Forget(r.Run) })
		default:
			defer m.work.Forget(r.Run)
		}
	}
	outcome := guard.Outcome{Result: string(result.Status), Provider: r.Site.ID, Answer: result.Text, Detail: map[string]string{"run": r.ID}}
	if result.Error != nil {
		outcome.Result = string(result.Error.Code)
	}
	outcome.AddFindings(result.Screening.Findings)
	outcome.AddBlocked(result.BlockedHosts)
	r.Scope.LogEvent("run_ended", outcome)
	r.End(result)
}

// store writes the result with secrets redacted, and reports whether the stored copy is unchanged.
func (r *run) store(status string, result Result, raw string) (unchanged bool, err error) {
	unchanged = true
	redact := func(text string) string {
		redacted := r.Scope.Redact(text)
		unchanged = unchanged && redacted == text
		return redacted
	}
	encoded, err := jsontext.Marshal(result, redact)
	if err == nil && !unchanged {
		result.Notes = append(slices.Clone(result.Notes), "This is the stored copy, from which keys and tokens were removed.")
		encoded, err = jsontext.Marshal(result, redact)
	}
	if err != nil {
		return false, err
	}
	return unchanged, r.manager.store.Finish(context.Background(), r.ID, status, string(encoded), r.Scope.Redact(raw))
}

// save stores a picture or a file of the answer in the run's own folder.
func (r *run) save(ctx context.Context, title string, isPicture bool, data []byte) (artifact.File, error) {
	name, mediaType, err := artifact.Check(r.Scope.Redact(title), isPicture, data)
	if err != nil {
		return artifact.File{}, err
	}
	name = artifact.Numbered(name, func(name string) bool {
		_, err := os.Lstat(filepath.Join(r.Folders.Artifacts, r.ID, name))
		return err == nil
	})
	to, err := r.Folders.Writable(ctx, r.Scope, filepath.Join(r.ID, name), false)
	if err == nil {
		err = to.Write(data)
	}
	if err != nil {
		return artifact.File{}, err
	}
	return artifact.File{Path: to.Path(), Type: mediaType, Size: len(data)}, nil
}

func (r *run) awaitAddress(ctx context.Context, movedFrom string) {
	document := r.page.Document().Generation
	wait.Briefly(ctx, addressTimeout, 100*time.Millisecond, func() bool {
		if r.page.Err() != nil || r.page.Document().Generation != document {
			return true
		}
		r.setConversation(adapter.ConversationURL(r.Site, r.page, movedFrom))
		return r.conversation != ""
	})
}
