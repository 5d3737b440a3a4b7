package drive

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
)

// Point is a place in the viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Spot is where the pointer is to go: to an element, or else to a point.
type Spot struct {
	Target Locator
	Point  Point
}

// aim is a point of the tab at which the pointer reaches an element, and what a click there would set off.
type aim struct {
	Point
	Size     string
	Facts    policy.Element
	Obstacle string
	Cover    Line
	Holder   page.Handle // the nearest visible element around a hidden one

	element Element
}

var obstacles = map[string]string{
	"hidden": "is hidden", "disabled": "is disabled", "covered": "is covered by another", "moving": "keeps moving",
	"out of view": "cannot be scrolled into view", "deaf": "takes no pointer events",
}

func (a aim) failure() error {
	if a.Obstacle == "gone" {
		return gone(a.element)
	}
	about := plain(a.element.Line)
	if a.Cover != "" {
		about += "\ncovered by: " + plain(a.Cover)
	}
	return fault.New(fault.NotActionable, "the element %s; nothing was done to it", obstacles[a.Obstacle]).Quoting(about)
}

// reach looks once for a way to an element, through the frames around it.
func (d *Driver) reach(ctx context.Context, e Element, enabled, scroll bool) (a aim, err error) {
	err = d.run(ctx, e.frame, "reach", &a, e.Handle, enabled, scroll)
	for f := e.frame; err == nil && a.Obstacle == "" && f.parent != nil; f = f.parent {
		err = d.run(ctx, f.parent, "throughFrame", &a, f.iframe, a.Point)
	}
	if a.element = e; errors.Is(err, page.ErrNavigated) {
		return a, gone(e)
	}
	return a, err
}

// aimAt waits until an element is visible, steady, not covered and, if asked, enabled. With hover
// set it leaves the pointer on it, and then what it returns holds with the pointer there.
func (d *Driver) aimAt(ctx context.Context, e Element, enabled, hover bool) (aim, error) {
	var last aim
	for deadline, scroll := time.Now().Add(elementPatience), false; ; {
		a, err := d.reach(ctx, e, enabled, scroll)
		switch {
		case err != nil:
			return a, err
		case a.Obstacle == "" && (a == last || !hover):
			if strings.Contains(e.Line, "[hidden]") { // it was found before a hover showed it
				err = d.run(ctx, e.frame, "lineOf", &a.element.Line, e.Handle)
			}
			return a, err
		case a.Obstacle == "gone" || time.Now().After(deadline):
			if a.Obstacle == "" {
				a.Obstacle = "moving"
			}
			return a, a.failure()
		case a.Obstacle == "":
			err = d.movePointer(ctx, a.Point, 0)
			if err == nil && (e.frame != d.top || last.Size != "") {
				err = d.page.Rendered(ctx)
			}
		case a.Obstacle == "hidden" && a.Holder != 0 && a.Holder != last.Holder:
			err = d.hoverOver(ctx, Element{Handle: a.Holder, frame: e.frame})
		case last.Obstacle != "":
			err = page.Pause(ctx, pollInterval)
		}
		if err != nil {
			return a, err
		}
		last, scroll = a, a.Obstacle == "covered" || a.Obstacle == "out of view"
	}
}

// hoverOver shows the controls that an element keeps for when the pointer is on it.
func (d *Driver) hoverOver(ctx context.Context, holder Element) error {
	a, err := d.reach(ctx, holder, false, false)
	if err == nil && a.Obstacle != "" {
		a, err = d.reach(ctx, holder, false, true)
	}
	if err != nil || a.Obstacle != "" {
		return err
	}
	return d.movePointer(ctx, a.Point, 0)
}

