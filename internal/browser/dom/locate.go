package dom

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// matches is what a locator finds in all of a page's frames.
type matches struct {
	Count, Present int
	Matches        []Element

	// next, unless it is zero, is run ahead on a frame's only match, whose handle goes before its arguments.
	next ScriptCall
}

func (v *View) search(ctx context.Context, f *Frame, l Locator, all *matches) error {
	var found struct {
		matches
		Frames  []Handle
		Invalid string
		Next    json.RawMessage
	}
	if err := v.Observe(ctx, f, "locate", &found, l.steps, all.next.function, all.next.args); err != nil {
		return err
	}
	if found.Next != nil {
		v.ahead = []ranAhead{{f, Script(all.next.function, nil, append([]any{found.Matches[0].Handle}, all.next.args...)...), found.Next}}
	}
	if found.Invalid != "" {
		return fault.New(fault.InvalidArgument, "the target %.200q is not valid: %s", l, found.Invalid)
	}
	all.Count, all.Present = all.Count+found.Count, all.Present+found.Present
	for _, match := range found.Matches {
		match.Frame = f
		all.Matches = append(all.Matches, match)
	}
	for _, iframe := range found.Frames {
		inner, err := v.Enter(ctx, f, iframe)
		if err == nil {
			err = v.search(ctx, inner, l, all)
		}
		if err != nil && !Unreadable(err) {
			return err
		}
	}
	return nil
}

// Find returns the one element that a locator matches, waiting up to ElementTimeout for it.
func (v *View) Find(ctx context.Context, l Locator) (Element, error) {
	return v.FindFor(ctx, l, ScriptCall{})
}

// FindFor is Find for a caller that will next run a script on the element, with its handle as the first argument.
func (v *View) FindFor(ctx context.Context, l Locator, next ScriptCall) (Element, error) {
	var found matches
	_, err := wait.For(ctx, ElementTimeout, 2*PollInterval, func() (bool, error) {
		found = matches{next: next}
		err := v.search(ctx, v.Top, l, &found)
		return found.Count > 0 || l.steps[0].Kind == "ref", err
	})
	switch {
	case err != nil:
		return Element{}, err
	case found.Count == 1:
		v.recordQuery(ctx, l, found.Matches[0])
		return found.Matches[0], nil
	case found.Count > 1:
		return Element{}, ambiguity(l, found)
	case l.steps[0].Kind == "ref":
		return Element{}, fault.New(fault.StaleRef, "no element has the ref %s now: it has left the page, or is of another tab", l).Try("take a new snapshot")
	}
	return Element{}, fault.New(fault.NotFound, "nothing matches %.200q", l).Try("see what is there with webpuppet_snapshot and find")
}

// Shows reports whether anything that a locator matches is visible now.
func (v *View) Shows(ctx context.Context, l Locator) (bool, error) {
	var found matches
	err := v.search(ctx, v.Top, l, &found)
	return found.Present > 0, err
}

// Retrying repeats work while its element leaves the page before any input reaches it, as on a page that renders
// itself again. A ref names one element, so it gets one try.
func Retrying(l Locator, work func() error) error {
	for deadline := time.Now().Add(ElementTimeout); ; {
		if err := work(); !fault.Is(err, fault.StaleRef) || l.IsZero() || l.steps[0].Kind == "ref" || time.Now().After(deadline) {
			return err
		}
	}
}

func ambiguity(l Locator, found matches) error {
	const maxListed = 8
	var list []string
	for _, match := range found.Matches[:min(len(found.Matches), maxListed)] {
		list = append(list, "- "+match.InRow.String())
	}
	if more := found.Count - len(list); more > 0 {
		list = append(list, fmt.Sprintf("- and %d more", more))
	}
	return fault.New(fault.AmbiguousTarget, "%.200q matches %d elements", l, found.Count).Try("give the ref of one, or an exact name").Quoting(strings.Join(list, "\n"))
}

// Box returns an element's place in the tab's viewport, once it has been scrolled into view.
func (v *View) Box(ctx context.Context, e Element) (Box, error) {
	var box *Box
	if err := v.Run(ctx, e.Frame, "boxOf", &box, e.Handle); err != nil {
		return Box{}, err
	}
	if box == nil {
		return Box{}, fault.New(fault.NotActionable, "the element is hidden").Quoting(e.Line.String())
	}
	if e.Frame.Parent != nil {
		_ = v.Page.Rendered(ctx) // a frame in another process scrolls its parent a moment later
	}
	for f := e.Frame; f.Parent != nil; f = f.Parent {
		var outer struct{ X, Y, Scale float64 }
		if err := v.Run(ctx, f.Parent, "pointInParent", &outer, f.Iframe, Point{X: box.X, Y: box.Y}); err != nil {
			return Box{}, err
		}
		*box = Box{X: outer.X, Y: outer.Y, Width: box.Width * outer.Scale, Height: box.Height * outer.Scale}
	}
	return *box, nil
}

// Line is one line of a snapshot.
type Line = untrusted.Text

// Element is one node. It is never looked up again, so an action reaches the node that the guard allowed.
type Element struct {
	Handle Handle
	Line   Line
	InRow  Line
	Frame  *Frame `json:"-"`
}

// Gone is the error for an element that has left the page.
func (e Element) Gone() error {
	return fault.New(fault.StaleRef, "the element has left the page").Try("take a new snapshot").Quoting(e.Line.String())
}

// Point is a place in the viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// ElementTimeout is how long an element is given to appear, or to become usable.
const ElementTimeout = 2500 * time.Millisecond

// RefIn returns the [ref=…] in a line, or "".
func RefIn(line Line) string { return refInLine().FindString(line.String()) }
