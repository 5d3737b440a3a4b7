package input

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// keyTarget is where a key would go, with the facts of what it would activate there.
type keyTarget struct {
	Handle  dom.Handle
	Line    dom.Line
	Facts   policy.Element
	Clicks  bool
	IsFrame bool

	Frame *dom.Frame `json:"-"`
}

// findKeyTarget follows the focus through frames.
func (a *Actor) findKeyTarget(ctx context.Context, c Chord) (keyTarget, error) {
	for f := a.Top; ; {
		t := keyTarget{Frame: f}
		err := a.Observe(ctx, f, "keyFacts", &t, c.name, c.modifiers()&^shift != 0)
		if errors.Is(err, dom.ErrClosedFrame) {
			err = a.RefuseFrame(ctx, f)
		}
		if err != nil || !t.IsFrame {
			return t, err
		}
		if f, err = a.Enter(ctx, f, t.Handle); err != nil {
			return t, err
		}
	}
}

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
	t, err := d.findKeyTarget(ctx, c)
	if err != nil {
		return dom.Line{}, err
	}
	operation := policy.TypeText
	if t.Clicks {
		operation = policy.Click
	}
	if slices.Contains([]string{"copy", "cut", "paste"}, c.command()) {
		if err := d.require(ctx, policy.ClipboardAccess, t.Frame, t.Facts); err != nil {
			return dom.Line{}, err
		}
	}
	admission, err := d.admit(ctx, d.onKey(ctx, operation, t, c))
	if err != nil {
		return dom.Line{}, err
	}
	if err = dispatched(d.keystroke(ctx, admission, c)); err == nil {
		d.watch.quiet = !c.Activates()
	}
	return t.Line, err
}

// PressIn presses a key, as that operation, in an element that has the focus. With no handle the key
// goes to whatever has it.
func (a *Actor) PressIn(ctx context.Context, operation policy.Operation, e dom.Element, c Chord) error {
	admission, err := a.admitKeyIn(ctx, operation, e, c)
	if err != nil {
		return err
	}
	return dispatched(a.keystroke(ctx, admission, c))
}

// InsertIn replaces the selection, as that operation, in an element that has the focus.
func (a *Actor) InsertIn(ctx context.Context, operation policy.Operation, e dom.Element, text string) error {
	admission, err := a.admitKeyIn(ctx, operation, e, Chord{})
	if err != nil {
		return err
	}
	return dispatched(a.insertText(ctx, admission, text))
}

func (a *Actor) admitKeyIn(ctx context.Context, operation policy.Operation, e dom.Element, c Chord) (guard.Admission, error) {
	t, err := a.findKeyTarget(ctx, c)
	if err != nil {
		return guard.Admission{}, err
	}
	if e.Handle != 0 && (t.Handle != e.Handle || !t.Frame.SameAs(e.Frame)) {
		return guard.Admission{}, fault.New(fault.NotActionable, "the page moved the keyboard's focus away; nothing was typed").Quoting(t.Line.String())
	}
	return a.admit(ctx, a.onKey(ctx, operation, t, c))
}

// onKey returns an action on the focused element, which must still have the focus after its admission.
func (a *Actor) onKey(ctx context.Context, operation policy.Operation, t keyTarget, c Chord) action {
	return action{operation: operation, in: t.Frame, facts: t.Facts, payload: guard.Payload{Key: c.loggedName(), Edits: c.edits()}, unchanged: func() error {
		now, err := a.findKeyTarget(ctx, c)
		if err == nil && (now.Handle != t.Handle || now.Facts != t.Facts || now.Frame.Address != t.Frame.Address) {
			return ErrChanged
		}
		return err
	}}
}

// insertText replaces the selection in one trusted step. A newline in the text does not press Enter.
func (a *Actor) insertText(ctx context.Context, admission guard.Admission, text string) error {
	return a.send(ctx, admission, proto.InputInsertText{Text: text})
}

