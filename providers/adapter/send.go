package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	sendPatience = 5 * time.Second
	// A send control often appears only once there is text.
	appearPatience = 300 * time.Millisecond
	maxAttempts    = 3
)

var (
	// errStartOver says that the page changed before Send was pressed.
	errStartOver = fault.New(fault.NotActionable, "the page kept changing before the prompt could be sent; nothing was sent").Try("call again")
	// errTurnedAway says that a wall met the send, and that the prompt provably did not get past it.
	errTurnedAway = fault.New(fault.ProviderError, "a challenge turned the prompt away each time").Try("try again later")
)

func (e *engine) ask(ctx context.Context) error {
	// Browsers keep no carriage return in an editor.
	e.Prompt = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(e.Prompt)
	for attempt := 1; ; attempt++ {
		x, err := e.send(ctx)
		safe := errors.Is(err, errRedrawn) || errors.Is(err, errStartOver) || errors.Is(err, page.ErrNavigated)
		if err == nil {
			err = e.await(ctx, x)
			safe = errors.Is(err, errTurnedAway)
		}
		if !safe || attempt == maxAttempts {
			return err
		}
		// The page is used as it is unless it has left the conversation, or already has the files.
		if e.Conversation != "" && e.Conversation == e.Page.Document().URL && len(e.Files) == 0 {
			e.Conversation, e.InPlace = "", true
		}
	}
}

// send returns an exchange once Send has been pressed. An error means that it has not been.
func (e *engine) send(ctx context.Context) (x *exchange, err error) {
	if err := e.openComposer(ctx); err != nil {
		return nil, err
	}
	e.report(Composing, 0, "the prompt to go in")
	if err := e.Page.Admit(ctx, e.Scope, policy.SendPrompt); err != nil {
		return nil, err
	}
	if err := e.chooseModel(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			e.withdraw(ctx)
		}
	}()
	if err := e.clear(ctx); err != nil {
		return nil, err
	}
	idle, err := e.lookIdle(ctx, &stillness{})
	if err != nil {
		return nil, err
	}
	e.dress = idle.Dress
	if err := e.attach(ctx); err != nil {
		return nil, err
	}
	var asleep []page.Handle
	if err := e.look(ctx, "liveControls", &asleep, e.composer.Handle); err != nil {
		return nil, err
	}
	if err := e.fill(ctx); err != nil {
		return nil, err
	}
	return e.submit(ctx, asleep)
}

func (e *engine) submit(ctx context.Context, asleep []page.Handle) (*exchange, error) {
	patience := sendPatience
	if len(e.Files) > 0 {
		patience = uploadPatience
	}
	send, err := e.awaitSend(ctx, patience)
	if err != nil {
		return nil, err
	}
	if send.Handle != 0 && !send.Ready {
		if err := e.checkUnchanged(ctx); err != nil {
			return nil, err
		}
		return nil, fault.New(fault.NotActionable, "the send control of %s stays disabled with the prompt in its box; nothing was sent", e.Site.Name).
			Try("the message may be too long for the site")
	}
	e.drifted("send", e.Site.Selectors.Send, send.Selector)
	e.report(Sending, 0, "the provider's least interval")
	var copies int
	if err := e.look(ctx, "countEchoes", &copies, e.Prompt); err != nil {
		return nil, err
	}
	if err := e.Owner.Submitting(ctx, copies); err != nil {
		return nil, err
	}
	if send.Handle != 0 {
		return e.pressButton(ctx)
	}
	return e.pressEnter(ctx, asleep)
}

// awaitSend returns the send control once it is enabled, or as it is when patience ends.
func (e *engine) awaitSend(ctx context.Context, patience time.Duration) (send found, err error) {
	for started := time.Now(); ; {
		if err := e.look(ctx, "findSend", &send, e.composer.Handle); err != nil {
			return send, err
		}
		waited := time.Since(started)
		if send.Ready || waited > patience || send.Handle == 0 && waited > appearPatience {
			return send, nil
		}
		if err := page.Pause(ctx, pollInterval); err != nil {
			return send, err
		}
	}
}

// checkUnchanged is the last look before the send: time has passed, and a wall may have come or
// a late draft have joined the prompt.
func (e *engine) checkUnchanged(ctx context.Context) error {
	if handed, err := e.clearWall(ctx); err != nil || handed {
		return cmp.Or[error](err, errStartOver)
	}
	if held, err := e.held(ctx); err != nil || !sameWords(held, e.Prompt) {
		return cmp.Or[error](err, errStartOver)
	}
	return nil
}

func (e *engine) pressButton(ctx context.Context) (*exchange, error) {
	if err := e.checkUnchanged(ctx); err != nil {
		return nil, err
	}
	var send found
	if err := e.look(ctx, "findSend", &send, e.composer.Handle); err != nil || send.Handle == 0 {
		return nil, cmp.Or[error](err, errStartOver)
	}
	return e.click(ctx, send.Handle)
}

func (e *engine) click(ctx context.Context, send page.Handle) (*exchange, error) {
	x, err := e.beginExchange(ctx)
	if err != nil {
		return nil, err
	}
	aim, err := e.Page.Aim(ctx, e.Scope, policy.SendPrompt, scripts, send, "the send control")
	if err != nil {
		x.traffic.Stop()
		return nil, err
	}
	// From here on an error cannot show that nothing was sent; the wait finds out what happened.
	_ = e.Page.Click(ctx, aim)
	return x, nil
}

// pressEnter is for a page that leaves any doubt about its send control. If Enter only breaks the
// line, the one control that the text woke is that control.
func (e *engine) pressEnter(ctx context.Context, asleep []page.Handle) (*exchange, error) {
	if err := e.checkUnchanged(ctx); err != nil {
		return nil, err
	}
	var focused bool
	if err := e.run(ctx, "focusEditor", &focused, e.composer.Handle); err != nil || !focused {
		return nil, cmp.Or[error](err, errStartOver)
	}
	before, err := e.held(ctx)
	if err != nil {
		return nil, err
	}
	x, err := e.beginExchange(ctx)
	if err != nil {
		return nil, err
	}
	_ = e.Page.Press(ctx, page.Enter)
	if !e.onlyBrokeLine(ctx, x, before) {
		return x, nil
	}
	x.traffic.Stop()
	if err := e.fill(ctx); err != nil {
		return nil, err
	}
	var woken []page.Handle
	if err := e.look(ctx, "liveControls", &woken, e.composer.Handle); err != nil {
		return nil, err
	}
	if woken = slices.DeleteFunc(woken, func(h page.Handle) bool { return slices.Contains(asleep, h) }); len(woken) != 1 {
		return nil, e.changed("send", "Enter does not send, and no send control was found")
	}
	return e.click(ctx, woken[0])
}

// onlyBrokeLine reports whether Enter made a new line and, for a good while, nothing else.
func (e *engine) onlyBrokeLine(ctx context.Context, x *exchange, before string) bool {
	for started := time.Now(); time.Since(started) < time.Second; {
		if e.Page.Rendered(ctx) != nil {
			return false
		}
		held, err := e.held(ctx)
		if err != nil || held == before || !sameWords(held, before) {
			return false
		}
		if seen, err := e.lookAt(ctx, x); err != nil || seen.Anchored || seen.Busy || x.feeds.wrote(x.traffic.Feeds()) {
			return false
		}
	}
	return true
}

func (e *engine) beginExchange(ctx context.Context) (*exchange, error) {
	var baseline json.RawMessage
	if err := e.look(ctx, "beginWatch", &baseline, e.Prompt, e.dress); err != nil {
		return nil, err
	}
	return e.newExchange(baseline), nil
}
