package input

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/policy"
)

// Spot is where the pointer is to go: to an element, or else to a point.
type Spot struct {
	Target dom.Locator
	Point  dom.Point
}

// moveToSpot leaves the pointer on a spot.
func (d *Driver) moveToSpot(ctx context.Context, s Spot, enabled bool) (hitTarget, error) {
	if s.Target.IsZero() {
		return d.hoverAt(ctx, s.Point)
	}
	e, err := d.Find(ctx, s.Target)
	if err != nil {
		return hitTarget{}, err
	}
	return d.awaitActionable(ctx, e, enabled, true)
}

// Click clicks a spot, and returns what is there.
func (d *Driver) Click(ctx context.Context, s Spot, how Press) (line dom.Line, err error) {
	err = dom.Retrying(s.Target, func() error {
		a, err := d.moveToSpot(ctx, s, true)
		if line = a.Element.Line; err != nil {
			return err
		}
		return d.clickAt(ctx, policy.Click, a, how)
	})
	return line, err
}

// Hover moves the pointer to a spot. That activates no control, so the guard is not given the element's labels.
func (d *Driver) Hover(ctx context.Context, s Spot) (dom.Line, error) {
	in := d.Top
	if !s.Target.IsZero() {
		e, err := d.Find(ctx, s.Target)
		if err == nil {
			_, err = d.awaitActionable(ctx, e, false, false)
		}
		if in = e.Frame; err != nil {
			return dom.Line{}, err
		}
	}
	if _, err := d.admit(ctx, action{operation: policy.Click, in: in}); err != nil {
		return dom.Line{}, err
	}
	a, err := d.moveToSpot(ctx, s, false)
	return a.Element.Line, dom.IgnoreInterruption(err)
}

// Drag presses on one spot and releases on another. The guard treats both as clicks.
func (d *Driver) Drag(ctx context.Context, from, to Spot) (source, target dom.Line, err error) {
	end, err := d.moveToSpot(ctx, to, false)
	if err != nil {
		return source, target, err
	}
	start, err := d.moveToSpot(ctx, from, true)
	if err != nil {
		return source, target, err
	}
	if err = d.dragBetween(ctx, start, end); d.watch != nil {
		d.watch.dragged = start.Element.Line
	}
	return start.Element.Line, end.Element.Line, err
}
