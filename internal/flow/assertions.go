package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/steps"
)

var visibility = map[bool]dom.Want{true: dom.WantVisible, false: dom.WantNotVisible}

func assertVisibility(visible bool) func(scope, fields) (string, action) {
	return func(s scope, f fields) (string, action) {
		sel, timeout := s.selectorIn(f, s.command), s.timeout(f)
		return sel.display, func(ctx context.Context, r *runner) error {
			_, err := r.expect(ctx, sel, visibility[visible], timeout, fault.AssertionFailed)
			return err
		}
	}
}

// expectation is a selector and the state in which its matches should be.
type expectation struct {
	*selector
	want dom.Want
}

func (s scope) expectations(f fields) (all []expectation, description string) {
	for _, key := range []string{"visible", "notVisible"} {
		if f.has(key) {
			all = append(all, expectation{s.selector(f.at(key), key), visibility[key == "visible"]})
			description += " " + key + " " + all[len(all)-1].display
		}
	}
	return all, strings.TrimSpace(description)
}

func (s scope) extendedWaitUntil(f fields) (string, action) {
	all, description := s.expectations(f)
	if len(all) == 0 {
		s.errorf(f.node, "extendedWaitUntil needs visible or notVisible")
	}
	timeout := s.timeout(f)
	return description, func(ctx context.Context, r *runner) error {
		for _, e := range all {
			if _, err := r.expect(ctx, e.selector, e.want, timeout, fault.Timeout); err != nil {
				return err
			}
		}
		return nil
	}
}

// condition compiles a when or a while. As in Maestro, its timeout counts from the last input.
func (s scope) condition(n *yaml.Node, what string) func(context.Context, *runner) (bool, error) {
	if n == nil {
		return func(context.Context, *runner) (bool, error) { return true, nil }
	}
	f := s.fields(n, what, "visible", "notVisible", "platform", "js", "timeout")
	if !f.has("visible", "notVisible", "platform", "js") {
		s.errorf(n, "%s needs visible, notVisible, js or platform", what)
	}
	all, _ := s.expectations(f)
	timeout, isWeb := s.timeoutOr(f, optionalTimeout), strings.EqualFold(cmp.Or(s.constant(f, "platform"), "web"), "web")
	var script template
	if f.has("js") {
		script = s.templateOf(f.at("js"), "js", true)
	}
	return func(ctx context.Context, r *runner) (bool, error) {
		if !isWeb {
			return false, nil
		}
		for _, e := range all {
			if seen, err := r.match(ctx, e.selector, e.want, timeout-time.Since(r.lastInput)); err != nil || !seen.Satisfied {
				return false, err
			}
		}
		if script == nil {
			return true, nil
		}
		value, err := r.evaluate(ctx, "evaluate", script)
		return err == nil && isTruthy(value), err
	}
}

func (s scope) direction(f fields) string {
	direction := strings.ToLower(cmp.Or(s.constant(f, "direction"), "down"))
	if !slices.Contains([]string{"up", "down", "left", "right"}, direction) {
		s.errorf(f.at("direction"), "direction must be UP, DOWN, LEFT or RIGHT, not %.40q", direction)
	}
	return direction
}

func (s scope) scroll(f fields) (string, action) {
	return "", callAction("scroll", steps.Args{"direction": s.direction(f)})
}

func (s scope) scrollUntilVisible(f fields) (string, action) {
	const settling = 100 * time.Millisecond // for a list that draws rows as they come into view
	sel, direction, timeout := s.selector(s.required(f, s.command, "element"), "element"), s.direction(f), s.duration(f, "timeout", 20*time.Second)
	return sel.display, func(ctx context.Context, r *runner) error {
		for deadline := time.Now().Add(timeout); ; {
			seen, err := r.match(ctx, sel, dom.WantPresent, settling)
			if err != nil {
				return err
			}
			how := steps.Args{"direction": direction}
			if seen.Satisfied {
				how = steps.Args{"target": seen.Ref}
			}
			if err = callAction("scroll", how)(ctx, r); err == nil && seen.Satisfied {
				seen, err = r.match(ctx, sel, dom.WantVisible, settling)
			}
			switch {
			case err != nil && !fault.Is(err, fault.StaleRef), err == nil && seen.Satisfied:
				return err
			case time.Now().After(deadline):
				return fault.New(fault.NotFound, "it did not come into view within %s of scrolling %s", timeout, direction)
			}
		}
	}
}

// waitForAnimationToEnd passes even if it times out, as in Maestro.
func (s scope) waitForAnimationToEnd(f fields) (string, action) {
	timeout := s.duration(f, "timeout", 15*time.Second)
	return "", func(ctx context.Context, r *runner) error {
		for deadline := time.Now().Add(timeout); time.Now().Before(deadline); {
			reply, err := r.Do(ctx, "stillness", steps.Args{"milliseconds": time.Until(deadline).Milliseconds()})
			if err != nil || string(reply.Value) == "true" {
				return err
			}
		}
		return nil
	}
}

func (s scope) takeScreenshot(f fields) (string, action) {
	name := s.required(f, "takeScreenshot", "path")
	path, overwrite := s.template(name, "takeScreenshot"), s.boolean(f, "overwrite")
	return name.Value, func(ctx context.Context, r *runner) error {
		file := strings.TrimSpace(path.expand(r.outputs, asIs))
		if !slices.Contains([]string{".png", ".jpg", ".jpeg", ".pdf"}, strings.ToLower(filepath.Ext(file))) {
			file += ".png"
		}
		reply, err := r.Do(ctx, "screenshot", steps.Args{"path": file, "overwrite": overwrite != nil && *overwrite})
		if err == nil && json.Unmarshal(reply.Value, &file) == nil && !slices.Contains(r.Screenshots, file) {
			r.Screenshots = append(r.Screenshots, file)
		}
		return err
	}
}
