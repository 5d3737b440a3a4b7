package flow

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/steps"
	"github.com/webpuppet/webpuppet/internal/wait"
)

var focusedInput = &selector{Selector: dom.Selector{Focused: new(true)}, css: template{{text: "input, textarea, [contenteditable]"}}}

var pointForm = lazy.Regexp(`^([\d.]+)\s*(%?)\s*,\s*([\d.]+)\s*(%?)$`)

func tapCommand(double bool) func(scope, fields) (string, action) {
	return func(s scope, f fields) (string, action) {
		timeout, times, delay := s.timeout(f), s.integer(f, "repeat", 1, 1, 1000), s.duration(f, "delay", 100*time.Millisecond)
		click := func(ctx context.Context, r *runner, at steps.Args) (reply steps.Reply, err error) {
			at["double"] = double
			for i := 0; i < times && err == nil; i++ {
				if i > 0 {
					err = wait.Sleep(ctx, delay)
				}
				if err == nil {
					reply, err = r.Do(ctx, "click", at)
				}
				reply.Acted = reply.Acted || i > 0
			}
			return reply, err
		}
		if !f.has("point") {
			sel := s.selectorIn(f, s.command)
			return sel.display, func(ctx context.Context, r *runner) error {
				err := r.actOn(ctx, sel, timeout, func(ref string) (steps.Reply, error) { return click(ctx, r, steps.Args{"target": ref}) })
				if failure := fault.From(err); fault.Is(err, fault.NotActionable) && strings.HasPrefix(failure.PageText, "option") {
					return failure.Try("an option of a select is chosen with call: {tool: select, args: {target: …, values: […]}}")
				}
				return err
			}
		}
		point := pointForm().FindStringSubmatch(s.constant(f, "point"))
		if point == nil || f.has(namingKeys...) || f.has("role") {
			s.errorf(f.at("point"), `point is of the screen, such as "120, 80" or "50%%, 50%%", and takes no selector beside it`)
			return "", nil
		}
		return point[0], func(ctx context.Context, r *runner) error {
			screen, err := r.match(ctx, &selector{css: template{{text: "html"}}}, dom.WantPresent, 0)
			if err == nil {
				_, err = click(ctx, r, steps.Args{"x": toPixels(point[1], point[2], screen.Width), "y": toPixels(point[3], point[4], screen.Height)})
			}
			r.lastInput = time.Now()
			return err
		}
	}
}

func toPixels(amount, unit string, whole float64) float64 {
	value, _ := strconv.ParseFloat(amount, 64)
	if unit == "%" {
		return min(value*whole/100, whole-1)
	}
	return value
}

// actOnFocused acts on the field that has the focus.
func (r *runner) actOnFocused(ctx context.Context, tool string, args steps.Args) error {
	_, err := r.expect(ctx, focusedInput, dom.WantPresent, time.Second, fault.NotActionable)
	if fault.Is(err, fault.NotActionable) {
		return fault.New(fault.NotActionable, "no text field has the focus").Try("put tapOn before this step")
	} else if err != nil {
		return err
	}
	return r.actOn(ctx, focusedInput, time.Second, func(ref string) (steps.Reply, error) {
		args["target"] = ref
		return r.Do(ctx, tool, args)
	})
}

// inputText keeps its text out of progress and reports, as it may be a password.
func (s scope) inputText(f fields) (string, action) {
	text := s.template(s.required(f, "inputText", "text"), "inputText")
	return "", func(ctx context.Context, r *runner) error {
		// Short text is typed key by key, for pages that autocomplete or move to the next box of a code.
		const maxKeys = 200
		typed := text.expand(r.outputs, asIs)
		return r.actOnFocused(ctx, "type", steps.Args{"text": typed, "append": true, "slowly": len(typed) <= maxKeys && !strings.ContainsAny(typed, "\r\n\t")})
	}
}

func (s scope) eraseText(f fields) (string, action) {
	characters := s.integer(f, "charactersToErase", 50, 0, 1<<30)
	return "", func(ctx context.Context, r *runner) error {
		return r.actOnFocused(ctx, "erase", steps.Args{"characters": characters})
	}
}

func (s scope) pressKey(f fields) (string, action) {
	s.required(f, "pressKey", "key")
	key := s.constant(f, "key")
	if strings.EqualFold(key, "back") {
		return s.back(f)
	}
	if _, err := input.ParseChord(key); err != nil {
		s.errorf(f.node, "%.40q is no key; give one character or a name such as Enter, Tab or ArrowDown, after any of Control+, Shift+, Alt+ and Meta+", key)
	}
	return key, callAction("press", steps.Args{"key": key})
}

func callAction(tool string, args steps.Args) action {
	return func(ctx context.Context, r *runner) error {
		_, err := r.Do(ctx, tool, args)
		r.lastInput = time.Now()
		return err
	}
}

func (s scope) back(fields) (string, action) {
	return "", callAction("navigate", steps.Args{"action": "back"})
}

func (s scope) openLink(f fields) (string, action) {
	link := s.required(f, "openLink", "link")
	// The query string may contain a token.
	display, _, _ := strings.Cut(link.Value, "?")
	return fmt.Sprintf("%.200s", display), openAction(s.address(link, "openLink"))
}

// launchApp opens the flow's url. As the first command it does nothing, since the url has just been opened.
func (s scope) launchApp(f fields) (string, action) {
	switch {
	case IsApp(s.Target) || s.number == "1" && s.start != nil:
		return "", func(context.Context, *runner) error { return nil }
	case s.start == nil:
		s.errorf(f.node, "launchApp opens the header's url, and there is none")
	}
	return "", openAction(s.start)
}

func openAction(link template) action {
	return func(ctx context.Context, r *runner) error {
		defer func() { r.lastInput = time.Now() }()
		return r.Open(ctx, strings.TrimSpace(link.expand(r.outputs, inAddress)))
	}
}