// keystroke presses a key and releases it.
func (a *Actor) keystroke(ctx context.Context, admission guard.Admission, c Chord) error {
	keys, held := append(slices.Clone(c.held), c.key), 0
	send := func(kind proto.InputDispatchKeyEventType, k key) error {
		event := proto.InputDispatchKeyEvent{Type: kind, Key: k.name, Code: k.code, WindowsVirtualKeyCode: k.keyCode, Modifiers: held}
		if down := kind == proto.InputDispatchKeyEventTypeKeyDown && k.bit == 0; down && c.command() != "" {
			event.Commands = []string{c.command()}
		} else if down && held&^shift == 0 {
			event.Text = k.text
		}
		return a.send(ctx, admission, event)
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

// focus fails if the page moves the focus elsewhere, where keys would bypass the guard.
func (a *Actor) focus(ctx context.Context, e dom.Element, selection string) error {
	var focused bool
	if err := a.Prepare(ctx, e, "takeFocus", &focused, selection); err != nil || focused {
		return err
	}
	return fault.New(fault.NotActionable, "the element does not take the keyboard's focus; nothing was typed").Quoting(e.Line.String())
}

// FocusMovedFrom returns the element that has the focus, unless that is the given one.
func (d *Driver) FocusMovedFrom(ctx context.Context, was dom.Line) dom.Line {
	now, err := d.findKeyTarget(ctx, Chord{})
	if err != nil || now.Line == was || dom.RefIn(now.Line) == dom.RefIn(was) || strings.HasPrefix(now.Line.String(), "body") {
		return dom.Line{}
	}
	return now.Line
}

// errFocusMoved says that the text was typed, but not all of it into the field that was named.
var errFocusMoved = errors.New("the typing followed the focus")

// typeSlowly presses a key for each character. It follows the focus to another text field, as with the boxes of a
// one-time code, once the guard has allowed that field too.
func (d *Driver) typeSlowly(ctx context.Context, admission guard.Admission, f Field, text string) (outcome error) {
	for i, r := range text {
		var focused bool
		if err := d.Run(ctx, f.Frame, "hasFocus", &focused, f.Handle); err != nil {
			return err
		} else if !focused {
			if f, admission, err = d.followFocus(ctx, f); err != nil {
				return prefixed(fmt.Sprintf("the page moved the focus after %d characters, and the rest was not typed", utf8.RuneCountInString(text[:i])), err)
			}
			outcome = errFocusMoved
		}
		if err := admission.Check(ctx); err != nil {
			return err
		}
		if err := d.typeRune(ctx, admission, r); err != nil {
			return err
		}
	}
	return outcome
}

// typeRune types one character with a key press, or with insertText if no key produces it.
func (a *Actor) typeRune(ctx context.Context, admission guard.Admission, r rune) error {
	if k, ok := keyNamed(string(r)); ok && k.text == string(r) {
		return a.keystroke(ctx, admission, Chord{key: k})
	}
	return a.insertText(ctx, admission, string(r))
}

func (d *Driver) followFocus(ctx context.Context, from Field) (_ Field, admission guard.Admission, err error) {
	t, err := d.findKeyTarget(ctx, Chord{})
	if err != nil {
		return from, admission, err
	}
	next, err := d.inspect(ctx, dom.Element{Handle: t.Handle, Line: t.Line, Frame: t.Frame})
	if err != nil || next.Handle != t.Handle || next.Kind != from.Kind || next.Masked != from.Masked || !t.Frame.SameAs(from.Frame) {
		return from, admission, from.refusal("it is not in a field of the same kind")
	}
	admission, err = d.admit(ctx, d.onKey(ctx, policy.TypeText, t, Chord{}))
	return next, admission, err
}

// Erase presses Backspace at the end of a field, or clears the field if that would delete all of it.
func (d *Driver) Erase(ctx context.Context, f Field, characters int) (Filled, error) {
	if characters >= utf8.RuneCountInString(f.Value) || f.Kind != "line" && f.Kind != "lines" && f.Kind != "editor" {
		return d.Type(ctx, f, "", Typing{})
	}
	facts, err := d.ready(ctx, f)
	if err != nil {
		return Filled{}, err
	}
	act := d.onField(ctx, policy.TypeText, f.Element, facts)
	act.payload.Edits = true
	admission, err := d.admit(ctx, act)
	backspace, _ := ParseChord("Backspace")
	for i := 0; i < characters && err == nil; i++ {
		if err = d.focus(ctx, f.Element, "end"); err == nil {
			d.watch.quiet, err = true, d.keystroke(ctx, admission, backspace)
		}
	}
	return Filled{Line: f.Line}, dom.IgnoreInterruption(err)
}
