package drive

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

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
