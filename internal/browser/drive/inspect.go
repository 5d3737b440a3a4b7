package drive

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/page"
)

//go:embed inspect/js/*.js
var inspectFiles embed.FS

// inspectScripts are a set of their own, so that a page which is only driven never loads them.
var inspectScripts = func() *page.Scripts {
	folder, _ := fs.Sub(inspectFiles, "inspect") // the name is valid
	return dom.NewScripts(folder)
}()

// runInspection calls one of those scripts on an element, or on its frame's document if it has no handle.
func (d *Driver) runInspection(ctx context.Context, on dom.Element, function string, out any, args ...any) error {
	if err := d.Look(ctx, on.Frame, "lendElements", nil); err != nil {
		return err
	}
	var value json.RawMessage
	if err := on.Frame.Run(ctx, inspectScripts, "onBorrowed", &value, function, on.Handle, append([]any{}, args...)); err != nil {
		return err
	}
	if string(value) == "null" {
		return page.ErrNavigated
	}
	// The frame may have moved since its address was judged.
	if err := d.Run(ctx, on.Frame, "rootHandle", nil); err != nil {
		return err
	}
	return json.Unmarshal(value, out)
}

// throughFrames visits a target, or the page, and then each iframe that a visit returns. It counts
// the frames that could not be read.
func (d *Driver) throughFrames(ctx context.Context, target Locator, visit func(dom.Element) ([]page.Handle, error)) (unread int, err error) {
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
