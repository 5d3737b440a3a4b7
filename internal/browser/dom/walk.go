package dom

import (
	"context"
	"encoding/json"
)

// RunOn calls a script on an element, or on its frame's document if it has no handle.
func (v *View) RunOn(ctx context.Context, on Element, function string, out any, args ...any) error {
	var value json.RawMessage
	if err := v.Observe(ctx, on.Frame, "onElement", &value, function, on.Handle, append([]any{}, args...)); err != nil {
		return err
	}
	if string(value) == "null" {
		return ErrNavigated
	}
	return json.Unmarshal(value, out)
}

// WalkFrames visits a target, or the page, and then each iframe that a visit returns. It counts
// the frames that could not be read.
func (v *View) WalkFrames(ctx context.Context, target Locator, visit func(Element) ([]Handle, error)) (unread int, err error) {
	var descend func(Element) error
	descend = func(on Element) error {
		iframes, err := visit(on)
		if err != nil {
			return err
		}
		for _, iframe := range iframes {
			inner, err := v.Enter(ctx, on.Frame, iframe)
			if err == nil {
				err = descend(Element{Frame: inner})
			}
			if Unreadable(err) {
				unread++
			} else if err != nil {
				return err
			}
		}
		return nil
	}
	start := Element{Frame: v.Top}
	if !target.IsZero() {
		if start, err = v.Find(ctx, target); err != nil {
			return 0, err
		}
	}
	err = descend(start)
	return unread, err
}
