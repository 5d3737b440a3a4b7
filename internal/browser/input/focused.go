package input

import (
	"context"
	"fmt"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/policy"
)

// A space or a letter would press these, or choose in them.
var takesNoTyping = lazy.Regexp(`^(button|link|checkbox|radio|switch|tab|option|menuitem\w*|treeitem|listbox)\b`)

// TypeAtFocus presses a key for each character wherever the focus is, as a terminal or a canvas needs. Nothing
// is replaced or read back.
func (d *Driver) TypeAtFocus(ctx context.Context, text string, submit bool) (Filled, error) {
	t, err := d.findKeyTarget(ctx, Chord{})
	if err != nil {
		return Filled{}, err
	} else if strings.ContainsAny(text, "\r\n\t") || secrets.Referenced(text) != "" {
		return Filled{}, fault.New(fault.InvalidArgument, "with no target, the text is one line with no tab, and no secret").
			Try("give a target, such as the element below, which has the focus; submit presses Enter").Quoting(t.Line.String())
	}
	f, err := d.inspect(ctx, dom.Element{Handle: t.Handle, Line: t.Line, Frame: t.Frame})
	if err != nil {
		return Filled{}, err
	} else if f.Kind == "select" || f.Kind == "menu" || takesNoTyping().MatchString(t.Line.String()) {
		return Filled{}, f.refusal("the focus is on a control that takes no text; nothing was typed").Try("click where the text should go, or give a target")
	}
	act := d.onKey(ctx, policy.TypeText, t, Chord{})
	act.payload = guard.Payload{Text: text, Masked: f.Masked, Edits: true}
	admission, err := d.admit(ctx, act)
	if err != nil {
		return Filled{}, err
	}
	filled := Filled{Line: t.Line}
	for i, r := range []rune(text) {
		var now keyTarget
		if now, err = d.findKeyTarget(ctx, Chord{}); err == nil && (now.Handle != t.Handle || !now.Frame.SameAs(t.Frame)) {
			err = fault.New(fault.NotActionable, "the page moved the focus")
		}
		if err == nil {
			err = admission.Check(ctx)
		}
		if err == nil {
			err = d.typeRune(ctx, admission, r)
		}
		if err != nil {
			return filled, prefixed(fmt.Sprintf("only %d characters were typed", i), err)
		}
	}
	return d.submit(ctx, f, filled, Typing{Submit: submit}, nil)
}
