package input

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

// hitTarget is a point of the tab at which the pointer hits an element, with the facts of what a click there would activate.
type hitTarget struct {
	dom.Point
	Size            string
	Still           bool // nothing on the page is being animated
	Facts           policy.Element
	Obstacle        string
	Cover           dom.Line
	VisibleAncestor dom.Handle // the nearest visible ancestor of a hidden element

	Element dom.Element `json:"-"`
}

var obstacles = map[string]string{
	"hidden": "is hidden", "disabled": "is disabled", "covered": "is covered by another", "moving": "keeps moving",
	"out of view": "cannot be scrolled into view", "no pointer events": "takes no pointer events",
	"inert": "is inert, as the page behind an open dialog or menu often is",
}

// failure is the error for the obstacle.
func (target hitTarget) failure() error {
	if target.Obstacle == "gone" {
		return target.Element.Gone()
	}
	about := target.Element.Line.String()
	if !target.Cover.IsEmpty() {
		about += "\ncovered by: " + target.Cover.String()
	}
	return fault.New(fault.NotActionable, "the element %s; nothing was done to it", obstacles[target.Obstacle]).Quoting(about)
}

// hitTest looks once for a point at which the pointer hits an element, through the frames around it.
func (a *Actor) hitTest(ctx context.Context, e dom.Element, enabled, scroll bool) (target hitTarget, err error) {
	err = a.Run(ctx, e.Frame, "hitTest", &target, e.Handle, enabled, scroll)
	for f := e.Frame; err == nil && target.Obstacle == "" && f.Parent != nil; f = f.Parent {
		err = a.Run(ctx, f.Parent, "pointInParent", &target, f.Iframe, target.Point)
	}
	if target.Element = e; errors.Is(err, dom.ErrNavigated) {
		return target, e.Gone()
	}
	return target, err
}

// awaitActionable waits until an element is visible, stable, not covered and, if asked, enabled. With hover set it leaves the
// pointer on the element, and the result is valid with the pointer there.
func (a *Actor) awaitActionable(ctx context.Context, e dom.Element, enabled, hover bool) (hitTarget, error) {
	var last hitTarget
	for deadline, scroll := time.Now().Add(dom.ElementTimeout), false; ; {
		target, err := a.hitTest(ctx, e, enabled, scroll)
		switch last.Still = target.Still; {
		case err != nil:
			return target, err
		case target.Obstacle == "" && (target == last || !hover):
			if strings.Contains(e.Line.String(), "[hidden]") { // it was found before a hover showed it
				err = a.Run(ctx, e.Frame, "lineOf", &target.Element.Line, e.Handle)
			}
			return target, err
		case target.Obstacle == "gone" || time.Now().After(deadline):
			if target.Obstacle == "" {
				target.Obstacle = "moving"
			}
			return target, target.failure()
		case target.Obstacle == "":
			err = a.moveOnto(ctx, target)
			if err == nil && (e.Frame != a.Top || last.Size != "") {
				err = a.Page.Rendered(ctx)
			}
		case target.Obstacle == "hidden" && target.VisibleAncestor != 0 && target.VisibleAncestor != last.VisibleAncestor:
			err = a.hoverOver(ctx, dom.Element{Handle: target.VisibleAncestor, Frame: e.Frame})
		case last.Obstacle != "":
			err = wait.Sleep(ctx, dom.PollInterval)
		}
		if err != nil {
			return target, err
		}
		last, scroll = target, target.Obstacle == "covered" || target.Obstacle == "out of view"
	}
}

// hoverOver reveals the controls that an element shows only on hover.
func (a *Actor) hoverOver(ctx context.Context, ancestor dom.Element) error {
	target, err := a.hitTest(ctx, ancestor, false, false)
	if err == nil && target.Obstacle != "" {
		target, err = a.hitTest(ctx, ancestor, false, true)
	}
	if err != nil || target.Obstacle != "" {
		return err
	}
	return a.movePointer(ctx, target.Point, 0)
}

