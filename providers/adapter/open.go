package adapter

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	pollInterval = 40 * time.Millisecond
	// A page that has loaded and stopped changing is given stableTimeout to show a part, and any other partTimeout.
	stableTimeout = 5 * time.Second
	partTimeout   = 25 * time.Second
	// The manifest's composer may render later than some other box, so the search by structure waits this long.
	structureDelay = time.Second
	historyQuiet   = 250 * time.Millisecond
	historyTimeout = 4 * time.Second
	busyTimeout    = 30 * time.Second
)

func (e *engine) goTo(ctx context.Context, address string) error {
	e.report(Opening, "the page to load")
	admission, err := e.Scope.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: address, Provider: e.Site.ID})
	if err != nil {
		return err
	}
	e.opened, err = address, e.Page.Navigate(ctx, admission)
	e.viewPage()
	if errors.Is(err, tab.ErrDownload) {
		return fault.New(fault.ProviderError, "the address of %s leads to a download and not to a page", e.Site.Name)
	}
	return err
}

// clearChallenge hands the page to the human if it shows a challenge, and reports whether it did.
func (e *engine) clearChallenge(ctx context.Context) (bool, error) {
	challenge, err := e.Page.PersistentChallenge(ctx, e.Site)
	if err != nil || !challenge.Found() {
		return false, err
	}
	return true, e.Owner.HandOver(ctx, challenge, e.goal())
}

// goal is what a hand-off must end on: the job's page, and for a prompt a composer.
func (e *engine) goal() dom.Goal {
	goal := dom.Goal{Address: cmp.Or(e.opened, e.startedAt)}
	if !e.needsComposer {
		return goal
	}
	probe := newEngine(e.Job) // the human's Done checks from another goroutine
	goal.HasComposer = func(ctx context.Context, sure bool) (bool, error) {
		probe.viewPage()
		probe.searched = time.Time{}
		err := probe.findComposer(ctx)
		return probe.composer.Handle != 0 && (probe.composer.Sure || !sure), err
	}
	return goal
}

// openAndWait opens the address, unless it is empty, and waits until ready is true on a page with no challenge. It reports
// false if that never happened.
func (e *engine) openAndWait(ctx context.Context, address string, ready func(waited time.Duration) (bool, error)) (reached bool, err error) {
	if address != "" {
		if err := e.goTo(ctx, address); err != nil {
			return false, err
		}
	}
	started, stable := time.Now(), stability{}
	err = wait.Until(ctx, pollInterval, func() (bool, error) {
		handed, err := e.clearChallenge(ctx)
		// A sign-in often ends on the site's front page, which is another conversation or none.
		if wanted := cmp.Or(address, e.opened, e.startedAt); err == nil && handed && e.Page.Document().URL != wanted && e.Page.Document().Requested.URL != wanted {
			err = e.goTo(ctx, wanted)
		}
		if err != nil || handed {
			started, stable = time.Now(), stability{}
			return false, err
		}
		if reached, err = ready(time.Since(started)); reached || err != nil {
			return true, err
		}
		if err := e.pageFailure(); err != nil {
			return false, err
		}
		idle, err := e.observeIdle(ctx, &stable)
		return idle.quiet > stableTimeout || time.Since(started) > partTimeout, err
	})
	return reached, err
}

// pageFailure returns the load error or HTTP error that explains why a page lacks a part.
func (e *engine) pageFailure() error {
	if err := e.Page.LoadError(); err != nil {
		return err
	}
	switch status := e.Page.Document().Status; {
	case e.Conversation != "" && (status == http.StatusNotFound || status == http.StatusGone):
		return e.noConversation()
	case status >= http.StatusBadRequest:
		return fault.New(fault.ProviderError, "%s answered HTTP %d %s in place of its page", e.Site.Name, status, http.StatusText(status))
	}
	return nil
}

func (e *engine) noConversation() error {
	return fault.New(fault.NotFound, "%s has no such conversation for this account; nothing was sent", e.Site.Name).
		Try("check conversation_url, or leave it out to start a new one")
}

