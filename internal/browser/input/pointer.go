package input

import (
	"context"
	"errors"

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

// ClickElement aims at an element and clicks it, as that operation.
func (a *Actor) ClickElement(ctx context.Context, operation policy.Operation, e dom.Element) error {
	aim, err := a.aimAt(ctx, e, true, true)
	if err != nil {
		return err
	}
	return a.clickAt(ctx, operation, aim, Press{Button: "left"})
}

// clickAt clicks what was aimed at, as that operation.
func (a *Actor) clickAt(ctx context.Context, operation policy.Operation, aim hitTarget, how Press) error {
	if how.Double && aim.Facts.Submits {
		return fault.New(fault.InvalidArgument, "a double click would submit the form twice; nothing was done").Try("click once").Quoting(aim.Element.Line.String())
	}
	// Under X11 the middle button pastes the selection into a field.
	if how.Button == "middle" && aim.Facts.Role != "link" {
		if err := a.require(ctx, policy.ClipboardAccess, aim.Element.Frame, policy.Element{}); err != nil {
			return err
		}
	}
	admission, err := a.admit(ctx, a.onAim(ctx, operation, &aim))
	if err != nil {
		return err
	}
	if err := a.press(ctx, admission, aim, how, 1); err != nil || !how.Double {
		return err
	}
	// The first click may have put another control under the pointer, which is judged by itself.
	second, err := a.aimAtPoint(ctx, aim.Point)
	if err == nil && second.Facts != aim.Facts {
		admission, err = a.admit(ctx, a.onAim(ctx, operation, &second))
	}
	if err != nil {
		return dom.IgnoreInterruption(err)
	}
	return a.press(ctx, admission, second, how, 2)
}

func (a *Actor) press(ctx context.Context, admission guard.Admission, aim hitTarget, how Press, count int) error {
	if err := a.Run(ctx, aim.Element.Frame, "guardPress", nil, aim.Element.Handle); err != nil {
		return err
	}
	err := a.button(ctx, admission, aim.Point, how, count, true)
	if err == nil {
		err = a.button(ctx, admission, aim.Point, how, count, false)
	}
	var outcome struct {
		Stray dom.Line
		Gone  bool
	}
	if err == nil {
		err = a.RunAfterInput(ctx, aim.Element.Frame, "endPress", &outcome)
	}
	if outcome.Gone && count == 1 {
		return aim.Element.Gone()
	} else if !outcome.Stray.IsEmpty() {
		aim.Obstacle, aim.Cover = "covered", outcome.Stray
		return aim.failure()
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
	how := Press{Button: button, Double: double}
	if button == "" {
		how.Button = "left"
	}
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

// turnWheel turns the wheel at a point.
func (a *Actor) turnWheel(ctx context.Context, at dom.Point, across, down float64) error {
	wheel := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y, DeltaX: across, DeltaY: down}
	return errors.Join(a.movePointer(ctx, at, 0), a.send(ctx, a.pointing, wheel))
}
