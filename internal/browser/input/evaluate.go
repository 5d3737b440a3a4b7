package input

import (
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

//go:embed inpage/js/evaluate.js
var evaluator string

// scriptTimeout is under the time after which a page counts as hung.
const scriptTimeout = 20 * time.Second

// Evaluate runs an expression in the page's own world: in the target's frame, or inside the target
// if that is an iframe. An expression that is a function is called with the target.
func (d *Driver) Evaluate(ctx context.Context, l dom.Locator, expression string) (json.RawMessage, error) {
	on, err := d.evaluationTarget(ctx, l)
	if err != nil {
		return nil, err
	}
	d.maySubmit = true // a script can do whatever the page can
	_, err = d.admit(ctx, action{
		operation: policy.ExecuteScript, in: on.Frame, payload: guard.Payload{Text: expression},
		unchanged: func() error { return d.Run(ctx, on.Frame, "rootHandle", nil) }, // which reads the frame's address
	})
	if err != nil {
		return nil, err
	}
	d.watch.quiet = true
	limited, cancel := context.WithTimeout(ctx, scriptTimeout)
	defer cancel()
	encoded, err := on.Frame.CallInPage(limited, on.Handle, evaluator, expression)
	if limited.Err() != nil {
		return nil, errors.Join(ctx.Err(), fault.New(fault.Timeout, "the script did not end within %s, and was stopped", scriptTimeout))
	}
	var outcome struct {
		Result   json.RawMessage
		Thrown   *string
		TooLarge int
	}
	switch {
	case err != nil:
		return json.RawMessage("null"), dom.IgnoreInterruption(err)
	case json.Unmarshal([]byte(encoded), &outcome) != nil:
		return nil, fault.New(fault.ScriptError, "the page has changed JSON.stringify, so the result cannot be read")
	case outcome.Thrown != nil:
		return nil, fault.New(fault.ScriptError, "the script threw").Quoting(*outcome.Thrown)
	case outcome.TooLarge > 0:
		return nil, fault.New(fault.TooLarge, "the result has %d characters as JSON; the limit is 70,000", outcome.TooLarge).Try("return a part of it")
	}
	// The result may come from where the script left the page, so that address is checked too.
	return outcome.Result, dom.IgnoreInterruption(d.Run(ctx, on.Frame, "rootHandle", nil))
}

func (d *Driver) evaluationTarget(ctx context.Context, l dom.Locator) (on dom.Element, err error) {
	on.Frame = d.Top
	if !l.IsZero() {
		if on, err = d.Find(ctx, l); err != nil || !strings.HasPrefix(on.Line.String(), "iframe") {
			return on, err
		}
		if on.Frame, err = d.Enter(ctx, on.Frame, on.Handle); err != nil {
			return on, err
		}
	}
	var root dom.Handle
	if err = d.Observe(ctx, on.Frame, "rootHandle", &root); errors.Is(err, dom.ErrClosedFrame) {
		err = d.RefuseFrame(ctx, on.Frame)
	}
	on.Handle = root
	return on, err
}
