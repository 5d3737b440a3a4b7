package input

import (
	"context"
	"errors"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// KeyTarget is where a key would go, and what it would set off there.
type KeyTarget struct {
	Handle  dom.Handle
	Line    dom.Line
	Facts   policy.Element
	Clicks  bool
	IsFrame bool

	Frame *dom.Frame `json:"-"`
}

// KeyTarget follows the focus through frames.
func (a *Actor) KeyTarget(ctx context.Context, c Chord) (KeyTarget, error) {
	for f := a.Top; ; {
		t := KeyTarget{Frame: f}
		err := a.Look(ctx, f, "keyFacts", &t, c.name, c.modifiers()&^shift != 0)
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

// PressFocused presses a key wherever the focus is, and returns that element.
func (a *Actor) PressFocused(ctx context.Context, c Chord) (dom.Line, error) {
	t, err := a.KeyTarget(ctx, c)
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
	if err := a.admitKey(ctx, t, c, operations...); err != nil {
		return "", err
	}
	return t.Line, dispatched(a.Strike(ctx, c))
}

// PressIn presses a key, as that operation, in an element that has the focus. With no handle the key
// goes to whatever has it.
func (a *Actor) PressIn(ctx context.Context, operation policy.Operation, e dom.Element, c Chord) error {
	if err := a.admitKeyIn(ctx, operation, e, c); err != nil {
		return err
	}
	return dispatched(a.Strike(ctx, c))
}

// InsertIn replaces the selection, as that operation, in an element that has the focus.
func (a *Actor) InsertIn(ctx context.Context, operation policy.Operation, e dom.Element, text string) error {
	if err := a.admitKeyIn(ctx, operation, e, Chord{}); err != nil {
		return err
	}
	return dispatched(a.InsertText(ctx, text))
}

func (a *Actor) admitKeyIn(ctx context.Context, operation policy.Operation, e dom.Element, c Chord) error {
	t, err := a.KeyTarget(ctx, c)
	if err != nil {
		return err
	}
	if e.Handle != 0 && (t.Handle != e.Handle || !t.Frame.SameAs(e.Frame)) {
		return fault.New(fault.NotActionable, "the page moved the keyboard's focus away; nothing was typed").Quoting(dom.Plain(t.Line))
	}
	return a.admitKey(ctx, t, c, operation)
}

// admitKey returns once the key may be pressed, and would still do what was admitted.
func (a *Actor) admitKey(ctx context.Context, t KeyTarget, c Chord, operations ...policy.Operation) error {
	for _, operation := range operations {
		if err := a.Admit(ctx, operation, t.Frame, t.Facts); err != nil {
			return err
		}
	}
	if err := a.before(ctx, t.Frame); err != nil {
		return err
	}
	now, err := a.KeyTarget(ctx, c)
	if err == nil && (now.Handle != t.Handle || now.Facts != t.Facts) {
		return ErrChanged
	}
	return err
}

// InsertText replaces the selection in one trusted step, in a field that the caller has had admitted.
// A newline in the text is no Enter key.
func (a *Actor) InsertText(ctx context.Context, text string) error {
	return proto.InputInsertText{Text: text}.Call(a.Page.Client(ctx))
}

// TypeRune is InsertText for one character, which comes from a key if one makes it.
func (a *Actor) TypeRune(ctx context.Context, r rune) error {
	if k, ok := keyNamed(string(r)); ok && k.text == string(r) {
		return a.Strike(ctx, Chord{key: k})
	}
	return a.InsertText(ctx, string(r))
}

// Strike presses a key in a field that the caller has had admitted.
func (a *Actor) Strike(ctx context.Context, c Chord) error {
	keys, held := append(slices.Clone(c.held), c.key), 0
	send := func(kind proto.InputDispatchKeyEventType, k key) error {
		event := proto.InputDispatchKeyEvent{Type: kind, Key: k.name, Code: k.code, WindowsVirtualKeyCode: k.keyCode, Modifiers: held}
		if down := kind == proto.InputDispatchKeyEventTypeKeyDown && k.bit == 0; down && c.command() != "" {
			event.Commands = []string{c.command()}
		} else if down && held&^shift == 0 {
			event.Text = k.text
		}
		return event.Call(a.Page.Client(ctx))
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

// Focus fails if the page sends the focus elsewhere, where keys would go unjudged.
func (a *Actor) Focus(ctx context.Context, e dom.Element, selection string) error {
	var focused bool
	if err := a.Run(ctx, e.Frame, "takeFocus", &focused, e.Handle, selection); err != nil || focused {
		return err
	}
	return fault.New(fault.NotActionable, "the element does not take the keyboard's focus; nothing was typed").Quoting(dom.Plain(e.Line))
}
