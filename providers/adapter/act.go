package adapter

import (
	"context"
	"errors"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// Every action of the engine is part of sending a prompt, so the guard is asked for SendPrompt on its element.

func (e *engine) element(handle dom.Handle) dom.Element {
	return dom.Element{Handle: handle, Frame: e.frame}
}

// click presses a control. Errors call it by what.
func (e *engine) click(ctx context.Context, control dom.Handle, what string) error {
	return promptError(what, e.actor.ClickElement(ctx, policy.SendPrompt, e.element(control)))
}

// clickAs presses a control of an answer, which sends nothing.
func (e *engine) clickAs(ctx context.Context, operation policy.Operation, control dom.Handle) error {
	if err := e.actor.AdmitPage(ctx, policy.ReadResponse); err != nil {
		return err
	}
	return e.actor.ClickElement(ctx, operation, e.element(control))
}

// pressKey presses a key in an element that has the focus or, with no handle, wherever that is.
func (e *engine) pressKey(ctx context.Context, in dom.Handle, key string) error {
	chord, err := input.ParseChord(key)
	if err != nil {
		return err
	}
	return promptError("the prompt box", e.actor.PressIn(ctx, policy.SendPrompt, e.element(in), chord))
}

func (e *engine) typeText(ctx context.Context, text string) error {
	return promptError("the prompt box", e.actor.InsertIn(ctx, policy.SendPrompt, e.element(e.composer.Handle), text))
}

// promptError rewords an action's error for a prompt, whose caller has no snapshots. An element that was rendered again has
// had no input, so the work can start over.
func promptError(what string, err error) error {
	switch {
	case wasDispatched(err), errors.Is(err, errStartOver):
		return err
	case fault.Is(err, fault.StaleRef), errors.Is(err, input.ErrChanged):
		return errStartOver
	case fault.Is(err, fault.NotActionable) && !errors.Is(err, dom.ErrNavigated) && !errors.Is(err, errRedrawn):
		failure := fault.From(err)
		cause, _, _ := strings.Cut(failure.Text, ";")
		failure.Text, failure.PageText = strings.Replace(cause, "the element", what, 1)+"; nothing was sent", strings.TrimSpace(failure.PageText)
		return failure
	}
	return err
}

func wasDispatched(err error) bool { return errors.As(err, new(input.DispatchError)) }
