package drive

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"

	"github.com/webpuppet/webpuppet/internal/browser/page"
)

//go:embed inspect/js/*.js
var inspectFiles embed.FS

// inspectScripts are a set of their own, so that a page which is only driven never loads them.
var inspectScripts = func() *page.Scripts {
	folder, _ := fs.Sub(inspectFiles, "inspect") // the name is valid
	return page.NewScripts(files, folder)
}()

// runInspection calls one of those scripts on an element, or on its frame's document if it has no handle.
func (d *Driver) runInspection(ctx context.Context, on Element, function string, out any, args ...any) error {
	if err := d.look(ctx, on.frame, "lendElements", nil); err != nil {
		return err
	}
	var value json.RawMessage
	if err := on.frame.Run(ctx, inspectScripts, "onBorrowed", &value, function, on.Handle, append([]any{}, args...)); err != nil {
		return err
	}
	if string(value) == "null" {
		return page.ErrNavigated
	}
	// The frame may have moved since its address was judged.
	if err := d.run(ctx, on.frame, "rootHandle", nil); err != nil {
		return err
	}
	return json.Unmarshal(value, out)
}

// throughFrames visits a target, or the page, and then each iframe that a visit returns. It counts
// the frames that could not be read.
func (d *Driver) throughFrames(ctx context.Context, target Locator, visit func(Element) ([]page.Handle, error)) (unread int, err error) {
	var descend func(Element) error
	descend = func(on Element) error {
		iframes, err := visit(on)
		if err != nil {
			return err
		}
		for _, iframe := range iframes {
			inner, err := d.enter(ctx, on.frame, iframe)
			if err == nil {
				err = descend(Element{frame: inner})
			}
			if unreadable(err) {
				unread++
			} else if err != nil {
				return err
			}
		}
		return nil
	}
	start := Element{frame: d.top}
	if !target.IsZero() {
		if start, err = d.Find(ctx, target); err != nil {
			return 0, err
		}
	}
	err = descend(start)
	return unread, err
}
