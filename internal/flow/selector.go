package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/steps"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// These are how long Maestro waits for an element that is required, and for an optional one or a condition.
const elementTimeout, optionalTimeout = 17 * time.Second, 7 * time.Second

// reactionTime is how long the page may take to react to the last input before an element counts as absent.
const reactionTime = 500 * time.Millisecond

func (s scope) timeout(f fields) time.Duration {
	if *cmp.Or(s.boolean(f, "optional"), new(false)) {
		return s.timeoutOr(f, optionalTimeout)
	}
	return s.timeoutOr(f, elementTimeout)
}

func (s scope) timeoutOr(f fields, usual time.Duration) time.Duration {
	return s.duration(f, "timeout", *cmp.Or(s.Timeout, &usual))
}

func quotedBriefly(text string) string { return fmt.Sprintf("%.80q", text) }

var (
	namingKeys   = []string{"text", "id", "css", "ref"}
	selectorKeys = slices.Concat([]string{"role"}, namingKeys, []string{"label", "value", "index", "childOf", "containsChild", "enabled", "checked", "focused", "selected"})
)

// selector is a dom.Selector whose texts may refer to outputs.
type selector struct {
	dom.Selector
	text, label, id, value, css, containsText template
	childOf, containsChild                    *selector
	// display is the selector as written, so it reveals no variable's value.
	display string
}

func (s scope) selector(n *yaml.Node, what string) *selector {
	return s.selectorIn(s.shorthand(n, what, "text", selectorKeys...), what)
}

// shorthand reads keys and values, or one value that stands for the main key's.
func (s scope) shorthand(n *yaml.Node, what, main string, keys ...string) fields {
	if n = resolved(n); n.Kind == yaml.ScalarNode && (!isNull(n) || n.Value != "") {
		return fields{n, map[string]*yaml.Node{main: n}}
	}
	return s.fields(n, what, keys...)
}

// labelSelects reports whether label is a selector. Beside another selector it names the step, as in Maestro.
func labelSelects(f fields) bool { return f.has("label") && !f.has(namingKeys...) && !f.has("point") }

func (s scope) selectorIn(f fields, what string) *selector {
	sel := &selector{}
	var display []string
	for _, key := range selectorKeys {
		n := f.at(key)
		if n == nil || key == "label" && !labelSelects(f) {
			continue
		}
		if into := map[string]*template{"text": &sel.text, "label": &sel.label, "id": &sel.id, "value": &sel.value, "css": &sel.css}[key]; into != nil {
			if *into = s.template(n, key); into.isFixed() && strings.TrimSpace(into.expand(nil, asIs)) == "" {
				s.errorf(n, "the %s of %s is blank", key, what)
			}
		}
		if related := map[string]**selector{"childOf": &sel.childOf, "containsChild": &sel.containsChild}[key]; related != nil {
			*related = s.selector(n, key)
			display = append(display, key+" ("+(*related).display+")")
		} else {
			display = append(display, strings.TrimPrefix(key+" "+quotedBriefly(n.Value), "text "))
		}
	}
	if sel.display = strings.Join(display, ", "); f.has("role") {
		sel.Role = s.canonical(&yaml.Node{Value: s.constant(f, "role"), Line: f.at("role").Line}, "role", dom.Roles)
	}
	sel.Enabled, sel.Checked, sel.Focused, sel.Selected = s.boolean(f, "enabled"), s.boolean(f, "checked"), s.boolean(f, "focused"), s.boolean(f, "selected")
	if f.has("index") {
		sel.Index = new(s.integer(f, "index", 0, -1<<20, 1<<20))
	}
	if sel.Ref = dom.RefNumber(s.constant(f, "ref")); f.has("ref") && sel.Ref == 0 {
		s.errorf(f.at("ref"), "ref must be one from a snapshot, such as e12")
	}
	if !f.has(namingKeys...) && !f.has("role", "label", "focused", "containsChild") {
		s.errorf(f.node, "%s needs a selector: text, role, label, id, css or ref; put quotes around a text that starts with #", what)
	}
	return sel
}

