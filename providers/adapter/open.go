package adapter

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	pollInterval = 40 * time.Millisecond
	// A page that has loaded and gone still is given stillPatience to show a part, and any other partPatience.
	stillTimeout = 5 * time.Second
	partTimeout  = 25 * time.Second
	// A manifest's own composer may be drawn later than some other box, so structure waits this long.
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
	err = e.Page.Navigate(ctx, admission)
	e.viewPage()
	if errors.Is(err, tab.ErrDownload) {
		return fault.New(fault.ProviderError, "the address of %s leads to a download and not to a page", e.Site.Name)
	}
	return err
}

// clearWall hands the page to the human if something stands in the way, and reports whether it did.
func (e *engine) clearWall(ctx context.Context) (bool, error) {
	wall, err := e.Page.PersistentChallenge(ctx, e.Site)
	if err != nil || !wall.Found() {
		return false, err
	}
	return true, e.Owner.HandOver(ctx, wall, nil)
}

// arrive opens the address, unless it is empty, and waits until ready holds on a page with no wall.
// It reports false if that never came true.
func (e *engine) arrive(ctx context.Context, address string, ready func(waited time.Duration) (bool, error)) (arrived bool, err error) {
	if address != "" {
		if err := e.goTo(ctx, address); err != nil {
			return false, err
		}
	}
	started, still := time.Now(), stillness{}
	err = wait.Until(ctx, pollInterval, func() (bool, error) {
		handed, err := e.clearWall(ctx)
		// A sign-in often ends on the site's front page, which is another conversation or none.
		if err == nil && handed && address != "" && e.Page.Document().URL != address {
			err = e.goTo(ctx, address)
		}
		if err != nil || handed {
			started, still = time.Now(), stillness{}
			return false, err
		}
		if arrived, err = ready(time.Since(started)); arrived || err != nil {
			return true, err
		}
		if err := e.pageFailure(); err != nil {
			return false, err
		}
		idle, err := e.lookIdle(ctx, &still)
		return idle.quiet > stillTimeout || time.Since(started) > partTimeout, err
	})
	return arrived, err
}

// pageFailure explains a page that lacks what is wanted by how it was served.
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
		address = e.Site.URL
	}
	for settled := e.InPlace; ; settled, address = true, "" {
		ok, err := e.arrive(ctx, address, func(waited time.Duration) (bool, error) {
			return e.composerAwaited(ctx, settled || waited > structureDelay)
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
			return e.changed("composer", "no prompt box was found").Quoting("The tab is at " + e.Page.Document().URL)
		case settled:
			e.drifted("composer", e.Site.Selectors.Composer, e.composer.Selector)
			return e.awaitIdle(ctx)
		}
		// Settling may redraw the composer or raise a wall, so both are looked for again.
		if err := e.settle(ctx); err != nil {
			return err
		}
	}
}

// composerAwaited reports whether there is a composer to use, or a dialog that keeps it from being
// used. Until late, only one that the manifest names will do.
func (e *engine) composerAwaited(ctx context.Context, late bool) (bool, error) {
	if err := e.findComposer(ctx); err != nil {
		return false, err
	}
	if e.composer.Ready {
		return e.composer.Selector != "" || len(e.Site.Selectors.Composer) == 0 && (e.composer.Sure || !e.framed) || late, nil
	}
	d, err := e.dialogInTheWay(ctx)
	return d != nil && late, err
}

// settle waits for a conversation's history, so that none of it can be taken for the answer.
func (e *engine) settle(ctx context.Context) error {
	if e.Conversation == "" {
		e.Page.AwaitData(ctx, time.Second)
		return nil
	}
	e.report(Opening, "the conversation's history to load")
	var still stillness
	started := time.Now()
	return wait.Until(ctx, pollInterval, func() (bool, error) {
		idle, err := e.lookIdle(ctx, &still)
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
		if idle.HasHistory && (idle.quiet > historyQuiet || idle.Generating) || late {
			if !idle.HasHistory && !e.Site.NeedsConversation {
				e.note("The page showed no earlier turns at that address, so the site may have treated this as a new conversation. " +
					"A session keeps the tab, and with it a conversation that has no address of its own.")
			}
			return true, nil
		}
		return false, nil
	})
}

// returnToConversation is for a page that has left the conversation by itself: for a sign-in, or
// because there is no such conversation.
func (e *engine) returnToConversation(ctx context.Context) error {
	handed, err := e.clearWall(ctx)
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
		idle, err := e.lookIdle(ctx, &stillness{})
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

func (e *engine) lookIdle(ctx context.Context, still *stillness) (idle idlePage, err error) {
	err = e.look(ctx, "lookAtIdlePage", &idle)
	if d := e.Page.Document(); !d.Loaded || d.Fetching > 0 {
		*still = stillness{}
	}
	idle.quiet = still.observe(idle.Digest, time.Now())
	return idle, err
}

// stillness measures how long something has looked the same.
type stillness struct {
	digest string
	since  time.Time
}

func (s *stillness) observe(digest string, now time.Time) time.Duration {
	if digest != s.digest || s.since.IsZero() {
		*s = stillness{digest: digest, since: now}
	}
	return now.Sub(s.since)
}
