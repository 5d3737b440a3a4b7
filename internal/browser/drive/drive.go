// Package drive sees and acts on any web page for an agent: snapshots, locators, and actions that
// are judged at the element.
package drive

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// Line is part of a snapshot.
type Line = dom.Line

// Driver is one call's hold on a page. The caller must have had that page admitted for reading.
type Driver struct {
	*input.Actor

	sought map[string]Query // by target; see Note
	watch  *watch           // set once an action has begun
	// maySubmit says that the guard has allowed this call to submit a form.
	maySubmit bool
}

// New returns a driver.
func New(p *dom.Page, scope *guard.Scope) *Driver {
	d := new(Driver)
	d.Actor = &input.Actor{View: dom.NewView(p, scope, policy.ReadContent), Admitted: d.admitted, Before: d.begin}
	return d
}

func (d *Driver) admitted(ctx context.Context, operation policy.Operation, facts policy.Element) {
	if facts.Submits && operation != policy.SubmitForm {
		d.maySubmit = true
		d.endHolds(ctx)
	}
}
