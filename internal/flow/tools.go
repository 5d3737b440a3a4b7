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
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/steps"
	"github.com/webpuppet/webpuppet/internal/wait"
)

const retryInterval = 100 * time.Millisecond

// ownRuns are the tools that make many calls themselves.
var ownRuns = []string{"run", "run_flow", "accomplish_task"}

// output reads the name under which a step's result is kept.
func (s scope) output(f fields) string {
	name := s.plain(f, "as")
	if f.has("as") && !IsVariableName(name) {
		s.mistake(f.at("as"), "%.60q cannot name an output; use letters, digits and _", name)
	}
	s.outputs[name] = true
	return name
}

func (s scope) script(f fields, tool string) template {
	if _, ok := s.Find(tool); !ok {
		s.mistake(f.node, "%s needs the electron toolset, which --tools does not have", s.command)
	}
	return s.templateOf(s.need(f, s.command, "script"), s.command, true)
}

func (r *runner) evaluate(ctx context.Context, tool string, script template) (json.RawMessage, error) {
	reply, err := r.Do(ctx, tool, steps.Args{"expression": script.expand(r.outputs, inScript)})
	if err != nil {
		return nil, err
	}
	var data struct{ Result json.RawMessage }
	// A wall that came after the script has the reply's data.
	_, _ = json.Unmarshal(reply.Data, &data), json.Unmarshal(reply.Value, &data)
	if data.Result == nil {
		data.Result = json.RawMessage("null")
	}
	return data.Result, nil
}

// isTruthy goes by a result's JSON, in which NaN is a string.
func isTruthy(value json.RawMessage) bool {
	return !slices.Contains([]string{"", "null", "false", "0", `""`, `"NaN"`}, string(value))
}

func evaluating(tool string) func(scope, fields) (string, action) {
	return func(s scope, f fields) (string, action) {
		script, name := s.script(f, tool), s.output(f)
		return "", func(ctx context.Context, r *runner) error {
			value, err := r.evaluate(ctx, tool, script)
			if r.touched = time.Now(); err == nil && (name != "" || string(value) != "null") {
				r.keep(name, value)
			}
			return err
		}
	}
}

// holding runs its script once unless it has a timeout, as a script may also act.
// Until then it may throw, as one does that reads an element which has yet to come.
func holding(tool string) func(scope, fields) (string, action) {
	return func(s scope, f fields) (string, action) {
		script, timeout := s.script(f, tool), s.duration(f, "timeout", 0)
		return fmt.Sprintf("%.80q", s.need(f, s.command, "script").Value), func(ctx context.Context, r *runner) error {
			for deadline := time.Now().Add(timeout); ; {
				value, err := r.evaluate(ctx, tool, script)
				if err == nil && !isTruthy(value) {
					err = fault.New(fault.AssertionFailed, "the script gave %s", value)
				}
				if early := fault.Is(err, fault.AssertionFailed) || fault.Is(err, fault.ScriptError); !early || time.Now().After(deadline) {
					return err
				}
				_ = wait.Sleep(ctx, retryInterval)
			}
		}
	}
}

func (s scope) prompt(f fields) (string, action) {
	s.need(f, "prompt", "provider")
	s.need(f, "prompt", "message")
	texts := map[string]template{}
	for key, argument := range map[string]string{"message": "message", "context": "context", "model": "model", "conversationUrl": "conversation_url"} {
		if f.has(key) {
			texts[argument] = s.template(f.at(key), key)
		}
	}
	provider, continues := s.plain(f, "provider"), *cmp.Or(s.truth(f, "continue"), new(false))
	if err := s.CheckProvider(provider); err != nil && f.has("provider") {
		s.mistake(f.at("provider"), "%v", err)
	}
	name := s.output(f)
	return provider, func(ctx context.Context, r *runner) error {
		// With no session it has a tab of its own, and the flow's page stays as it is.
		args := steps.Args{"provider": provider, "session_id": ""}
		if continues {
			if args["conversation_url"] = r.conversations[strings.ToLower(provider)]; args["conversation_url"] == "" {
				return fault.New(fault.NotFound, "no earlier prompt of this flow has left a conversation on %s to continue", provider)
			}
		}
		for argument, text := range texts {
			args[argument] = text.expand(r.outputs, asIs)
		}
		reply, err := r.Do(ctx, "prompt", args)
		var result prompt.Result
		if err = cmp.Or(err, json.Unmarshal(reply.Data, &result)); err == nil {
			r.conversations[strings.ToLower(provider)] = result.Conversation
			r.keepText(name, result.Text)
		}
		return err
	}
}

