package drive

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/policy"
)

// Spot is where the pointer is to go: to an element, or else to a point.
type Spot struct {
	Target Locator
	Point  input.Point
}

// aimAtSpot leaves the pointer on a spot.
func (d *Driver) aimAtSpot(ctx context.Context, s Spot, enabled bool) (input.Aim, error) {
	if s.Target.IsZero() {
		return d.HoverAt(ctx, s.Point)
	}
	e, err := d.Find(ctx, s.Target)
	if err != nil {
		return input.Aim{}, err
	}
	return d.AimAt(ctx, e, enabled, true)
}

// Click clicks a spot, and returns what is there.
func (d *Driver) Click(ctx context.Context, s Spot, how input.Press) (line Line, err error) {
	err = Retrying(s.Target, func() error {
		a, err := d.aimAtSpot(ctx, s, true)
		if line = a.Element.Line; err != nil {
			return err
		}
		return d.ClickAt(ctx, policy.Click, a, how)
	})
	return line, err
}

// Hover moves the pointer to a spot. That sets no control off, so its label raises nothing.
func (d *Driver) Hover(ctx context.Context, s Spot) (Line, error) {
	in := d.Top
	if !s.Target.IsZero() {
		e, err := d.Find(ctx, s.Target)
		if err == nil {
			_, err = d.AimAt(ctx, e, false, false)
		}
		if in = e.Frame; err != nil {
			return "", err
		}
	}
	if err := d.Admit(ctx, policy.Click, in, policy.Element{}); err != nil {
		return "", err
	}
	if err := d.begin(ctx, in); err != nil {
		return "", err
	}
	a, err := d.aimAtSpot(ctx, s, false)
	return a.Element.Line, input.UnlessStopped(err)
}

// Drag presses on one spot and lets go on another. Both are judged as clicks.
func (d *Driver) Drag(ctx context.Context, from, to Spot) (source, target Line, err error) {
	end, err := d.aimAtSpot(ctx, to, false)
	if err != nil {
		return "", "", err
	}
	start, err := d.aimAtSpot(ctx, from, true)
	if err != nil {
		return "", "", err
	}
	if err = d.DragBetween(ctx, start, end); d.watch != nil {
		d.watch.dragged = start.Element.Line
	}
	return start.Element.Line, end.Element.Line, err
}
