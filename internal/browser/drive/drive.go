// Package drive sees and acts on any web page for an agent: snapshots, locators, and actions that
// are judged at the element.
package drive

import (
	"context"
	"sync/atomic"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/policy"
)

var scripts = dom.NewScripts()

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

// New returns a driver. refs counts the refs that the page's session has given out.
func New(p *page.Page, scope *gate.Scope, refs *atomic.Int64) *Driver {
	d := new(Driver)
	d.Actor = &input.Actor{View: dom.NewView(p, scope, policy.ReadContent, scripts, refs), Admitted: d.admitted, Before: d.begin}
	return d
}

func (d *Driver) admitted(ctx context.Context, operation policy.Operation, facts policy.Element) {
	if facts.Submits && operation != policy.SubmitForm {
		d.maySubmit = true
		d.endHolds(ctx)
	}
}
