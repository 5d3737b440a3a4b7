package drive

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// keyTarget is where a key would go, and what it would set off there.
type keyTarget struct {
	Handle  page.Handle
	Line    Line
	Facts   policy.Element
	Clicks  bool
	IsFrame bool

	frame *frame
}

func (d *Driver) keyTarget(ctx context.Context, c Chord) (keyTarget, error) {
	for f := d.top; ; {
		t := keyTarget{frame: f}
		err := d.look(ctx, f, "keyFacts", &t, c.name, c.modifiers()&^shift != 0)
		if errors.Is(err, errClosedFrame) {
			err = d.refuseFrame(ctx, f)
		}
		if err != nil || !t.IsFrame {
			return t, err
		}
		if f, err = d.enter(ctx, f, t.Handle); err != nil {
			return t, err
		}
	}
}

// PressKey presses a key on a target, or wherever the focus is, and returns that element.
func (d *Driver) PressKey(ctx context.Context, l Locator, c Chord) (Line, error) {
	if !l.IsZero() {
		e, err := d.Find(ctx, l)
		if err == nil {
			_, err = d.aimAt(ctx, e, true, false)
		}
		if err == nil {
			err = d.focus(ctx, e, "")
		}
		if err != nil {
			return "", err
		}
	}
	return d.pressKey(ctx, c)
}

func (d *Driver) pressKey(ctx context.Context, c Chord) (Line, error) {
	t, err := d.keyTarget(ctx, c)
	if err != nil {
		return "", err
	}
	operations := []policy.Operation{policy.TypeText}
	if t.Clicks {
		operations[0] = policy.Click
	}
	if slices.Contains([]string{"copy", "cut", "paste"}, c.command()) {
		operations = append(operations, policy.ClipboardAccess)
	}
	for _, operation := range operations {
		if err := d.admit(ctx, operation, t.frame, t.Facts); err != nil {
			return "", err
		}
	}
	if err := d.begin(ctx, t.frame); err != nil {
		return "", err
	}
	if now, err := d.keyTarget(ctx, c); err != nil {
		return "", err
	} else if now.Handle != t.Handle || now.Facts != t.Facts {
		return "", errChanged
	}
	d.watch.quiet = !c.Activates()
	return t.Line, unlessStopped(d.strike(ctx, c))
}

func (d *Driver) strike(ctx context.Context, c Chord) error {
	keys, held := append(slices.Clone(c.held), c.key), 0
	send := func(kind proto.InputDispatchKeyEventType, k key) error {
		event := proto.InputDispatchKeyEvent{Type: kind, Key: k.name, Code: k.code, WindowsVirtualKeyCode: k.keyCode, Modifiers: held}
		if down := kind == proto.InputDispatchKeyEventTypeKeyDown && k.bit == 0; down && c.command() != "" {
			event.Commands = []string{c.command()}
		} else if down && held&^shift == 0 {
			event.Text = k.text
		}
		return event.Call(d.page.Client(ctx))
	}
	for _, k := range keys {
		held |= k.bit
		if err := send(proto.InputDispatchKeyEventTypeKeyDown, k); err != nil {
			return err
		}
	}
	for _, k := range slices.Backward(keys) {
		held &^= k.bit
		if err := send(proto.InputDispatchKeyEventTypeKeyUp, k); err != nil {
			return err
		}
	}
	return nil
}

// focus fails if the page sends the focus elsewhere, where keys would go unjudged.
func (d *Driver) focus(ctx context.Context, e Element, selection string) error {
	var focused bool
	if err := d.run(ctx, e.frame, "takeFocus", &focused, e.Handle, selection); err != nil || focused {
		return err
	}
	return fault.New(fault.NotActionable, "the element does not take the keyboard's focus; nothing was typed").Quoting(plain(e.Line))
}

// FocusMovedFrom returns the element that has the focus, unless that is the given one.
func (d *Driver) FocusMovedFrom(ctx context.Context, was Line) Line {
	now, err := d.keyTarget(ctx, Chord{})
	if err != nil || now.Line == was || refInLine.FindString(now.Line) == refInLine.FindString(was) || strings.HasPrefix(now.Line, "body") {
		return ""
	}
	return now.Line
}
