// Package input is the one way to act on a page: aim, admit, check again, dispatch. Prompts and the
// page tools both go through it.
package input

import (
	"context"
	"errors"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
)

// ElementTimeout is how long an element is given to appear, or to become usable.
const ElementTimeout = 2500 * time.Millisecond

// Actor acts on the page of a view. Either hook may be nil.
type Actor struct {
	*dom.View
	// Admitted is told of each operation that the guard has allowed.
	Admitted func(context.Context, policy.Operation, policy.Element)
	// Before runs after an action's admission, which may have waited for the human, and before the
	// last check of its element. An error from it stops the action.
	Before func(context.Context, *dom.Frame) error
}

// ErrChanged says that an element is no longer what the guard judged.
var ErrChanged = fault.New(fault.NotActionable, "the element changed while it was being judged; nothing was done to it").Try("take a new snapshot")

// Request returns the guard's question about an element, once the page around its frame has been admitted.
func (a *Actor) Request(ctx context.Context, operation policy.Operation, in *dom.Frame, facts policy.Element) (policy.Request, error) {
	for f := in; f.Parent != nil; f = f.Parent {
		if challenge := intervention.Recognize(intervention.Signals{Frames: []string{f.Address}}); challenge.Found() {
			a.Scope.Refuse(operation, fault.Paused)
			return policy.Request{}, fault.New(fault.Paused, "that is in %s, which only the human may touch", challenge.Kind)
		}
	}
	if operation == policy.SendPrompt {
		facts.Context = "" // the words beside a chat's controls are the conversation, which may be about anything
	}
	request := policy.Request{Operation: operation, URL: in.Address, Provider: a.Page.Provider(), Element: facts}
	if in.Address == a.Top.Address {
		return request, nil
	}
	// A rule about a page holds for what is in its frames too.
	around := request
	around.URL = a.Top.Address
	return request, a.Scope.Admit(ctx, around)
}

// Admit asks the guard for an operation on an element.
func (a *Actor) Admit(ctx context.Context, operation policy.Operation, in *dom.Frame, facts policy.Element) error {
	request, err := a.Request(ctx, operation, in, facts)
	if err == nil {
		err = a.Scope.Admit(ctx, request)
	}
	if err == nil && a.Admitted != nil {
		a.Admitted(ctx, operation, facts)
	}
	return err
}

func (a *Actor) before(ctx context.Context, in *dom.Frame) error {
	if a.Before == nil {
		return nil
	}
	return a.Before(ctx, in)
}

// DispatchError is a failure that came once input was on its way, so the page may have had it.
// After any other error, an action has had no effect.
type DispatchError struct{ error }

func (e DispatchError) Unwrap() error { return e.error }

func dispatched(err error) error {
	if err = UnlessStopped(err); err != nil {
		return DispatchError{err}
	}
	return nil
}

// UnlessStopped drops the error of input that opened a dialog or closed its page, and so did arrive.
func UnlessStopped(err error) error {
	if errors.Is(err, browser.ErrDialog) || errors.Is(err, dom.ErrNavigated) || errors.Is(err, browser.ErrClosed) {
		return nil
	}
	return err
}
