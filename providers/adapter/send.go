package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
)

const (
	sendTimeout = 5 * time.Second
	// A send control often appears only once there is text.
	appearTimeout = 300 * time.Millisecond
	maxAttempts   = 3
)

var (
	// errStartOver says that the page changed before Send was pressed.
	errStartOver = fault.New(fault.NotActionable, "the page kept changing before the prompt could be sent; nothing was sent").Try("call again")
	// errChallenged says that a challenge blocked the send, and that the prompt provably did not get past it.
	errChallenged = fault.New(fault.ProviderError, "a challenge turned the prompt away each time").Try("try again later")
)

func (e *engine) ask(ctx context.Context) error {
	// Browsers keep no carriage return in an editor.
	e.Prompt = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(e.Prompt)
	for attempt := 1; ; attempt++ {
		x, err := e.send(ctx)
		if fault.Is(err, fault.NotActionable) && attempt < maxAttempts { // a dialog may have come while the prompt went in
			if d, _ := e.blockingDialog(ctx); d != nil {
				err = errStartOver
			}
		}
		safe := errors.Is(err, errRedrawn) || errors.Is(err, errStartOver) || errors.Is(err, dom.ErrNavigated)
		if err == nil {
			err = e.await(ctx, x)
			safe = errors.Is(err, errChallenged)
		}
		if !safe || attempt == maxAttempts {
			return err
		}
		// The page is used as it is unless it has left the conversation, or already has the files.
		if !e.InPlace && cmp.Or(e.Conversation, e.startAddress()) == e.Page.Document().URL && len(e.Files) == 0 && (e.Conversation != "" || x == nil) {
			e.Conversation, e.InPlace = "", true
		}
	}
}

// send returns an exchange once Send has been pressed. An error means that it has not been.
func (e *engine) send(ctx context.Context) (x *exchange, err error) {
	if err := e.openComposer(ctx); err != nil {
		return nil, err
	}
	e.report(Composing, "the prompt to go in")
	e.chip = ""
	if err := inOrder(ctx, e.beginComposing, e.chooseChatMode, e.chooseChat, e.chooseModel, e.chooseEffort); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			e.removePrompt(ctx)
		}
	}()
	if err := inOrder(ctx, e.clear, e.chooseMode); err != nil {
		return nil, err
	}
	if err := e.query(ctx, "recordEmptyPage", nil); err != nil {
		return nil, err
	}
	if err := e.attach(ctx); err != nil {
		return nil, err
	}
	var enabledBefore []dom.Handle
	if err := e.query(ctx, "enabledControls", &enabledBefore, e.composer.Handle); err != nil {
		return nil, err
	}
	if err := e.fill(ctx); err != nil {
		return nil, err
	}
	return e.submit(ctx, enabledBefore)
}

func (e *engine) submit(ctx context.Context, enabledBefore []dom.Handle) (*exchange, error) {
	timeout := sendTimeout
	if len(e.Files) > 0 {
		timeout = uploadTimeout
	}
	send, err := e.awaitSend(ctx, timeout)
	if err != nil {
		return nil, err
	}
	if send.Handle != 0 && !send.Ready {
		if err := cmp.Or(e.clearObstacles(ctx), e.checkPrompt(ctx)); err != nil {
			return nil, err
		}
		return nil, fault.New(fault.NotActionable, "the send control of %s stays disabled with the prompt in its box; nothing was sent", e.Site.Name).
			Try("the message may be too long for the site")
	}
	e.recordDrift("send", e.Site.Selectors.Send, send.Selector)
	e.report(Sending, "the provider's least interval")
	var copies int
	if err := e.query(ctx, "countEchoes", &copies, e.Prompt); err != nil {
		return nil, err
	}
	if err := e.Owner.Submitting(ctx, copies); err != nil {
		return nil, err
	}
	if err := e.clearObstacles(ctx); err != nil {
		return nil, err
	}
	if err := e.keepSettings(ctx); err != nil {
		return nil, err
	}
	if send.Handle == 0 {
		return e.sendByKey(ctx, enabledBefore)
	}
	if err := e.query(ctx, "findSend", &send, e.composer.Handle); err != nil || send.Handle == 0 {
		return nil, cmp.Or[error](err, errStartOver)
	}
	return e.sendByClick(ctx, send.Handle)
}

// awaitSend returns the send control once it is enabled, or as it is at the timeout.
func (e *engine) awaitSend(ctx context.Context, timeout time.Duration) (send found, err error) {
	started := time.Now()
	_, err = wait.For(ctx, timeout, pollInterval, func() (bool, error) {
		err := e.query(ctx, "findSend", &send, e.composer.Handle)
		return send.Ready || send.Handle == 0 && time.Since(started) > appearTimeout, err
	})
	return send, err
}