func (sel *selector) resolve(outputs map[string]string) dom.Selector {
	words := func(t template) *dom.TextPattern {
		if t == nil {
			return nil
		}
		return &dom.TextPattern{Plain: t.expand(outputs, asIs), Pattern: strings.TrimSpace(t.expand(outputs, inPattern))}
	}
	out := sel.Selector
	out.Text, out.Label, out.ID, out.CSS = words(sel.text), words(sel.label), words(sel.id), sel.css.expand(outputs, inCSS)
	out.Value, out.Says = words(sel.value), sel.containsText.expand(outputs, asIs)
	if sel.childOf != nil {
		out.ChildOf = new(sel.childOf.resolve(outputs))
	}
	if sel.containsChild != nil {
		out.ContainsChild = new(sel.containsChild.resolve(outputs))
	}
	return out
}

// match polls until the selector's matches are as wanted, or the timeout passes. A hand-off restarts the timeout.
func (r *runner) match(ctx context.Context, sel *selector, want dom.Want, timeout time.Duration) (seen dom.Match, err error) {
	for deadline := time.Now().Add(timeout); ; {
		reply, err := r.Do(ctx, "match", steps.Args{"selector": sel.resolve(r.outputs), "want": want, "milliseconds": max(0, time.Until(deadline).Milliseconds())})
		if seen = (dom.Match{}); err != nil {
			return seen, err
		}
		if reply.Passed != "" {
			deadline = time.Now().Add(timeout)
		}
		if err := json.Unmarshal(reply.Value, &seen); err != nil || seen.Satisfied || time.Now().After(deadline) {
			return seen, err
		}
	}
}

// expect is like match, but fails with code if the matches are not as wanted.
func (r *runner) expect(ctx context.Context, sel *selector, want dom.Want, timeout time.Duration, code fault.Code) (dom.Match, error) {
	if want == dom.WantNotVisible || want == dom.WantAbsent {
		_ = wait.Sleep(ctx, min(timeout, reactionTime-time.Since(r.lastInput)))
	}
	seen, err := r.match(ctx, sel, want, timeout)
	switch {
	case err != nil || seen.Satisfied:
		return seen, err
	case want == dom.WantNotVisible, want == dom.WantAbsent:
		return seen, fault.New(code, "it is still visible after %s", timeout)
	case seen.Ref != "":
		return seen, fault.New(code, "it is on the page, but not on the screen").Try("put scrollUntilVisible before this step")
	case sel.Ref != 0 && code == fault.NotFound:
		return seen, fault.New(fault.StaleRef, "no element has that ref now").Try("a ref lasts only as long as its page, so use another selector")
	case len(seen.Similar) > 0:
		return seen, fault.New(code, "nothing matched within %s", timeout).
			Try("a text must match the whole of an element's, as below; .* stands for the rest").Quoting(strings.Join(seen.Similar, "\n"))
	}
	return seen, fault.New(code, "nothing matched within %s", timeout)
}

// findOne returns the ref of the element that a step is about to act on.
func (r *runner) findOne(ctx context.Context, sel *selector, timeout time.Duration) (string, error) {
	for deadline := time.Now().Add(timeout); ; {
		seen, err := r.expect(ctx, sel, dom.WantOne, timeout, fault.NotFound)
		if err != nil || r.Check == nil || sel == focusedInput {
			return seen.Ref, err
		}
		if err = r.Check(ctx, seen.Ref); !fault.Is(err, fault.NotActionable) || time.Now().After(deadline) {
			return seen.Ref, err
		}
		_ = wait.Sleep(ctx, retryInterval)
	}
}

// actOn finds one element and acts on its ref, retrying while it is stale or not actionable.
func (r *runner) actOn(ctx context.Context, sel *selector, timeout time.Duration, do func(ref string) (steps.Reply, error)) error {
	for deadline := time.Now().Add(timeout); ; {
		ref, err := r.findOne(ctx, sel, timeout)
		if err != nil {
			return err
		}
		reply, err := do(ref)
		r.lastInput = time.Now()
		if reply.Passed != "" {
			deadline = time.Now().Add(timeout)
		}
		if retry := fault.Is(err, fault.StaleRef) || fault.Is(err, fault.NotActionable); !retry || reply.Acted || time.Now().After(deadline) {
			return err
		}
	}
}
