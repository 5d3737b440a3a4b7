package pages

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	maxText     = 2 << 20
	maxSlowText = 1000
	maxFields   = 100
)

// onField plans work on the field that a target names.
func onField(target, verb string, work func(context.Context, *call.Call, *action, input.Field) (input.Filled, error)) (planned, error) {
	l, err := required("target", target)
	return func(ctx context.Context, c *call.Call, a *action) error {
		return dom.Retrying(l, func() error {
			field, err := a.FindField(ctx, l)
			if err != nil {
				return err
			}
			filled, err := work(ctx, c, a, field)
			if err == nil {
				a.addFilled(verb, filled)
			}
			return err
		})
	}, err
}

func checkText(text string) error {
	if len(text) > maxText {
		return fault.New(fault.TooLarge, "the text has %d bytes; the limit is 2 MB", len(text))
	}
	return nil
}

type typeArgs struct {
	Target string `json:"target,omitempty" jsonschema:"default keys to the focus, as in a terminal"`
	Text   string `json:"text"`
	Submit bool   `json:"submit,omitempty" jsonschema:"then press Enter"`
	Append bool   `json:"append,omitempty"`
	Slowly bool   `json:"slowly,omitempty" jsonschema:"a key for each character, for pages that react to keys"`
	call.InSession
}

func (s Set) typeTool() call.Tool {
	return defineAction(s, withInput(call.Spec{
		Name: "webpuppet_type", Description: "Replace a field's text, or set a date. Newlines are inserted, and send nothing.",
		Operation: policy.TypeText, Example: `{"target": "input", "text": "Hello"}`,
	}), func(args typeArgs) (planned, error) {
		if err := checkText(args.Text); err != nil {
			return nil, err
		} else if (args.Slowly || args.Target == "") && len(args.Text) > maxSlowText {
			return nil, fault.New(fault.TooLarge, "slowly, or with no target, it takes at most %d bytes", maxSlowText)
		}
		verb := map[bool]string{false: "Typed into", true: "Typed and pressed Enter in"}[args.Submit]
		if args.Target == "" {
			return func(ctx context.Context, _ *call.Call, a *action) error {
				filled, err := a.TypeAtFocus(ctx, args.Text, args.Submit)
				if err == nil {
					a.addFilled(verb, filled)
				}
				return err
			}, nil
		}
		return onField(args.Target, verb, func(ctx context.Context, _ *call.Call, a *action, f input.Field) (input.Filled, error) {
			return a.Type(ctx, f, args.Text, input.Typing{Append: args.Append, Slowly: args.Slowly, Submit: args.Submit})
		})
	})
}

type formField struct {
	Target string `json:"target"`
	Value  any    `json:"value" jsonschema:"text, true or false, or a list of options"`
}

type fillFormArgs struct {
	Fields []formField `json:"fields"`
	call.InSession
}

func (s Set) fillFormTool() call.Tool {
	return defineAction(s, withInput(call.Spec{
		Name: "webpuppet_fill_form", Description: "Fill text fields, checkboxes, radio buttons, dates and selects, in order. It submits nothing.",
		Operation: policy.TypeText, Example: `{"fields": [{"target": "input", "value": "Hello"}]}`,
	}), func(args fillFormArgs) (planned, error) {
		if len(args.Fields) == 0 || len(args.Fields) > maxFields {
			return nil, fault.New(fault.InvalidArgument, "fields must have from 1 to %d items", maxFields)
		}
		var steps []planned
		for i, field := range args.Fields {
			values, err := valuesOf(field.Value)
			var step planned
			if err == nil {
				step, err = onField(field.Target, "Filled", func(ctx context.Context, _ *call.Call, a *action, f input.Field) (input.Filled, error) {
					return fill(ctx, a, f, values)
				})
			}
			if steps = append(steps, step); err != nil {
				return nil, inField(i, err)
			}
		}
		return func(ctx context.Context, c *call.Call, a *action) error {
			waits := true
			for i, step := range steps {
				// One field may load the next one's options. A request that gets no answer delays only one.
				waits = waits && a.AwaitPending(ctx)
				if err := step(ctx, c, a); err != nil {
					return inField(i, err)
				}
			}
			return nil
		}, nil
	}).Either("fields.value", "string", "boolean", "number", "array")
}

