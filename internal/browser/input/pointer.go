package input

import (
	"cmp"
	"context"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// Press says how to click.
type Press struct {
	Button    string // left, right or middle
	Double    bool
	Modifiers int
}

var buttonBits = map[string]int{"left": 1, "right": 2, "middle": 4}

// ClickElement waits for an element to be actionable and clicks it, as that operation.
func (a *Actor) ClickElement(ctx context.Context, operation policy.Operation, e dom.Element) error {
	target, err := a.awaitActionable(ctx, e, true, true)
	if err != nil {
		return err
	}
	return a.clickAt(ctx, operation, target, Press{Button: "left"})
}

// HoverElement leaves the pointer on an element, which may be disabled.
func (a *Actor) HoverElement(ctx context.Context, e dom.Element) error {
	_, err := a.awaitActionable(ctx, e, false, true)
	return err
}

// clickAt clicks a hit target, as that operation.
func (a *Actor) clickAt(ctx context.Context, operation policy.Operation, target hitTarget, how Press) error {
	if how.Double && target.Facts.Submits {
		return fault.New(fault.InvalidArgument, "a double click would submit the form twice; nothing was done").Try("click once").Quoting(target.Element.Line.String())
	}
	// Under X11 the middle button pastes the selection into a field.
	if how.Button == "middle" && target.Facts.Role != "link" {
		if err := a.require(ctx, policy.ClipboardAccess, target.Element.Frame, policy.Element{}); err != nil {
			return err
		}
	}
	admission, err := a.admit(ctx, a.onTarget(ctx, operation, &target))
	if err != nil {
		return err
	}
	if err := a.press(ctx, admission, target, how, 1); err != nil || !how.Double {
		return err
	}
	// The first click may have put another control under the pointer, which needs its own admission.
	second, err := a.hitTestPoint(ctx, target.Point)
	if err == nil && second.Facts != target.Facts {
		admission, err = a.admit(ctx, a.onTarget(ctx, operation, &second))
	}
	if err != nil {
		return dom.IgnoreInterruption(err)
	}
	return a.press(ctx, admission, second, how, 2)
}

func (a *Actor) press(ctx context.Context, admission guard.Admission, target hitTarget, how Press, count int) error {
	if err := a.Run(ctx, target.Element.Frame, "guardPress", nil, target.Element.Handle); err != nil {
		return err
	}
	err := a.button(ctx, admission, target.Point, how, count, true)
	if err == nil {
		err = a.button(ctx, admission, target.Point, how, count, false)
	}
	var outcome struct {
		Stray dom.Line
		Gone  bool
	}
	if err == nil {
		err = a.RunAfterInput(ctx, target.Element.Frame, "endPress", &outcome)
	}
	if outcome.Gone && count == 1 {
		return target.Element.Gone()
	} else if !outcome.Stray.IsEmpty() {
		target.Obstacle, target.Cover = "covered", outcome.Stray
		return target.failure()
	}
	return dispatched(err)
}

func (a *Actor) button(ctx context.Context, admission guard.Admission, at dom.Point, how Press, count int, down bool) error {
	held := 0
	event := proto.InputDispatchMouseEvent{
		Type: proto.InputDispatchMouseEventTypeMouseReleased, X: at.X, Y: at.Y,
		Button: proto.InputMouseButton(how.Button), Buttons: &held, ClickCount: count, Modifiers: how.Modifiers,
	}
	if down {
		event.Type, held = proto.InputDispatchMouseEventTypeMousePressed, buttonBits[how.Button]
	}
	return a.send(ctx, admission, event)
}

// ParsePress checks a button's name and those of the keys that are held with it.
func ParsePress(button string, double bool, modifiers []string) (Press, error) {
	how := Press{Button: cmp.Or(button, "left"), Double: double}
	if buttonBits[how.Button] == 0 {
		return how, fault.New(fault.InvalidArgument, "button must be left, right or middle, not %.40q", button)
	}
	for _, name := range modifiers {
		held, ok := modifierNamed(name)
		if !ok {
			return how, fault.New(fault.InvalidArgument, "%.40q is no modifier; use Shift, Control, Alt or Meta", name)
		}
		how.Modifiers |= held.bit
	}
	return how, nil
}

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
	e, err := d.FindFor(ctx, s.Target, dom.Script("hitTest", nil, enabled, false))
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
	d.watch.quiet = true
	a, err := d.moveToSpot(ctx, s, false)
	return a.Element.Line, dom.IgnoreInterruption(err)
}
