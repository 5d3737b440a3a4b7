package drive

import (
	"context"
	"errors"
	"fmt"
	"time"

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
	for _, a := range []aim{start, end} {
		if err := d.admit(ctx, policy.Click, a.element.frame, a.Facts); err != nil {
			return "", "", err
		}
	}
	if err := d.begin(ctx, start.element.frame); err != nil {
		return "", "", err
	}
	if start, err = d.confirm(ctx, start); err != nil {
		return "", "", err
	}
	d.watch.dragged = start.element.Line
	return start.element.Line, end.element.Line, unlessStopped(d.drag(ctx, start, end))
}

func (d *Driver) drag(ctx context.Context, start, end aim) error {
	const steps = 6
	left := Press{Button: "left"}
	held, stop, err := d.page.CatchDrag(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if err := d.button(ctx, start.Point, left, 1, true); err != nil {
		return err
	}
	var data *proto.InputDragData
	// Once the page has begun a drag of its own, the browser sends drag events and no mouse moves.
	move := func(to Point) error {
		if data != nil {
			return proto.InputDispatchDragEvent{Type: proto.InputDispatchDragEventTypeDragOver, X: to.X, Y: to.Y, Data: data}.Call(d.page.Client(ctx))
		}
		if err := d.movePointer(ctx, to, 1); err != nil {
			return err
		}
		select {
		case data = <-held:
			return proto.InputDispatchDragEvent{Type: proto.InputDispatchDragEventTypeDragEnter, X: to.X, Y: to.Y, Data: data}.Call(d.page.Client(ctx))
		case <-time.After(10 * time.Millisecond):
			return nil
		}
	}
	err = errors.Join(move(Point{start.X + 3, start.Y + 3}), move(Point{start.X + 6, start.Y + 6}))
	if end.Size != "" { // an element, which may have been scrolled away; what is being dragged may cover it
		if now, failed := d.reach(ctx, end.element, false, false); failed == nil && now.Obstacle == "out of view" {
			end, err = d.aimAt(ctx, end.element, false, false)
		} else if failed == nil && now.Obstacle == "" {
			end = now
		}
	}
	for i := 1.0; i <= steps+1 && err == nil; i++ {
		part := min(1, i/steps)
		err = move(Point{start.X + (end.X-start.X)*part, start.Y + (end.Y-start.Y)*part})
	}
	if err == nil {
		err = d.admitDrop(ctx, start, end)
	}
	if err != nil {
		// Letting go outside the page drops nothing.
		end.Point = Point{-1, -1}
	}
	if data != nil {
		kind := map[bool]proto.InputDispatchDragEventType{true: proto.InputDispatchDragEventTypeDrop, false: proto.InputDispatchDragEventTypeDragCancel}[err == nil]
		err = errors.Join(err, proto.InputDispatchDragEvent{Type: kind, X: end.X, Y: end.Y, Data: data}.Call(d.page.Client(ctx)))
	}
	return errors.Join(err, d.button(ctx, end.Point, left, 1, false))
}

// admitDrop judges what has come under the pointer during a drag.
func (d *Driver) admitDrop(ctx context.Context, start, end aim) error {
	under, err := d.aimAtPoint(ctx, end.Point)
	if err != nil || under.Facts == end.Facts || under.Facts == start.Facts {
		return err
	}
	return d.admit(ctx, policy.Click, under.element.frame, under.Facts)
}

// Scroll turns the wheel over a spot, or over the page if there is none. With no distance it brings
// the target into view. It returns where the box that scrolls has got to.
func (d *Driver) Scroll(ctx context.Context, s *Spot, across, down float64, inScreens bool) (string, error) {
	var at struct {
		Point
		Width, Height float64
	}
	if err := d.look(ctx, d.top, "scrollingPoint", &at); err != nil {
		return "", err
	}
	if inScreens {
		across, down = across*at.Width, down*at.Height
	}
	in := d.top
	if s != nil && !s.Target.IsZero() {
		e, err := d.Find(ctx, s.Target)
		if err == nil {
			err = d.begin(ctx, e.frame)
		}
		if err != nil {
			return "", err
		}
		box, err := d.Box(ctx, e)
		if across == 0 && down == 0 || err != nil {
			return fmt.Sprintf("It is in view, at %.0f, %.0f.", box.X, box.Y), err
		}
		a, err := d.aimAt(ctx, e, false, false)
		if at.Point, in = a.Point, e.frame; err != nil {
			return "", err
		}
	} else if s != nil {
		a, err := d.aimAtPoint(ctx, s.Point)
		if at.Point, in = a.Point, a.element.frame; err != nil {
			return "", err
		}
	}
	if err := d.begin(ctx, in); err != nil {
		return "", err
	}
	return d.wheel(ctx, at.Point, across, down)
}

type scrollPlace struct{ Left, Top, Across, Down int }

func (d *Driver) wheel(ctx context.Context, at Point, across, down float64) (string, error) {
	under, err := d.aimAtPoint(ctx, at)
	if err != nil {
		return "", err
	}
	look := func() (place scrollPlace) {
		err = errors.Join(err, d.run(ctx, under.element.frame, "scrollAround", &place, under.element.Handle))
		return place
	}
	before := look()
	wheel := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y, DeltaX: across, DeltaY: down}
	err = errors.Join(err, d.movePointer(ctx, at, 0), wheel.Call(d.page.Client(ctx)))
	now := before
	for started := time.Now(); err == nil && time.Since(started) < time.Second; {
		last := now
		err = d.page.Rendered(ctx)
		if now = look(); now == last && (now != before || time.Since(started) > reactionPatience) {
			break
		}
	}
	d.watch.quiet = true
	place := fmt.Sprintf("%d of %d pixels down", now.Top, now.Down)
	if now.Across > 0 {
		place += fmt.Sprintf(" and %d of %d across", now.Left, now.Across)
	}
	if now.Top == before.Top && now.Left == before.Left {
		return "The wheel was turned, but nothing scrolled: it is still " + place + ".", unlessStopped(err)
	}
	return "Scrolled to " + place + ".", unlessStopped(err)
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
