package input

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

// hitTarget is a point of the tab at which the pointer reaches an element, and what a click there would set off.
type hitTarget struct {
	dom.Point
	Size     string
	Facts    policy.Element
	Obstacle string
	Cover    dom.Line
	Holder   dom.Handle // the nearest visible element around a hidden one

	Element dom.Element `json:"-"`
}

var obstacles = map[string]string{
	"hidden": "is hidden", "disabled": "is disabled", "covered": "is covered by another", "moving": "keeps moving",
	"out of view": "cannot be scrolled into view", "deaf": "takes no pointer events",
}

// failure is the error for the obstacle.
func (aim hitTarget) failure() error {
	if aim.Obstacle == "gone" {
		return aim.Element.Gone()
	}
	about := aim.Element.Line.String()
	if !aim.Cover.IsEmpty() {
		about += "\ncovered by: " + aim.Cover.String()
	}
	return fault.New(fault.NotActionable, "the element %s; nothing was done to it", obstacles[aim.Obstacle]).Quoting(about)
}

// hitTest looks once for a way to an element, through the frames around it.
func (a *Actor) hitTest(ctx context.Context, e dom.Element, enabled, scroll bool) (aim hitTarget, err error) {
	err = a.Run(ctx, e.Frame, "reach", &aim, e.Handle, enabled, scroll)
	for f := e.Frame; err == nil && aim.Obstacle == "" && f.Parent != nil; f = f.Parent {
		err = a.Run(ctx, f.Parent, "throughFrame", &aim, f.Iframe, aim.Point)
	}
	if aim.Element = e; errors.Is(err, dom.ErrNavigated) {
		return aim, e.Gone()
	}
	return aim, err
}

// aimAt waits until an element is visible, steady, not covered and, if asked, enabled. With hover
// set it leaves the pointer on it, and then what it returns holds with the pointer there.
func (a *Actor) aimAt(ctx context.Context, e dom.Element, enabled, hover bool) (hitTarget, error) {
	var last hitTarget
	for deadline, scroll := time.Now().Add(dom.ElementTimeout), false; ; {
		aim, err := a.hitTest(ctx, e, enabled, scroll)
		switch {
		case err != nil:
			return aim, err
		case aim.Obstacle == "" && (aim == last || !hover):
			if strings.Contains(e.Line.String(), "[hidden]") { // it was found before a hover showed it
				err = a.Run(ctx, e.Frame, "lineOf", &aim.Element.Line, e.Handle)
			}
			return aim, err
		case aim.Obstacle == "gone" || time.Now().After(deadline):
			if aim.Obstacle == "" {
				aim.Obstacle = "moving"
			}
			return aim, aim.failure()
		case aim.Obstacle == "":
			err = a.movePointer(ctx, aim.Point, 0)
			if err == nil && (e.Frame != a.Top || last.Size != "") {
				err = a.Page.Rendered(ctx)
			}
		case aim.Obstacle == "hidden" && aim.Holder != 0 && aim.Holder != last.Holder:
			err = a.hoverOver(ctx, dom.Element{Handle: aim.Holder, Frame: e.Frame})
		case last.Obstacle != "":
			err = wait.Sleep(ctx, dom.PollInterval)
		}
		if err != nil {
			return aim, err
		}
		last, scroll = aim, aim.Obstacle == "covered" || aim.Obstacle == "out of view"
	}
}

// hoverOver shows the controls that an element keeps for when the pointer is on it.
func (a *Actor) hoverOver(ctx context.Context, holder dom.Element) error {
	aim, err := a.hitTest(ctx, holder, false, false)
	if err == nil && aim.Obstacle != "" {
		aim, err = a.hitTest(ctx, holder, false, true)
	}
	if err != nil || aim.Obstacle != "" {
		return err
	}
	return a.movePointer(ctx, aim.Point, 0)
}

// aimAtPoint finds what is under a point, in whatever frame.
func (a *Actor) aimAtPoint(ctx context.Context, at dom.Point) (hitTarget, error) {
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

// onAim is an action at a point. The aim is brought up to date after its admission.
func (a *Actor) onAim(ctx context.Context, operation policy.Operation, aim *hitTarget) action {
	return action{operation: operation, in: aim.Element.Frame, facts: aim.Facts, unchanged: func() (err error) {
		*aim, err = a.confirm(ctx, *aim)
		return err
	}}
}

// confirm sees that a click would still do what was admitted: the human may have taken minutes.
func (a *Actor) confirm(ctx context.Context, aim hitTarget) (hitTarget, error) {
	if aim.Size == "" {
		now, err := a.aimAtPoint(ctx, aim.Point)
		if err == nil && (now.Facts != aim.Facts || now.Element.Handle != aim.Element.Handle) {
			err = ErrChanged
		}
		return aim, err
	}
	now, err := a.hitTest(ctx, aim.Element, false, false)
	switch {
	case err != nil:
		return aim, err
	case now.Obstacle != "":
		return aim, now.failure()
	case now.Facts != aim.Facts:
		return aim, ErrChanged
	}
	return now, nil
}

func (a *Actor) movePointer(ctx context.Context, to dom.Point, held int) error {
	return a.Page.Pointer.Travel(ctx, to.X, to.Y, func(x, y float64) error {
		move := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseMoved, X: x, Y: y, Buttons: &held}
		if held != 0 {
			move.Button = proto.InputMouseButtonLeft
		}
		return a.send(ctx, a.pointing, move)
	})
}

// hoverAt leaves the pointer on a point, and returns what is there once it is.
func (a *Actor) hoverAt(ctx context.Context, at dom.Point) (hitTarget, error) {
	if _, err := a.aimAtPoint(ctx, at); err != nil {
		return hitTarget{}, err
	}
	if err := a.movePointer(ctx, at, 0); err != nil {
		return hitTarget{}, err
	}
	return a.aimAtPoint(ctx, at)
}