// hitTestPoint finds what is under a point, in whatever frame.
func (a *Actor) hitTestPoint(ctx context.Context, at dom.Point) (hitTarget, error) {
	for f, inner := a.Top, at; ; {
		var hit struct {
			hitTarget
			Handle  dom.Handle
			Line    dom.Line
			IsFrame bool
		}
		err := a.Observe(ctx, f, "atPoint", &hit, inner)
		switch {
		case errors.Is(err, dom.ErrClosedFrame):
			return hitTarget{}, a.RefuseFrame(ctx, f)
		case err != nil:
			return hitTarget{}, err
		case hit.Handle == 0:
			return hitTarget{}, fault.New(fault.InvalidArgument, "the point %g, %g is outside the viewport, which is %s", at.X, at.Y, hit.Size)
		case !hit.IsFrame:
			return hitTarget{Point: at, Facts: hit.Facts, Element: dom.Element{Handle: hit.Handle, Line: hit.Line, Frame: f}}, nil
		}
		if f, err = a.Enter(ctx, f, hit.Handle); err != nil {
			return hitTarget{}, err
		}
		inner = hit.Point
	}
}

// onTarget returns an action at a point. The target is refreshed after its admission.
func (a *Actor) onTarget(ctx context.Context, operation policy.Operation, target *hitTarget) action {
	act := action{operation: operation, in: target.Element.Frame, facts: target.Facts, unchanged: func() (err error) {
		*target, err = a.confirm(ctx, *target)
		return err
	}}
	if target.Size != "" {
		act.reads = []dom.ScriptCall{dom.Script("hitTest", nil, target.Element.Handle, false, false)}
	}
	return act
}

// confirm checks that a click would still do what was admitted, as the human may have taken minutes.
func (a *Actor) confirm(ctx context.Context, target hitTarget) (hitTarget, error) {
	if target.Size == "" {
		now, err := a.hitTestPoint(ctx, target.Point)
		if err == nil && (now.Facts != target.Facts || now.Element.Handle != target.Element.Handle) {
			err = ErrChanged
		}
		return target, err
	}
	now, err := a.hitTest(ctx, target.Element, false, false)
	switch {
	case err != nil:
		return target, err
	case now.Obstacle != "":
		return target, now.failure()
	case now.Facts != target.Facts:
		return target, ErrChanged
	}
	return now, nil
}

func (a *Actor) movePointer(ctx context.Context, to dom.Point, held int) error {
	return a.Page.Pointer.Travel(ctx, to.X, to.Y, func(x, y float64) error {
		move := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseMoved, X: x, Y: y, Buttons: &held}
		if held != 0 {
			move.Button = proto.InputMouseButtonLeft
		}
		return a.send(ctx, a.pageAdmission, move)
	})
}

// moveOnto moves the pointer to a target. The browser holds a move back until its next frame, which shows whether the
// target is moving. On a still page a release of no button, which no page is told of, makes it deliver the move at once.
func (a *Actor) moveOnto(ctx context.Context, target hitTarget) error {
	if target.Still {
		var releasing sync.WaitGroup
		moving, moved := context.WithCancel(ctx)
		releasing.Go(func() {
			if wait.Sleep(moving, heldBack) == nil {
				_ = a.send(ctx, a.pageAdmission, proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseReleased, X: target.X, Y: target.Y})
			}
		})
		defer releasing.Wait()
		defer moved()
	}
	return a.movePointer(ctx, target.Point, 0)
}

// heldBack is how long a move goes unanswered before it is taken to wait for a frame.
const heldBack = 500 * time.Microsecond

// hoverAt leaves the pointer on a point, and returns what is there once it is.
func (a *Actor) hoverAt(ctx context.Context, at dom.Point) (hitTarget, error) {
	if _, err := a.hitTestPoint(ctx, at); err != nil {
		return hitTarget{}, err
	}
	if err := a.movePointer(ctx, at, 0); err != nil {
		return hitTarget{}, err
	}
	return a.hitTestPoint(ctx, at)
}
