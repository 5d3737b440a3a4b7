package drive

import (
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/policy"
)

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