// call reaches the tools that have no command. A target in its arguments may be a selector.
func (s scope) call(f fields) (string, action) {
	s.need(f, "call", "tool")
	name, timeout := strings.TrimPrefix(s.plain(f, "tool"), call.Prefix), s.timeout(f)
	tool, known := s.Find(name)
	if !known || slices.Contains(ownRuns, name) {
		s.mistake(f.node, "%.60q is no tool that a flow can call here", name)
		return "", nil
	}
	var args any = map[string]any{}
	if f.has("args") && !isNull(f.at("args")) {
		args = s.argument(f.at("args"), "args", tool)
	}
	sample, _ := filled(args, nil, func(*selector) (string, error) { return "e1", nil })
	if err := tool.Check(sample); err != nil {
		s.mistake(f.node, "%s: %v", name, err)
	}
	output := s.output(f)
	return name, func(ctx context.Context, r *runner) error {
		for deadline := time.Now().Add(timeout); ; {
			selects := false
			given, err := filled(args, r.outputs, func(sel *selector) (string, error) {
				selects = true
				return r.one(ctx, sel, timeout)
			})
			if err != nil {
				return err
			}
			reply, err := r.Do(ctx, name, given.(steps.Args))
			if r.touched = time.Now(); err == nil && output != "" {
				r.keepText(output, reply.Text)
			}
			// An element may have been drawn anew since it was found, and a window may still be opening.
			early := selects && fault.Is(err, fault.StaleRef) || name == "tabs" && fault.Is(err, fault.NotFound)
			if !early || reply.Acted || time.Now().After(deadline) {
				return err
			}
			_ = wait.Sleep(ctx, retryInterval)
		}
	}
}

// argument reads a value in which each text is a template, and each target that has keys a selector.
func (s scope) argument(n *yaml.Node, name string, tool call.Tool) any {
	switch n = resolved(n); {
	case n.Kind == yaml.SequenceNode:
		items := []any{}
		for _, item := range n.Content {
			items = append(items, s.argument(item, name, tool))
		}
		return items
	case n.Kind == yaml.MappingNode && dom.IsTargetArgument(name) && !slices.ContainsFunc(n.Content, func(key *yaml.Node) bool { return key.Value == "x" }):
		return s.selector(n, name)
	case n.Kind == yaml.MappingNode:
		values := map[string]any{}
		for pair := range slices.Chunk(n.Content, 2) {
			values[pair[0].Value] = s.argument(pair[1], pair[0].Value, tool)
		}
		return values
	}
	var value any
	if schema := tool.Schema.Properties[name]; n.ShortTag() != "!!str" && (schema == nil || cmp.Or(schema.Items, schema).Type != "string") && n.Decode(&value) == nil {
		return value
	}
	escape := map[string]escaper{"expression": inScript, "url": inAddress, "target": inCSS}[name]
	return argumentText{s.templateOf(n, name, name == "expression"), escape}
}

type argumentText struct {
	template
	escape escaper
}

func filled(value any, outputs map[string]string, find func(*selector) (string, error)) (_ any, err error) {
	switch v := value.(type) {
	case argumentText:
		if v.escape == nil {
			v.escape = asIs
		}
		return v.expand(outputs, v.escape), nil
	case *selector:
		return find(v)
	case []any:
		items := make([]any, len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			items[i], err = filled(v[i], outputs, find)
		}
		return items, err
	case map[string]any:
		values := map[string]any{}
		for name, inner := range v {
			if values[name], err = filled(inner, outputs, find); err != nil {
				return nil, err
			}
		}
		return values, nil
	}
	return value, nil
}
