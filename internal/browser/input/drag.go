package input

import (
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/policy"
)

// DragBetween presses on one element and lets go on another. Both are judged as clicks.
func (a *Actor) DragBetween(ctx context.Context, start, end Aim) (err error) {
	for _, aim := range []Aim{start, end} {
		if err := a.Admit(ctx, policy.Click, aim.Element.Frame, aim.Facts); err != nil {
			return err
		}
	}
	if err := a.before(ctx, start.Element.Frame); err != nil {
		return err
	}
	if start, err = a.confirm(ctx, start); err != nil {
		return err
	}
	return dispatched(a.drag(ctx, start, end))
}

func (a *Actor) drag(ctx context.Context, start, end Aim) error {
	const steps = 6
	left := Press{Button: "left"}
	held, stop, err := a.Page.CatchDrag(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if err := a.button(ctx, start.Point, left, 1, true); err != nil {
		return err
	}
	var data *proto.InputDragData
	// Once the page has begun a drag of its own, the browser sends drag events and no mouse moves.
	move := func(to Point) error {
		if data != nil {
			return proto.InputDispatchDragEvent{Type: proto.InputDispatchDragEventTypeDragOver, X: to.X, Y: to.Y, Data: data}.Call(a.Page.Client(ctx))
		}
		if err := a.movePointer(ctx, to, 1); err != nil {
			return err
		}
		select {
		case data = <-held:
			return proto.InputDispatchDragEvent{Type: proto.InputDispatchDragEventTypeDragEnter, X: to.X, Y: to.Y, Data: data}.Call(a.Page.Client(ctx))
		case <-time.After(10 * time.Millisecond):
			return nil
		}
	}
	err = errors.Join(move(Point{start.X + 3, start.Y + 3}), move(Point{start.X + 6, start.Y + 6}))
	if end.Size != "" { // an element, which may have been scrolled away; what is being dragged may cover it
		if now, failed := a.Reach(ctx, end.Element, false, false); failed == nil && now.Obstacle == "out of view" {
			end, err = a.AimAt(ctx, end.Element, false, false)
		} else if failed == nil && now.Obstacle == "" {
			end = now
		}
	}
	for i := 1.0; i <= steps+1 && err == nil; i++ {
		part := min(1, i/steps)
		err = move(Point{start.X + (end.X-start.X)*part, start.Y + (end.Y-start.Y)*part})
	}
	if err == nil {
		err = a.admitDrop(ctx, start, end)
	}
	if err != nil {
		// Letting go outside the page drops nothing.
		end.Point = Point{-1, -1}
	}
	if data != nil {
		kind := map[bool]proto.InputDispatchDragEventType{true: proto.InputDispatchDragEventTypeDrop, false: proto.InputDispatchDragEventTypeDragCancel}[err == nil]
		err = errors.Join(err, proto.InputDispatchDragEvent{Type: kind, X: end.X, Y: end.Y, Data: data}.Call(a.Page.Client(ctx)))
	}
	return errors.Join(err, a.button(ctx, end.Point, left, 1, false))
}

// admitDrop judges what has come under the pointer during a drag.
func (a *Actor) admitDrop(ctx context.Context, start, end Aim) error {
	under, err := a.AimAtPoint(ctx, end.Point)
	if err != nil || under.Facts == end.Facts || under.Facts == start.Facts {
		return err
	}
	return a.Admit(ctx, policy.Click, under.Element.Frame, under.Facts)
}
