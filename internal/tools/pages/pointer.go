package pages

import (
	"context"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// spotArgs is an element, or a point of the viewport.
type spotArgs struct {
	Target string   `json:"target,omitempty"`
	X      *float64 `json:"x,omitempty"`
	Y      *float64 `json:"y,omitempty"`
}

func (a spotArgs) given() bool { return a.Target != "" || a.X != nil || a.Y != nil }

func (a spotArgs) spot() (s input.Spot, err error) {
	if s.Target, err = dom.ParseTarget(a.Target); err != nil {
		return s, err
	}
	switch point := a.X != nil && a.Y != nil; {
	case point && s.Target.IsZero():
		s.Point = dom.Point{X: *a.X, Y: *a.Y}
	case s.Target.IsZero() || a.X != nil || a.Y != nil:
		err = fault.New(fault.InvalidArgument, "give either target, or both x and y")
	}
	return s, err
}

type clickArgs struct {
	spotArgs
	Button    string   `json:"button,omitempty" jsonschema:"left, right or middle"`
	Double    bool     `json:"double,omitempty"`
	Modifiers []string `json:"modifiers,omitempty" jsonschema:"Shift, Control, Alt, Meta"`
	call.InSession
}

func (s Set) clickTool() call.Tool {
	return defineAction(s, withInput(call.Spec{
		Name: "webpuppet_click", Description: "Click a target, or the point x, y of the viewport.",
		Operation: policy.Click, Example: `{"target": "a"}`,
	}), func(args clickArgs) (planned, error) {
		spot, err := args.spot()
		if err != nil {
			return nil, err
		}
		how, err := input.ParsePress(strings.ToLower(args.Button), args.Double, args.Modifiers)
		return func(ctx context.Context, _ *call.Call, a *action) error {
			line, err := a.Click(ctx, spot, how)
			return a.addLine("Clicked", line, err)
		}, err
	})
}

type hoverArgs struct {
	spotArgs
	call.InSession
}

func (s Set) hoverTool() call.Tool {
	return defineAction(s, onPage(call.Spec{
		Name: "webpuppet_hover", Description: "Move the pointer to a target, or to x, y.", Operation: policy.Click, Example: `{"target": "a"}`,
	}), func(args hoverArgs) (planned, error) {
		spot, err := args.spot()
		return func(ctx context.Context, _ *call.Call, a *action) error {
			line, err := a.Hover(ctx, spot)
			return a.addLine("Hovered over", line, err)
		}, err
	})
}

type dragArgs struct {
	From any `json:"from" jsonschema:"a target, or {x, y}"`
	To   any `json:"to" jsonschema:"a target, or {x, y}"`
	call.InSession
}

func dragEnd(name string, given any) (input.Spot, error) {
	var end spotArgs
	switch v := given.(type) {
	case string:
		end.Target = v
	case map[string]any:
		end.Target, _ = v["target"].(string)
		if x, ok := v["x"].(float64); ok {
			end.X = &x
		}
		if y, ok := v["y"].(float64); ok {
			end.Y = &y
		}
	}
	if !end.given() {
		return input.Spot{}, fault.New(fault.InvalidArgument, `%s must be a target, or a point such as {"x": 10, "y": 20}`, name)
	}
	return end.spot()
}

func (s Set) dragTool() call.Tool {
	return defineAction(s, withInput(call.Spec{
		Name: "webpuppet_drag", Description: "Drag from one place and drop on another.", Operation: policy.Click, Example: `{"from": "a", "to": {"x": 9, "y": 9}}`,
	}), func(args dragArgs) (planned, error) {
		from, err := dragEnd("from", args.From)
		if err != nil {
			return nil, err
		}
		to, err := dragEnd("to", args.To)
		return func(ctx context.Context, _ *call.Call, a *action) error {
			source, target, err := a.Drag(ctx, from, to)
			return a.addLine("Dragged", source.Append(" to %s", target), err)
		}, err
	}).Either("from", "string", "object").Either("to", "string", "object")
}

type scrollArgs struct {
	spotArgs
	Direction string  `json:"direction,omitempty" jsonschema:"up, down, left or right"`
	Amount    float64 `json:"amount,omitempty" jsonschema:"pixels; default most of a screen"`
	call.InSession
}

func (s Set) scrollTool() call.Tool {
	return defineAction(s, onPage(call.Spec{
		Name:        "webpuppet_scroll",
		Description: "Turn the wheel over the page, a target or x, y. With a target and no direction, bring it into view.",
		Operation:   policy.ReadContent, Example: `{"direction": "down"}`,
	}), func(args scrollArgs) (_ planned, err error) {
		direction := strings.ToLower(args.Direction)
		if direction == "" && (args.Target == "" || args.Amount != 0) {
			direction = "down"
		}
		way, known := map[string]dom.Point{"": {}, "up": {Y: -1}, "down": {Y: 1}, "left": {X: -1}, "right": {X: 1}}[direction]
		if !known {
			return nil, fault.New(fault.InvalidArgument, "direction must be up, down, left or right, not %.40q", args.Direction)
		}
		var at *input.Spot
		if args.given() {
			at = new(input.Spot)
			*at, err = args.spot()
		}
		const screenful = 0.8
		amount := map[bool]float64{true: screenful, false: args.Amount}[args.Amount == 0]
		return func(ctx context.Context, _ *call.Call, a *action) error {
			where, err := a.Scroll(ctx, at, way.X*amount, way.Y*amount, args.Amount == 0)
			a.out.Say("%s", where)
			a.silent = true
			return err
		}, err
	})
}
