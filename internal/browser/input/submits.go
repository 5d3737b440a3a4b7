package input

import (
	"context"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// interceptSubmits keeps the page's script from submitting a form in a frame, unless the policy allows that anyway.
func (d *Driver) interceptSubmits(ctx context.Context, f *dom.Frame) error {
	if d.maySubmit || slices.ContainsFunc(d.watch.intercepting, f.SameAs) {
		return nil
	}
	for _, address := range slices.Compact([]string{d.Top.Address, f.Address}) {
		if !d.Scope.Evaluate(ctx, policy.Request{Operation: policy.SubmitForm, URL: address, Provider: d.Page.Provider()}).Allowed {
			d.watch.intercepting = append(d.watch.intercepting, f)
			return d.Run(ctx, f, "interceptSubmits", nil)
		}
	}
	return nil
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