// aimAtPoint finds what is under a point, in whatever frame.
func (d *Driver) aimAtPoint(ctx context.Context, at Point) (aim, error) {
	for f, inner := d.top, at; ; {
		var hit struct {
			aim
			Handle  page.Handle
			Line    Line
			IsFrame bool
		}
		err := d.look(ctx, f, "atPoint", &hit, inner)
		switch {
		case errors.Is(err, errClosedFrame):
			return aim{}, d.refuseFrame(ctx, f)
		case err != nil:
			return aim{}, err
		case hit.Handle == 0:
			return aim{}, fault.New(fault.InvalidArgument, "the point %g, %g is outside the viewport, which is %s", at.X, at.Y, hit.Size)
		case !hit.IsFrame:
			return aim{Point: at, Facts: hit.Facts, element: Element{Handle: hit.Handle, Line: hit.Line, frame: f}}, nil
		}
		if f, err = d.enter(ctx, f, hit.Handle); err != nil {
			return aim{}, err
		}
		inner = hit.Point
	}
}

// refuseFrame returns the logged denial of a frame that the policy would not open.
func (d *Driver) refuseFrame(ctx context.Context, f *frame) error {
	if err := d.page.AdmitAt(ctx, d.scope, policy.ReadContent, f.address); err != nil {
		return err
	}
	return fault.New(fault.Denied, "%v", errClosedFrame)
}

// aimAtSpot leaves the pointer on a spot.
func (d *Driver) aimAtSpot(ctx context.Context, s Spot, enabled bool) (aim, error) {
	if s.Target.IsZero() {
		if _, err := d.aimAtPoint(ctx, s.Point); err != nil {
			return aim{}, err
		}
		if err := d.movePointer(ctx, s.Point, 0); err != nil {
			return aim{}, err
		}
		return d.aimAtPoint(ctx, s.Point)
	}
	e, err := d.Find(ctx, s.Target)
	if err != nil {
		return aim{}, err
	}
	return d.aimAt(ctx, e, enabled, true)
}

func (d *Driver) request(ctx context.Context, operation policy.Operation, in *frame, facts policy.Element) (policy.Request, error) {
	for f := in; f.parent != nil; f = f.parent {
		if wall := intervention.Recognize(intervention.Signals{Frames: []string{f.address}}); wall.Found() {
			d.scope.Refuse(operation, fault.Paused)
			return policy.Request{}, fault.New(fault.Paused, "that is in %s, which only the human may touch", wall.Kind)
		}
	}
	request := policy.Request{Operation: operation, URL: in.address, Provider: d.page.Provider(), Element: facts}
	if in.address == d.top.address {
		return request, nil
	}
	// A rule about a page holds for what is in its frames too.
	around := request
	around.URL = d.top.address
	return request, d.scope.Admit(ctx, around)
}

// admit asks the guard for an operation on an element.
func (d *Driver) admit(ctx context.Context, operation policy.Operation, in *frame, facts policy.Element) error {
	request, err := d.request(ctx, operation, in, facts)
	if err == nil {
		err = d.scope.Admit(ctx, request)
	}
	if err == nil && facts.Submits && operation != policy.SubmitForm {
		d.maySubmit = true
		d.endHolds(ctx)
	}
	return err
}

var errChanged = fault.New(fault.NotActionable, "the element changed while it was being judged; nothing was done to it").Try("take a new snapshot")

// confirm sees that a click would still do what was admitted: the human may have taken minutes.
func (d *Driver) confirm(ctx context.Context, a aim) (aim, error) {
	if a.Size == "" {
		now, err := d.aimAtPoint(ctx, a.Point)
		if err == nil && (now.Facts != a.Facts || now.element.Handle != a.element.Handle) {
			err = errChanged
		}
		return a, err
	}
	now, err := d.reach(ctx, a.element, false, false)
	switch {
	case err != nil:
		return a, err
	case now.Obstacle != "":
		return a, now.failure()
	case now.Facts != a.Facts:
		return a, errChanged
	}
	return now, nil
}

func (d *Driver) movePointer(ctx context.Context, to Point, held int) error {
	return d.page.GuidePointer(ctx, to.X, to.Y, func(x, y float64) error {
		move := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseMoved, X: x, Y: y, Buttons: &held}
		if held != 0 {
			move.Button = proto.InputMouseButtonLeft
		}
		return move.Call(d.page.Client(ctx))
	})
}
