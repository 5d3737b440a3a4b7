package input

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
)

// Scroll turns the wheel over a spot, or over the page if there is none. With no distance it brings the target into
// view. It returns a description of the new scroll position.
func (d *Driver) Scroll(ctx context.Context, s *Spot, across, down float64, inScreens bool) (string, error) {
	var at struct {
		dom.Point
		Width, Height float64
	}
	if err := d.Observe(ctx, d.Top, "scrollingPoint", &at); err != nil {
		return "", err
	}
	if inScreens {
		across, down = across*at.Width, down*at.Height
	}
	in := d.Top
	if s != nil && !s.Target.IsZero() {
		e, err := d.Find(ctx, s.Target)
		if err == nil {
			err = d.begin(ctx, e.Frame)
		}
		if err != nil {
			return "", err
		}
		box, err := d.Box(ctx, e)
		if across == 0 && down == 0 || err != nil {
			return fmt.Sprintf("It is in view, at %.0f, %.0f.", box.X, box.Y), err
		}
		a, err := d.awaitActionable(ctx, e, false, false)
		if at.Point, in = a.Point, e.Frame; err != nil {
			return "", err
		}
	} else if s != nil {
		a, err := d.hitTestPoint(ctx, s.Point)
		if at.Point, in = a.Point, a.Element.Frame; err != nil {
			return "", err
		}
	}
	if err := d.begin(ctx, in); err != nil {
		return "", err
	}
	return d.wheel(ctx, at.Point, across, down)
}

type scrollPosition struct{ Left, Top, Across, Down int }

func (d *Driver) wheel(ctx context.Context, at dom.Point, across, down float64) (string, error) {
	under, err := d.hitTestPoint(ctx, at)
	if err != nil {
		return "", err
	}
	read := func() (place scrollPosition) {
		err = errors.Join(err, d.Run(ctx, under.Element.Frame, "scrollPosition", &place, under.Element.Handle))
		return place
	}
	before := read()
	turn := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y, DeltaX: across, DeltaY: down}
	err = errors.Join(err, d.movePointer(ctx, at, 0), d.send(ctx, d.pageAdmission, turn))
	now := before
	for started := time.Now(); err == nil && time.Since(started) < time.Second; {
		last := now
		err = d.Page.Rendered(ctx)
		if now = read(); now == last && (now != before || time.Since(started) > reactionTimeout) {
			break
		}
	}
	d.watch.quiet = true
	place := fmt.Sprintf("%d of %d pixels down", now.Top, now.Down)
	if now.Across > 0 {
		place += fmt.Sprintf(" and %d of %d across", now.Left, now.Across)
	}
	if now.Top == before.Top && now.Left == before.Left {
		return "The wheel was turned, but nothing scrolled: it is still " + place + ".", dom.IgnoreInterruption(err)
	}
	return "Scrolled to " + place + ".", dom.IgnoreInterruption(err)
}
