package drive

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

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
		if err := d.run(ctx, f.frame, "hasFocus", &focused, f.Handle); err != nil {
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
		var err error
		if k, ok := keyNamed(string(r)); ok && k.text == string(r) {
			err = d.strike(ctx, Chord{key: k})
		} else {
			err = d.page.InsertText(ctx, string(r))
		}
		if err != nil {
			return err
		}
	}
	return outcome
}

func (d *Driver) followFocus(ctx context.Context, from Field) (Field, error) {
	t, err := d.keyTarget(ctx, Chord{})
	if err != nil {
		return from, err
	}
	next, err := d.inspect(ctx, Element{Handle: t.Handle, Line: t.Line, frame: t.frame})
	if err != nil || next.Handle != t.Handle || next.Kind != from.Kind || next.Masked != from.Masked || !t.frame.sameAs(from.frame) {
		return from, from.refusal("it is not in a field of the same kind")
	}
	return next, d.admit(ctx, policy.TypeText, t.frame, t.Facts)
}

// Erase presses Backspace at the end of a field, or empties one that holds no more than that.
func (d *Driver) Erase(ctx context.Context, f Field, characters int) (Filled, error) {
	if characters >= utf8.RuneCountInString(f.Value) || f.Kind != "line" && f.Kind != "lines" && f.Kind != "editor" {
		return d.Type(ctx, f, "", Typing{})
	}
	facts, err := d.ready(ctx, f)
	if err == nil {
		err = d.admit(ctx, policy.TypeText, f.frame, facts)
	}
	if err == nil {
		err = d.begin(ctx, f.frame)
	}
	backspace, _ := ParseChord("Backspace")
	for i := 0; i < characters && err == nil; i++ {
		if err = d.focus(ctx, f.Element, "end"); err == nil {
			d.watch.quiet, err = true, d.strike(ctx, backspace)
		}
	}
	return Filled{Line: f.Line}, unlessStopped(err)
}
