package input

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

// Field is a control that has a value.
type Field struct {
	dom.Element
	// Kind is line, lines, editor, code, picked, check, select, menu, file, or empty for no field.
	Kind, Type, Checked, Value, ValidationMessage string
	Masked, Disabled, ReadOnly, Multiple, Radio   bool
	MaxLength                                     int

	// found is its state when it was found, which was just now. It is nil for a field that has come from elsewhere.
	found *fieldState
}

// fieldState is read in one script. Its Field is nil if that has left the page.
type fieldState struct {
	Field  *Field
	Target hitTarget
	Facts  policy.Element
}

// Filled says how a field took a value. Its Note is written here, and the rest comes from the page.
type Filled struct {
	Line dom.Line
	// Note and Value are set if the field's value differs from what it was given.
	Note, Value string
	// ValidationMessage is why the browser finds the value invalid.
	ValidationMessage string
}

// Typing says how to type.
type Typing struct {
	Append, Slowly, Submit bool
	// Commit blurs the field for a moment, so that the page gets a change event.
	Commit bool
}

// Insertion slows down with the number of lines, so above this a textarea's value is assigned instead.
const manyLines = 200

var pickerFormats = map[string]string{
	"date": "2026-12-31", "time": "23:59", "datetime-local": "2026-12-31T23:59", "month": "2026-12", "week": "2026-W53", "color": "#336699", "range": "42",
}

// FindField returns the field that a locator matches, labels or wraps.
func (d *Driver) FindField(ctx context.Context, l dom.Locator) (Field, error) {
	e, err := d.FindFor(ctx, l, dom.Script("fieldState", nil))
	if err != nil {
		return Field{}, err
	}
	state, err := d.stateOf(ctx, e)
	if err != nil {
		return Field{}, err
	}
	f := *state.Field
	f.found = state
	return f, nil
}

func (d *Driver) stateOf(ctx context.Context, e dom.Element) (*fieldState, error) {
	state := &fieldState{Field: &Field{Element: e}}
	if err := d.Run(ctx, e.Frame, "fieldState", state, e.Handle); err != nil {
		return nil, err
	} else if state.Field == nil {
		return nil, e.Gone()
	}
	return state, nil
}

func (d *Driver) inspect(ctx context.Context, e dom.Element) (Field, error) {
	f := &Field{Element: e}
	if err := d.Run(ctx, e.Frame, "inspectField", &f, e.Handle); err != nil {
		return Field{}, err
	}
	if f == nil {
		return Field{}, e.Gone()
	}
	return *f, nil
}

func (f Field) refusal(format string, args ...any) *fault.Error {
	return fault.New(fault.NotActionable, format, args...).Quoting(f.Line.String())
}

// ready waits until a field can be changed, and returns what the guard needs to know of it.
func (d *Driver) ready(ctx context.Context, f Field) (facts policy.Element, err error) {
	state := f.found
	// Most fields are ready when they are found.
	if state == nil || f.Frame != d.Top || state.Target.Obstacle != "" {
		if _, err = d.awaitActionable(ctx, f.Element, true, false); err == nil {
			state, err = d.stateOf(ctx, f.Element)
		}
	}
	if err != nil {
		return facts, err
	} else if state.Field.ReadOnly {
		return facts, f.refusal("the field is read-only, and was left as it is")
	}
	return state.Facts, nil
}

// Type puts text into a field, replacing its value unless how.Append is set, and reads it back.
func (d *Driver) Type(ctx context.Context, f Field, text string, how Typing) (Filled, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	switch _, notNumber := strconv.ParseFloat(strings.TrimSpace(text), 64); {
	case f.Kind != "line" && f.Kind != "lines" && f.Kind != "editor" && f.Kind != "code" && f.Kind != "picked":
		return Filled{}, f.refusal("the element takes no text").Try("use webpuppet_click, webpuppet_select or webpuppet_upload")
	case f.Kind == "line" && strings.Contains(text, "\n"):
		// The browser would take the newline for Enter, and submit the form.
		return Filled{}, fault.New(fault.InvalidArgument, "the field takes one line, and was left as it is").Try("leave the newline out; submit presses Enter").Quoting(f.Line.String())
	case f.Type == "number" && text != "" && notNumber != nil:
		return Filled{}, fault.New(fault.InvalidArgument, "the field takes a number, such as 12.5, and was left as it is").Quoting(f.Line.String())
	}
	facts, err := d.ready(ctx, f)
	if err != nil {
		return Filled{}, err
	}
	act := d.onField(ctx, policy.TypeText, f.Element, facts)
	act.payload = guard.Payload{Text: text, Masked: f.Masked, Edits: how.Append}
	if name := secrets.Referenced(text); name != "" {
		if text, err = d.Scope.Secret(name, f.Frame.Address); err != nil {
			return Filled{}, err
		} else if !f.Masked || strings.Contains(facts.Autocomplete, "one-time-code") {
			return Filled{}, f.refusal("a secret goes only into a password field, which no picture shows; nothing was typed")
		}
		// Keys would follow the focus, which the page may move to a field that shows them.
		act.payload, how.Slowly = guard.Payload{Secret: name}, false
	}
	admission, err := d.admit(ctx, act)
	if err != nil {
		return Filled{}, err
	}
	if f.Kind == "code" && !how.Slowly {
		filled, err := d.typeCode(ctx, admission, f, text, how.Append)
		return d.submit(ctx, f, filled, how, err)
	}
	err = d.enterText(ctx, admission, f, text, how)
	if errors.Is(err, errFocusMoved) {
		if how.Submit {
			return Filled{}, f.refusal("the text was typed, but Enter was not pressed, because the page moved the focus on")
		}
		return Filled{Line: f.Line, Note: "The page moved the focus as the text went in, and the rest followed it."}, nil
	} else if err != nil {
		return Filled{Line: f.Line}, dom.IgnoreInterruption(err)
	}
	d.watch.quiet = true
	if how.Append {
		text = f.Value + text
	}
	filled, err := d.readBack(ctx, f, text)
	if err == nil && how.Commit {
		err = f.Frame.Act(ctx, admission, "commitField", nil, f.Handle)
	}
	return d.submit(ctx, f, filled, how, err)
}

