package input

import (
	"context"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
)

// PressKey presses a key on a target, or wherever the focus is, and returns that element.
func (d *Driver) PressKey(ctx context.Context, l dom.Locator, c Chord) (dom.Line, error) {
	if !l.IsZero() {
		e, err := d.Find(ctx, l)
		if err == nil {
			_, err = d.awaitActionable(ctx, e, true, false)
		}
		if err == nil {
			err = d.focus(ctx, e, "")
		}
		if err != nil {
			return dom.Line{}, err
		}
	}
	return d.pressKey(ctx, c)
}

func (d *Driver) pressKey(ctx context.Context, c Chord) (dom.Line, error) {
	line, err := d.pressFocused(ctx, c)
	if err == nil {
		d.watch.quiet = !c.Activates()
	}
	return line, err
}

// FocusMovedFrom returns the element that has the focus, unless that is the given one.
func (d *Driver) FocusMovedFrom(ctx context.Context, was dom.Line) dom.Line {
	now, err := d.findKeyTarget(ctx, Chord{})
	if err != nil || now.Line == was || dom.RefIn(now.Line) == dom.RefIn(was) || strings.HasPrefix(now.Line.String(), "body") {
		return dom.Line{}
	}
	return now.Line
}
