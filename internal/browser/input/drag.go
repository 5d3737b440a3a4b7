package input

import (
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/rawinput"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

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

func (a *Actor) dragBetween(ctx context.Context, start, end hitTarget) error {
	// admitDrop checks the end again where the pointer is released.
	if _, err := a.admit(ctx, action{operation: policy.Click, in: end.Element.Frame, facts: end.Facts}); err != nil {
		return err
	}
	admission, err := a.admit(ctx, a.onTarget(ctx, policy.Click, &start))
	if err != nil {
		return err
	}
	return dispatched(a.drag(ctx, admission, start, end))
}

func (a *Actor) drag(ctx context.Context, admission guard.Admission, start, end hitTarget) (err error) {
	const steps = 6
	left := Press{Button: "left"}
	// Interception keeps the system from taking the drag over.
	intercepted := make(chan *proto.InputDragData, 1)
	defer a.Page.Listen(func(event *cdp.Event) {
		devtools.On(event, func(e *proto.InputDragIntercepted) {
			select {
			case intercepted <- e.Data:
			default:
			}
		})
	})()
	if err := a.send(ctx, admission, proto.InputSetInterceptDrags{Enabled: true}); err != nil {
		return err
	}
	defer func() {
		_ = proto.InputSetInterceptDrags{}.Call(rawinput.Through(a.Page.BackgroundClient(context.WithoutCancel(ctx), tab.FrameHost{})))
	}()
	if err := a.button(ctx, admission, start.Point, left, 1, true); err != nil {
		return err
	}
	var data *proto.InputDragData
	// Once the page has begun a drag of its own, the browser sends drag events and no mouse moves.
	move := func(to dom.Point) error {
		if data != nil {
			return a.send(ctx, admission, proto.InputDispatchDragEvent{Type: proto.InputDispatchDragEventTypeDragOver, X: to.X, Y: to.Y, Data: data})
		}
		if err := a.movePointer(ctx, to, 1); err != nil {
			return err
		}
		select {
		case data = <-intercepted:
			return a.send(ctx, admission, proto.InputDispatchDragEvent{Type: proto.InputDispatchDragEventTypeDragEnter, X: to.X, Y: to.Y, Data: data})
		case <-time.After(10 * time.Millisecond):
			return nil
		}
	}
	err = errors.Join(move(dom.Point{X: start.X + 3, Y: start.Y + 3}), move(dom.Point{X: start.X + 6, Y: start.Y + 6}))
	if end.Size != "" { // an element, which may have been scrolled away; what is being dragged may cover it
		if now, failed := a.hitTest(ctx, end.Element, false, false); failed == nil && now.Obstacle == "out of view" {
			end, err = a.awaitActionable(ctx, end.Element, false, false)
		} else if failed == nil && now.Obstacle == "" {
			end = now
		}
	}
	for i := 1.0; i <= steps+1 && err == nil; i++ {
		part := min(1, i/steps)
		err = move(dom.Point{X: start.X + (end.X-start.X)*part, Y: start.Y + (end.Y-start.Y)*part})
	}
	if err == nil {
		err = a.admitDrop(ctx, start, end)
	}
	if err != nil {
		// Releasing outside the page drops nothing.
		end.Point = dom.Point{X: -1, Y: -1}
	}
	if data != nil {
		kind := map[bool]proto.InputDispatchDragEventType{true: proto.InputDispatchDragEventTypeDrop, false: proto.InputDispatchDragEventTypeDragCancel}[err == nil]
		err = errors.Join(err, a.send(ctx, admission, proto.InputDispatchDragEvent{Type: kind, X: end.X, Y: end.Y, Data: data}))
	}
	return errors.Join(err, a.button(ctx, admission, end.Point, left, 1, false))
}

// admitDrop judges what has come under the pointer during a drag.
func (a *Actor) admitDrop(ctx context.Context, start, end hitTarget) error {
	under, err := a.hitTestPoint(ctx, end.Point)
	if err != nil || under.Facts == end.Facts || under.Facts == start.Facts {
		return err
	}
	_, err = a.admit(ctx, a.onTarget(ctx, policy.Click, &under))
	return err
}