// submit presses Enter if that was asked for, unless the typing has failed with err.
func (d *Driver) submit(ctx context.Context, f Field, filled Filled, how Typing, err error) (Filled, error) {
	if err != nil || !how.Submit {
		return filled, dom.IgnoreInterruption(err)
	}
	if filled.Note != "" {
		return filled, f.refusal("Enter was not pressed, because the field does not hold the text. %s", filled.Note).Quoting(filled.Value)
	}
	enter, _ := ParseChord("Enter")
	if _, err := d.PressKey(ctx, dom.Locator{}, enter); err != nil {
		return filled, prefixed("the text was typed, but Enter was not pressed", err)
	}
	return filled, nil
}

func (d *Driver) enterText(ctx context.Context, admission guard.Admission, f Field, text string, how Typing) error {
	if err := d.focus(ctx, f.Element, map[bool]string{false: "all", true: "end"}[how.Append]); err != nil {
		return err
	}
	// This is a separate round trip, so that the page's focus handlers have run.
	var now policy.Element
	if err := d.Run(ctx, f.Frame, "fieldFacts", &now, f.Handle); err != nil {
		return err
	}
	// A label may move or go when its field has the focus, but the field must stay what it was.
	if judged := admission.Request().Element; now.Autocomplete != judged.Autocomplete || now.Type != judged.Type && now.Type == "password" {
		return ErrChanged
	}
	erase, _ := ParseChord("Delete")
	switch {
	case f.Kind == "picked", f.Kind == "lines" && !how.Append && strings.Count(text, "\n") > manyLines:
		var taken bool
		if err := f.Frame.Act(ctx, admission, "assignValue", &taken, f.Handle, text); err != nil || taken {
			return err
		}
		return fault.New(fault.InvalidArgument, "the field takes a %s, written like %s, and was left as it is", f.Type, pickerFormats[f.Type]).Quoting(f.Line.String())
	case text == "" && !how.Append:
		return d.keystroke(ctx, admission, erase)
	case how.Slowly:
		return d.typeSlowly(ctx, admission, f, text)
	}
	return d.insertText(ctx, admission, text)
}

func (d *Driver) readBack(ctx context.Context, f Field, wanted string) (Filled, error) {
	filled, now := Filled{Line: f.Line}, f
	same := func() bool {
		return now.Value == wanted || (f.Kind == "editor" || f.Kind == "code") && strings.Join(strings.Fields(now.Value), " ") == strings.Join(strings.Fields(wanted), " ")
	}
	// An editor with its own document model renders a moment later.
	_, err := wait.For(ctx, reactionTimeout, dom.PollInterval, func() (_ bool, err error) {
		now, err = d.inspect(ctx, f.Element)
		return same(), err
	})
	if fault.Is(err, fault.StaleRef) {
		filled.Note = "The field left the page as the text went in."
		return filled, nil
	}
	length := utf8.RuneCountInString(now.Value)
	switch {
	case err != nil:
		return filled, err
	case same() && !f.Masked:
		filled.ValidationMessage = now.ValidationMessage
		return filled, nil
	case same():
		return filled, nil
	case now.Value == f.Value && !strings.HasPrefix(wanted, now.Value) || now.Value == "":
		var shown bool
		if err := d.Run(ctx, f.Frame, "hasAppeared", &shown, wanted); err != nil || shown {
			filled.Note = "The page took the text out of the field, and shows it elsewhere."
			return filled, err
		}
		return filled, f.refusal("the field did not take the text: the page refused it, or put its old value back")
	case f.MaxLength > 0 && utf8.RuneCountInString(wanted) > f.MaxLength:
		filled.Note = fmt.Sprintf("The text was cut at the field's maxlength of %d. It now holds %d characters.", f.MaxLength, length)
	default:
		filled.Note = fmt.Sprintf("The field changed the text. It now holds %d characters.", length)
	}
	if !f.Masked {
		filled.Value = fmt.Sprintf("%.500s", now.Value)
	}
	return filled, nil
}
