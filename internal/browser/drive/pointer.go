package drive

import (
	"context"
	"errors"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// Press says how to click.
type Press struct {
	Button    string // left, right or middle
	Double    bool
	Modifiers int
}

var buttonBits = map[string]int{"left": 1, "right": 2, "middle": 4}

// Click clicks a spot, and returns what is there.
func (d *Driver) Click(ctx context.Context, s Spot, how Press) (line Line, err error) {
	err = Retrying(s.Target, func() error {
		a, err := d.aimAtSpot(ctx, s, true)
		if line = a.element.Line; err != nil {
			return err
		}
		return d.click(ctx, policy.Click, a, how)
	})
	return line, err
}

func (d *Driver) clickElement(ctx context.Context, operation policy.Operation, e Element) error {
	a, err := d.aimAt(ctx, e, true, true)
	if err != nil {
		return err
	}
	return d.click(ctx, operation, a, Press{Button: "left"})
}

func (d *Driver) click(ctx context.Context, operation policy.Operation, a aim, how Press) (err error) {
	if how.Double && a.Facts.Submits {
		return fault.New(fault.InvalidArgument, "a double click would submit the form twice; nothing was done").Try("click once").Quoting(plain(a.element.Line))
	}
	// Under X11 the middle button pastes the selection into a field.
	if how.Button == "middle" && a.Facts.Role != "link" {
		err = d.admit(ctx, policy.ClipboardAccess, a.element.frame, policy.Element{})
	}
	if err = errors.Join(err, d.admit(ctx, operation, a.element.frame, a.Facts)); err != nil {
		return err
	}
	if err := d.begin(ctx, a.element.frame); err != nil {
		return err
	}
	if a, err = d.confirm(ctx, a); err != nil {
		return err
	}
	if err := d.press(ctx, a, how, 1); err != nil || !how.Double {
		return err
	}
	// The first click may have put another control under the pointer, which is judged by itself.
	second, err := d.aimAtPoint(ctx, a.Point)
	if err == nil && second.Facts != a.Facts {
		err = d.admit(ctx, operation, second.element.frame, second.Facts)
	}
	if err != nil {
		return unlessStopped(err)
	}
	return d.press(ctx, second, how, 2)
}

// unlessStopped drops the error of input that opened a dialog or closed its page, and so did arrive.
func unlessStopped(err error) error {
	if errors.Is(err, browser.ErrDialog) || errors.Is(err, page.ErrNavigated) || errors.Is(err, browser.ErrClosed) {
		return nil
	}
	return err
}

func (d *Driver) press(ctx context.Context, a aim, how Press, count int) error {
	if err := d.run(ctx, a.element.frame, "guardPress", nil, a.element.Handle); err != nil {
		return err
	}
	err := d.button(ctx, a.Point, how, count, true)
	if err == nil {
		err = d.button(ctx, a.Point, how, count, false)
	}
	var outcome struct {
		Stray Line
		Gone  bool
	}
	if err == nil {
		err = a.element.frame.Run(ctx, scripts, "endPress", &outcome)
	}
	if outcome.Gone && count == 1 {
		return gone(a.element)
	} else if outcome.Stray != "" {
		a.Obstacle, a.Cover = "covered", outcome.Stray
		return a.failure()
	}
	return unlessStopped(err)
}

func (d *Driver) button(ctx context.Context, at Point, how Press, count int, down bool) error {
	held := 0
	event := proto.InputDispatchMouseEvent{
		Type: proto.InputDispatchMouseEventTypeMouseReleased, X: at.X, Y: at.Y,
		Button: proto.InputMouseButton(how.Button), Buttons: &held, ClickCount: count, Modifiers: how.Modifiers,
	}
	if down {
		event.Type, held = proto.InputDispatchMouseEventTypeMousePressed, buttonBits[how.Button]
	}
	return event.Call(d.page.Client(ctx))
}

// Hover moves the pointer to a spot. That sets no control off, so its label raises nothing.
func (d *Driver) Hover(ctx context.Context, s Spot) (Line, error) {
	in := d.top
	if !s.Target.IsZero() {
		e, err := d.Find(ctx, s.Target)
		if err == nil {
			_, err = d.aimAt(ctx, e, false, false)
		}
		if in = e.frame; err != nil {
			return "", err
		}
	}
	if err := d.admit(ctx, policy.Click, in, policy.Element{}); err != nil {
		return "", err
	}
	if err := d.begin(ctx, in); err != nil {
		return "", err
	}
	a, err := d.aimAtSpot(ctx, s, false)
	return a.element.Line, unlessStopped(err)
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
