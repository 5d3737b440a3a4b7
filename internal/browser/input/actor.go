// Package input is the only way to act on a page. Each action is hit-tested, admitted by the guard, checked again and
// dispatched. Prompts and the page tools both go through it.
package input

import (
	"context"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/rawinput"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
)

// Actor acts on the page of a view.
type Actor struct {
	*dom.View
	// Before, unless nil, runs after an action's admission, which may have waited for the human, and
	// before the last check of its element. An error from it stops the action. It may run that check's scripts ahead.
	Before func(_ context.Context, in *dom.Frame, next ...dom.ScriptCall) error

	// admitted, unless nil, is called for each operation that the guard has allowed.
	admitted func(context.Context, policy.Operation, policy.Element)
	// pageAdmission covers pointer moves, the wheel and the focus, which activate no control.
	pageAdmission guard.Admission
}

// AdmitPage asks the guard for an operation on the whole page. It must be called before any action.
func (a *Actor) AdmitPage(ctx context.Context, operation policy.Operation) (err error) {
	a.pageAdmission, err = a.Page.Admit(ctx, a.Scope, operation)
	return err
}

// ErrChanged says that an element is no longer what the guard judged.
var ErrChanged = fault.New(fault.NotActionable, "the element changed while it was being judged; nothing was done to it").Try("take a new snapshot")

// action is what the guard is asked about.
type action struct {
	operation policy.Operation
	in        *dom.Frame
	facts     policy.Element
	payload   guard.Payload
	// unchanged, unless nil, reads the element again, and fails if it is not what the facts describe.
	unchanged func() error
	// reads has the scripts with which unchanged begins, as far as they are known.
	reads []dom.ScriptCall
}

// admit returns once an action may be dispatched. The human may have taken minutes to approve it, so the pause, the
// document, the element and its address are all checked afterwards.
func (a *Actor) admit(ctx context.Context, act action) (guard.Admission, error) {
	document := a.Page.Document().Generation
	admission, err := a.ask(ctx, act)
	if err == nil {
		err = admission.Check(ctx)
	}
	if err == nil && a.Page.Document().Generation != document {
		err = ErrChanged
	}
	if err == nil && a.Before != nil {
		err = a.Before(ctx, act.in, act.reads...)
	}
	if err == nil && act.unchanged != nil {
		err = act.unchanged()
	}
	if moved := admission.Request(); err == nil && moved.URL != act.in.Address {
		if moved.URL = act.in.Address; !a.Scope.Evaluate(ctx, moved).Allowed {
			err = ErrChanged
		}
	}
	if err != nil {
		return guard.Admission{}, err
	}
	a.Page.NoteInput(act.operation != policy.Click && admission.Request().Reads != nil)
	if act.operation != policy.SendPrompt && act.operation != policy.AttachFile {
		a.Page.NoteAction(act.in.Page, act.operation == policy.ExecuteScript)
	}
	return admission, nil
}

// ask is admit without the checks that follow the guard's decision.
func (a *Actor) ask(ctx context.Context, act action) (guard.Admission, error) {
	for f := act.in; f.Parent != nil; f = f.Parent {
		if challenge := intervention.Recognize(intervention.Signals{Frames: []string{f.Address}}); challenge.Found() {
			a.Scope.LogRefusal(act.operation, fault.Paused)
			return guard.Admission{}, fault.New(fault.Paused, "that is in %s, which only the human may touch", challenge.Kind)
		}
	}
	request := policy.Request{Operation: act.operation, URL: a.Top.Address, Provider: a.Page.Provider(), Element: act.facts}
	if act.operation == policy.SendPrompt || act.operation == policy.AttachFile {
		request.Element.Context = "" // the words beside a chat's controls are the conversation, which may be about anything
	}
	// A rule about a page applies to its frames too.
	if act.in.Address != request.URL {
		if err := a.Scope.Require(ctx, request); err != nil {
			return guard.Admission{}, err
		}
	}
	request.URL = act.in.Address
	admission, err := a.Scope.AdmitPayload(ctx, request, act.payload)
	if err == nil && a.admitted != nil {
		a.admitted(ctx, act.operation, act.facts)
	}
	return admission, err
}

// require asks for an operation that must be allowed too, but needs no admission of its own.
func (a *Actor) require(ctx context.Context, operation policy.Operation, in *dom.Frame, facts policy.Element) error {
	_, err := a.ask(ctx, action{operation: operation, in: in, facts: facts})
	return err
}

