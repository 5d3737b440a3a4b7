package input

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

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
	admission, err := d.admit(ctx, d.onField(ctx, policy.TypeText, f.Element, facts))
	backspace, _ := ParseChord("Backspace")
	for i := 0; i < characters && err == nil; i++ {
		if err = d.focus(ctx, f.Element, "end"); err == nil {
			d.watch.quiet, err = true, d.keystroke(ctx, admission, backspace)
		}
	}
	return Filled{Line: f.Line}, dom.IgnoreInterruption(err)
}