// clearObstacles starts over if a challenge or a dialog has come since the page was opened.
func (e *engine) clearObstacles(ctx context.Context) error {
	for _, clear := range []func(context.Context) (bool, error){e.clearChallenge, e.clearDialog} {
		if met, err := clear(ctx); err != nil || met {
			return cmp.Or[error](err, errStartOver)
		}
	}
	return nil
}

// checkPrompt starts over if the composer's text has changed, as when the site restores a draft late.
func (e *engine) checkPrompt(ctx context.Context) error {
	if text, err := e.composerText(ctx); err != nil || !sameWords(text, e.Prompt) {
		return cmp.Or[error](err, errStartOver)
	}
	return nil
}

// dispatch makes the one input that sends. The last checks and the baseline come after the guard has allowed it,
// because the guard may have waited for the human.
func (e *engine) dispatch(ctx context.Context, input func() error) (x *exchange, err error) {
	e.actor.Before = func(ctx context.Context, _ *dom.Frame, _ ...dom.ScriptCall) error {
		var baseline json.RawMessage
		if err := inOrder(ctx, e.checkPrompt, e.checkModel, e.checkSettings); err != nil {
			return err
		}
		var earlier report
		if e.awaitsResearch() {
			if err := e.query(ctx, "observeReport", &earlier, false, false); err != nil {
				return err
			}
		}
		if err := e.query(ctx, "beginWatch", &baseline, e.Prompt); err != nil {
			return err
		}
		x, e.answer.SentFrom = e.newExchange(baseline, false), e.Page.Document().URL
		x.earlierReport = earlier.Digest
		return nil
	}
	err = input()
	e.actor.Before = nil
	// Once input is dispatched, an error cannot show that nothing was sent, so await finds out what happened.
	if err == nil || wasDispatched(err) {
		return x, nil
	}
	if x != nil {
		x.traffic.Stop()
	}
	return nil, err
}

func (e *engine) sendByClick(ctx context.Context, send dom.Handle) (*exchange, error) {
	return e.dispatch(ctx, func() error { return e.click(ctx, send, "the send control") })
}

// sendByKey is for a page whose send control is uncertain. If Enter only adds a line, it clicks the one control that
// typing enabled, or else presses Ctrl+Enter.
func (e *engine) sendByKey(ctx context.Context, enabledBefore []dom.Handle) (*exchange, error) {
	const commandEnter = "ControlOrMeta+Enter"
	var key string
	if err := e.run(ctx, "sendKeyShown", &key, e.composer.Handle); err != nil {
		return nil, err
	}
	if x, err := e.tryKey(ctx, cmp.Or(key, "Enter"), false); x != nil || err != nil {
		return x, err
	}
	var newlyEnabled []dom.Handle
	if err := e.query(ctx, "enabledControls", &newlyEnabled, e.composer.Handle); err != nil {
		return nil, err
	}
	if newlyEnabled = slices.DeleteFunc(newlyEnabled, func(h dom.Handle) bool { return slices.Contains(enabledBefore, h) }); len(newlyEnabled) == 1 {
		return e.sendByClick(ctx, newlyEnabled[0])
	}
	if x, err := e.tryKey(ctx, map[bool]string{false: commandEnter, true: "Enter"}[key == commandEnter], true); x != nil || err != nil {
		return x, err
	}
	return nil, e.providerChanged("send", "neither Enter nor Ctrl+Enter sends, and no send control was found")
}

// tryKey returns no exchange, and leaves the prompt in the composer, if the key provably did not send.
// An unchanged composer counts as such proof only for the last key, since nothing is pressed after it.
func (e *engine) tryKey(ctx context.Context, key string, last bool) (*exchange, error) {
	var focused bool
	if err := e.actor.Prepare(ctx, e.element(e.composer.Handle), "focusEditor", &focused); err != nil || !focused {
		return nil, cmp.Or[error](err, errStartOver)
	}
	before, err := e.composerText(ctx)
	if err != nil {
		return nil, err
	}
	if last {
		before = ""
	}
	x, err := e.dispatch(ctx, func() error { return e.pressKey(ctx, e.composer.Handle, key) })
	if err != nil || !e.onlyAddedLine(ctx, x, before) {
		return x, err
	}
	x.traffic.Stop()
	return nil, e.fill(ctx)
}

// onlyAddedLine reports whether a key added a line and had no other effect for a while.
func (e *engine) onlyAddedLine(ctx context.Context, x *exchange, before string) bool {
	for started := time.Now(); time.Since(started) < time.Second || before == "" && time.Since(started) < 3*time.Second; {
		if e.frame.Rendered(ctx) != nil {
			return false
		}
		text, err := e.composerText(ctx)
		if err != nil || text == before || !sameWords(text, e.Prompt) {
			return false
		}
		if _, err := e.observe(ctx, x); err != nil || x.Confirmed || x.HasWorked() || x.Traffic.Sent || before == "" && slices.ContainsFunc(x.traffic.Streams(), mayHaveDelivered) {
			return false
		}
	}
	return true
}
