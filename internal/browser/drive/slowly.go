package drive

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// errWentOn says that the text was typed, but not all of it into the field that was named.
var errWentOn = errors.New("the typing followed the focus")

// typeSlowly presses a key for each character. It follows the focus to another text field, as
// with the boxes of a code, once that one has been judged too.
func (d *Driver) typeSlowly(ctx context.Context, f Field, text string) (outcome error) {
	for i, r := range text {
		var focused bool
		if err := d.Run(ctx, f.Frame, "hasFocus", &focused, f.Handle); err != nil {
			return err
		} else if !focused {
			next, err := d.followFocus(ctx, f)
			if err != nil {
				failure := fault.From(err)
				failure.Text = fmt.Sprintf("the page moved the focus after %d characters, and the rest was not typed: %s", utf8.RuneCountInString(text[:i]), failure.Text)
				return failure
			}
			f, outcome = next, errWentOn
		}
		if err := d.TypeRune(ctx, r); err != nil {
			return err
		}
	}
	return outcome
}

func (d *Driver) followFocus(ctx context.Context, from Field) (Field, error) {
	t, err := d.KeyTarget(ctx, input.Chord{})
	if err != nil {
		return from, err
	}
	next, err := d.inspect(ctx, dom.Element{Handle: t.Handle, Line: t.Line, Frame: t.Frame})
	if err != nil || next.Handle != t.Handle || next.Kind != from.Kind || next.Masked != from.Masked || !t.Frame.SameAs(from.Frame) {
		return from, from.refusal("it is not in a field of the same kind")
	}
	return next, d.Admit(ctx, policy.TypeText, t.Frame, t.Facts)
}

// Erase presses Backspace at the end of a field, or empties one that holds no more than that.
func (d *Driver) Erase(ctx context.Context, f Field, characters int) (Filled, error) {
	if characters >= utf8.RuneCountInString(f.Value) || f.Kind != "line" && f.Kind != "lines" && f.Kind != "editor" {
		return d.Type(ctx, f, "", Typing{})
	}
	facts, err := d.ready(ctx, f)
	if err == nil {
		err = d.Admit(ctx, policy.TypeText, f.Frame, facts)
	}
	if err == nil {
		err = d.begin(ctx, f.Frame)
	}
	backspace, _ := input.ParseChord("Backspace")
	for i := 0; i < characters && err == nil; i++ {
		if err = d.Focus(ctx, f.Element, "end"); err == nil {
			d.watch.quiet, err = true, d.Strike(ctx, backspace)
		}
	}
	return Filled{Line: f.Line}, input.UnlessStopped(err)
}
