package input

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// Driver is the Actor of the page tools. It also reports what its actions changed, and keeps a page's script from
// submitting a form that was not admitted.
type Driver struct {
	*Actor
	watch *watch // set once an action has begun
	// maySubmit says that the guard has allowed this call to submit a form.
	maySubmit bool
}

// NewDriver returns a driver for one call.
func NewDriver(p *dom.Page, admission guard.Admission) *Driver {
	d := new(Driver)
	d.Actor = &Actor{View: p.View(admission), Before: d.begin, admitted: d.allowSubmit, pageAdmission: admission}
	return d
}

func (d *Driver) allowSubmit(ctx context.Context, operation policy.Operation, facts policy.Element) {
	if facts.Submits && operation != policy.SubmitForm {
		d.maySubmit = true
		d.stopIntercepting(ctx)
	}
}