func inField(index int, err error) error {
	failure := fault.From(err)
	failure.Text = fmt.Sprintf("field %d: %s", index+1, failure.Text)
	return failure
}

func valuesOf(given any) (values []string, err error) {
	list, isList := given.([]any)
	if values = []string{}; !isList {
		list = []any{given}
	}
	for _, item := range list {
		switch v := item.(type) {
		case string:
			values, err = append(values, v), checkText(v)
		case bool:
			values = append(values, strconv.FormatBool(v))
		case float64:
			values = append(values, strconv.FormatFloat(v, 'f', -1, 64))
		default:
			err = fault.New(fault.InvalidArgument, "a value must be a text, a number, true or false, or a list of options")
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func fill(ctx context.Context, a *action, f input.Field, values []string) (input.Filled, error) {
	switch {
	case f.Kind == "select" || f.Kind == "menu":
		return a.Select(ctx, f, values)
	case len(values) != 1:
		return input.Filled{}, fault.New(fault.InvalidArgument, "it takes one value, not a list")
	case f.Kind != "check":
		return a.Type(ctx, f, values[0], input.Typing{Commit: true})
	}
	wanted, err := strconv.ParseBool(strings.TrimSpace(values[0]))
	if err != nil {
		return input.Filled{}, fault.New(fault.InvalidArgument, "a checkbox or radio button takes true or false")
	}
	return a.Check(ctx, f, wanted)
}

type selectArgs struct {
	Target string   `json:"target"`
	Values []string `json:"values" jsonschema:"labels or values"`
	call.InSession
}

func (s Set) selectTool() call.Tool {
	return defineAction(s, withInput(call.Spec{
		Name: "webpuppet_select", Description: "Choose options in a select or a drop-down menu.",
		Operation: policy.Click, Example: `{"target": "select", "values": ["One"]}`,
	}), func(args selectArgs) (planned, error) {
		return onField(args.Target, "Chose in", func(ctx context.Context, _ *call.Call, a *action, f input.Field) (input.Filled, error) {
			return a.Select(ctx, f, args.Values)
		})
	})
}

type uploadArgs struct {
	Target string   `json:"target"`
	Files  []string `json:"files" jsonschema:"paths in an allowed folder"`
	call.InSession
}

func (s Set) uploadTool() call.Tool {
	return defineAction(s, withInput(call.Spec{
		Name: "webpuppet_upload", Description: "Give files to a file input, the button that opens one, or a drop zone.",
		Operation: policy.UploadFile, Example: `{"target": "input[type=file]", "files": ["report.pdf"]}`,
	}), func(args uploadArgs) (planned, error) {
		if len(args.Files) == 0 {
			return nil, fault.New(fault.InvalidArgument, "files must name at least one")
		}
		return onField(args.Target, "Gave the files to", func(ctx context.Context, c *call.Call, a *action, f input.Field) (input.Filled, error) {
			files, err := s.Folders.Read(ctx, c.Scope, args.Files...)
			if err != nil {
				return input.Filled{}, err
			}
			return a.Upload(ctx, f, files)
		})
	})
}

type pressArgs struct {
	Key    string `json:"key" jsonschema:"such as Enter, Tab or Control+a"`
	Target string `json:"target,omitempty" jsonschema:"default what has the focus"`
	call.InSession
}

func (s Set) pressTool() call.Tool {
	return call.DefineAt(withInput(call.Spec{
		Name: "webpuppet_press", Description: "Press one key.", Operation: policy.TypeText, Example: `{"key": "Tab"}`,
	}), func(_ context.Context, _ *call.Call, args pressArgs) (_ planned, subject call.Subject, err error) {
		chord, err := input.ParseChord(args.Key)
		if err != nil {
			return nil, subject, err
		}
		if chord.Activates() {
			subject.Operation = policy.ReadContent // whether it clicks or types is known only at the element
		}
		l, err := dom.ParseTarget(args.Target)
		return func(ctx context.Context, _ *call.Call, a *action) error {
			line, err := a.PressKey(ctx, l, chord)
			if a.addLine("Pressed the key on", line, err) == nil {
				err = a.addLine("The focus is now on", a.FocusMovedFrom(ctx, line), nil)
				a.silent = len(a.lines) > 1
			}
			return err
		}, subject, err
	}, s.perform)
}