// openComposer leaves the page with its history loaded and its composer ready.
func (e *engine) openComposer(ctx context.Context) error {
	address := e.Conversation
	if address == "" && !e.InPlace {
		address, e.beganChat = e.startAddress(), true
	}
	for settled := e.InPlace; ; settled, address = true, "" {
		ok, err := e.openAndWait(ctx, address, func(waited time.Duration) (bool, error) {
			return e.composerOrDialog(ctx, settled || waited > structureDelay)
		})
		cleared := false
		if err == nil && (settled || !e.composer.Ready) {
			cleared, err = e.clearDialog(ctx)
		}
		switch {
		case err != nil:
			return err
		case cleared && settled:
			continue
		case cleared:
		case !ok && e.composer.Handle != 0:
			return fault.New(fault.NotActionable, "the prompt box of %s stays disabled; nothing was sent", e.Site.Name)
		case !ok:
			return e.providerChanged("composer", "no prompt box was found").Quoting("The tab is at " + e.Page.Document().URL)
		case settled:
			e.recordDrift("composer", e.Site.Selectors.Composer, e.composer.Selector)
			return e.awaitIdle(ctx)
		}
		// Settling may replace the composer or bring up a challenge, so both are checked again.
		if err := e.settle(ctx); err != nil {
			return err
		}
	}
}

// startAddress is where the job's new chat begins.
func (e *engine) startAddress() string {
	if e.Settings.Temporary {
		return e.Site.TemporaryURL()
	}
	return cmp.Or(e.Settings.Project, e.Site.URL)
}

// composerOrDialog reports whether there is a composer to use, or a dialog that blocks it. Unless late is set, it waits
// for one that the manifest names.
func (e *engine) composerOrDialog(ctx context.Context, late bool) (bool, error) {
	if err := e.findComposer(ctx); err != nil {
		return false, err
	}
	if e.composer.Ready {
		return e.composer.Selector != "" || len(e.Site.Selectors.Composer) == 0 && (e.composer.Sure || !e.hasFrames) || late, nil
	}
	d, err := e.blockingDialog(ctx)
	return d != nil && late, err
}

// settle waits for a conversation's history, so that none of it can be taken for the answer.
func (e *engine) settle(ctx context.Context) error {
	if e.Conversation == "" {
		e.Page.AwaitData(ctx, time.Second)
		return nil
	}
	e.report(Opening, "the conversation's history to load")
	var stable stability
	started := time.Now()
	return wait.Until(ctx, pollInterval, func() (bool, error) {
		idle, err := e.observeIdle(ctx, &stable)
		if err != nil {
			return true, err
		}
		if !idle.HasHistory && e.composer.Handle == 0 { // the chat may be in a frame
			if err := e.findComposer(ctx); err != nil {
				return true, err
			}
		}
		if e.hasLeftConversation() {
			return false, e.returnToConversation(ctx)
		}
		late := idle.quiet > historyTimeout || time.Since(started) > partTimeout
		if late && !idle.HasHistory && !e.Site.NeedsConversation {
			e.note("The page showed no earlier turns at that address, so the site may have treated this as a new conversation. " +
				"A session keeps the tab, and with it a conversation that has no address of its own.")
		}
		return late || idle.HasHistory && (idle.quiet > historyQuiet || idle.Generating), nil
	})
}

// returnToConversation handles a page that has left the conversation by itself, for a sign-in or because there is no
// such conversation.
func (e *engine) returnToConversation(ctx context.Context) error {
	handed, err := e.clearChallenge(ctx)
	switch {
	case err != nil:
		return err
	case !handed:
		return e.noConversation()
	}
	return e.goTo(ctx, e.Conversation)
}

// awaitIdle waits out an earlier answer: while it runs, the send control is a stop control.
func (e *engine) awaitIdle(ctx context.Context) error {
	ended, err := wait.For(ctx, busyTimeout, 4*pollInterval, func() (bool, error) {
		idle, err := e.observeIdle(ctx, &stability{})
		if idle.Generating {
			e.report(Opening, "an earlier answer to end")
		}
		return !idle.Generating, err
	})
	if err != nil || ended {
		return err
	}
	return fault.New(fault.Busy, "%s is still writing an earlier answer in this conversation; nothing was sent", e.Site.Name).
		Try("wait for it with webpuppet_result and the conversation_url")
}

// idlePage is a page into which no prompt has gone yet.
type idlePage struct {
	Digest     string
	HasHistory bool
	Generating bool
	quiet      time.Duration
}

func (e *engine) observeIdle(ctx context.Context, stable *stability) (idle idlePage, err error) {
	err = e.query(ctx, "observeIdlePage", &idle)
	if d := e.Page.Document(); !d.Loaded || d.Fetching > 0 {
		*stable = stability{}
	}
	idle.quiet = stable.observe(idle.Digest)
	return idle, err
}

// stability measures how long a digest has stayed the same.
type stability struct {
	digest string
	since  time.Time
}

func (s *stability) observe(digest string) time.Duration {
	if digest != s.digest || s.since.IsZero() {
		*s = stability{digest: digest, since: time.Now()}
	}
	return time.Since(s.since)
}
