package drive

import (
	"context"
	"encoding/json"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
)

// runInspection calls a script on an element, or on its frame's document if it has no handle.
func (d *Driver) runInspection(ctx context.Context, on dom.Element, function string, out any, args ...any) error {
	var value json.RawMessage
	if err := d.Look(ctx, on.Frame, "onElement", &value, function, on.Handle, append([]any{}, args...)); err != nil {
		return err
	}
	if string(value) == "null" {
		return dom.ErrNavigated
	}
	return json.Unmarshal(value, out)
}

// throughFrames visits a target, or the page, and then each iframe that a visit returns. It counts
// the frames that could not be read.
func (d *Driver) throughFrames(ctx context.Context, target Locator, visit func(dom.Element) ([]dom.Handle, error)) (unread int, err error) {
	var descend func(dom.Element) error
	descend = func(on dom.Element) error {
		iframes, err := visit(on)
		if err != nil {
			return err
		}
		for _, iframe := range iframes {
			inner, err := d.Enter(ctx, on.Frame, iframe)
			if err == nil {
				err = descend(dom.Element{Frame: inner})
			}
			if dom.Unreadable(err) {
				unread++
			} else if err != nil {
				return err
			}
		}
		return nil
	}
	start := dom.Element{Frame: d.Top}
	if !target.IsZero() {
		if start, err = d.Find(ctx, target); err != nil {
			return 0, err
		}
	}
	err = descend(start)
	return unread, err
}