// onField returns an action on a field, whose facts are read again after its admission.
func (a *Actor) onField(ctx context.Context, operation policy.Operation, e dom.Element, facts policy.Element) action {
	var now policy.Element
	reads := []dom.ScriptCall{dom.Script("fieldFacts", &now, e.Handle)}
	return action{operation: operation, in: e.Frame, facts: facts, reads: reads, unchanged: func() error {
		if err := a.RunAll(ctx, e.Frame, reads...); err != nil || now == facts {
			return err
		}
		return ErrChanged
	}}
}

// Edit asks for an operation on a field, and then calls a function of actions.js with its handle.
func (a *Actor) Edit(ctx context.Context, operation policy.Operation, e dom.Element, function string, args ...any) error {
	var facts policy.Element
	if err := a.Run(ctx, e.Frame, "fieldFacts", &facts, e.Handle); err != nil {
		return err
	}
	admission, err := a.admit(ctx, a.onField(ctx, operation, e, facts))
	if err != nil {
		return err
	}
	return e.Frame.Act(ctx, admission, function, nil, append([]any{e.Handle}, args...)...)
}

// Prepare calls a function of actions.js that only moves the focus or the selection in an element.
func (a *Actor) Prepare(ctx context.Context, e dom.Element, function string, out any, args ...any) error {
	if err := a.pageAdmission.Check(ctx); err != nil {
		return err
	}
	return e.Frame.Act(ctx, a.pageAdmission, function, out, append([]any{e.Handle}, args...)...)
}

// send dispatches one DevTools input command. All of them pass here.
func (a *Actor) send(ctx context.Context, admission guard.Admission, command interface{ Call(proto.Client) error }) error {
	if err := admission.Verify(); err != nil {
		return err
	}
	return command.Call(rawinput.Through(a.Page.Client(ctx)))
}

// DispatchError is a failure after input was dispatched, so the page may have received it.
// After any other error, an action has had no effect.
type DispatchError struct{ error }

func (e DispatchError) Unwrap() error { return e.error }

func dispatched(err error) error {
	if err = dom.IgnoreInterruption(err); err != nil {
		return DispatchError{err}
	}
	return nil
}

// prefixed puts what had been done before a failure in front of its text.
func prefixed(done string, err error) error {
	failure := fault.From(err)
	failure.Text = done + ": " + failure.Text
	return failure
}

// mustIntercept reports whether the page's script has to be kept from submitting a form in a frame.
func (d *Driver) mustIntercept(ctx context.Context, f *dom.Frame) bool {
	return !d.maySubmit && slices.ContainsFunc(slices.Compact([]string{d.Top.Address, f.Address}), func(address string) bool {
		return !d.Scope.Evaluate(ctx, policy.Request{Operation: policy.SubmitForm, URL: address, Provider: d.Page.Provider()}).Allowed
	})
}

func (d *Driver) interceptSubmits(ctx context.Context, f *dom.Frame) error {
	if slices.ContainsFunc(d.watch.intercepting, f.SameAs) || !d.mustIntercept(ctx, f) {
		return nil
	}
	d.watch.intercepting = append(d.watch.intercepting, f)
	return d.Run(ctx, f, "interceptSubmits", nil)
}

// stopIntercepting stops intercepting forms, and returns the frame and the facts of one that was caught.
func (d *Driver) stopIntercepting(ctx context.Context) (in *dom.Frame, caught *policy.Element) {
	if d.watch == nil || d.Page.OpenDialog() != nil { // the call that answers the dialog ends them
		return nil, nil
	}
	for _, f := range d.watch.intercepting {
		var facts *policy.Element
		if f.Run(ctx, "stopIntercepting", &facts) == nil && facts != nil {
			in, caught = f, facts
		}
	}
	d.watch.intercepting = nil
	return in, caught
}

// Abandon undoes what a call that fails has set up in the page.
func (d *Driver) Abandon(ctx context.Context) { d.stopIntercepting(context.WithoutCancel(ctx)) }

// admitIntercepted asks the guard about a form that the page's script tried to submit, and submits it if allowed.
func (d *Driver) admitIntercepted(ctx context.Context) (submitted bool, err error) {
	in, facts := d.stopIntercepting(ctx)
	if facts == nil {
		return false, nil
	}
	// The submitting script checks that the form has not changed since it was intercepted.
	admission, err := d.ask(ctx, action{operation: policy.SubmitForm, in: in, facts: *facts})
	if err == nil {
		err = admission.Check(ctx)
	}
	if err != nil {
		return false, prefixed("the action was taken, but the form that it would have submitted was held back", err)
	}
	d.watch.began, d.watch.quiet = time.Now(), false
	if err = in.Act(ctx, admission, "submitIntercepted", &submitted); err == nil && !submitted {
		return false, fault.New(fault.NotActionable, "the action was taken, but the form changed while its submission was being judged, and was not submitted")
	}
	return true, dom.IgnoreInterruption(err)
}
