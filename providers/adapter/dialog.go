package adapter

import (
	"context"
	"errors"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/intervention"
)

const (
	// closeTimeout is how long a dialog is given to go after Escape.
	closeTimeout = 800 * time.Millisecond
	maxEscapes   = 3
)

type dialog struct {
	Text string
	// Informational says that it asks for nothing, so closing it decides nothing.
	Informational bool
}

func (e *engine) blockingDialog(ctx context.Context) (d *dialog, err error) {
	err = e.frame.Observe(ctx, "blockingDialog", &d, e.composer.Handle)
	return d, err
}

// clearDialog closes an announcement that covers the composer, and leaves any other dialog to the
// human. It reports whether there was one. None of a dialog's buttons is ever pressed.
func (e *engine) clearDialog(ctx context.Context) (bool, error) {
	d, err := e.blockingDialog(ctx)
	if d == nil || err != nil {
		return false, err
	}
	if d.Informational && e.escapes < maxEscapes {
		e.escapes++
		if err := e.pressKey(ctx, 0, "Escape"); err != nil {
			return false, err
		}
		closed, err := wait.For(ctx, closeTimeout, pollInterval, func() (bool, error) {
			now, err := e.blockingDialog(ctx)
			return now == nil || *now != *d, err
		})
		if closed || err != nil {
			return true, err
		}
	}
	challenge := func(d *dialog) intervention.Challenge {
		return intervention.Challenge{Reason: intervention.Consent, Kind: "a dialog over its prompt box", Message: d.Text}
	}
	frame, composer := e.frame, e.composer.Handle
	return true, e.Owner.HandOver(ctx, challenge(d), dom.Goal{Check: func(ctx context.Context) (c intervention.Challenge, err error) {
		var now *dialog
		if err = frame.Observe(ctx, "blockingDialog", &now, composer); now != nil {
			c = challenge(now)
		}
		if errors.Is(err, dom.ErrNavigated) { // its frame has gone
			return c, nil
		}
		return c, err
	}})
}
