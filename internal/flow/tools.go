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

// compositeTools are the tools that make many calls themselves. A flow may not call them.
var compositeTools = []string{"run", "run_flow", "accomplish_task"}

// output reads the name under which a step's result is kept.
func (s scope) output(f fields) string {
	name := s.constant(f, "as")
	if f.has("as") && !IsVariableName(name) {
		s.errorf(f.at("as"), "%.60q cannot name an output; use letters, digits and _", name)
	}
	s.outputs[name] = true
	return name
}

func (s scope) script(f fields, tool string) template {
	if _, ok := s.Find(tool); !ok {
		s.errorf(f.node, "%s needs the electron toolset, which --tools does not have", s.command)
	}
	return s.templateOf(s.required(f, s.command, "script"), s.command, true)
}

func (r *runner) evaluate(ctx context.Context, tool string, script template) (json.RawMessage, error) {
	reply, err := r.Do(ctx, tool, steps.Args{"expression": script.expand(r.outputs, inScript)})
	if err != nil {
		return nil, err
	}
	var data struct{ Result json.RawMessage }
	// After a challenge, Data describes it and Value has the script's result.
	_, _ = json.Unmarshal(reply.Data, &data), json.Unmarshal(reply.Value, &data)
	if data.Result == nil {
		data.Result = json.RawMessage("null")
	}
	return data.Result, nil
}

// isTruthy applies JavaScript's truthiness to a result's JSON, in which NaN is a string.
func isTruthy(value json.RawMessage) bool {
	return !slices.Contains([]string{"", "null", "false", "0", `""`, `"NaN"`}, string(value))
}

func evalCommand(tool string) func(scope, fields) (string, action) {
	return func(s scope, f fields) (string, action) {
		script, name := s.script(f, tool), s.output(f)
		return "", func(ctx context.Context, r *runner) error {
			value, err := r.evaluate(ctx, tool, script)
			if r.lastInput = time.Now(); err == nil && (name != "" || string(value) != "null") {
				r.setOutput(name, value)
			}
			return err
		}
	}
}

// assertScript compiles assertJs and assertMain. The script runs once unless it has a timeout, as it may have side
// effects. Until the timeout it may throw, for example on an element that has not appeared yet.
func assertScript(tool string) func(scope, fields) (string, action) {
	return func(s scope, f fields) (string, action) {
		script, timeout := s.script(f, tool), s.duration(f, "timeout", 0)
		return fmt.Sprintf("%.80q", s.required(f, s.command, "script").Value), func(ctx context.Context, r *runner) error {
			var last error
			_, err := wait.For(ctx, timeout, retryInterval, func() (bool, error) {
				value, err := r.evaluate(ctx, tool, script)
				if err == nil && !isTruthy(value) {
					err = fault.New(fault.AssertionFailed, "the script gave %s", value)
				}
				last = err
				return !fault.Is(err, fault.AssertionFailed) && !fault.Is(err, fault.ScriptError), nil
			})
			return cmp.Or(err, last)
		}
	}
}

func (s scope) prompt(f fields) (string, action) {
	s.required(f, "prompt", "provider")
	s.required(f, "prompt", "message")
	texts := map[string]template{}
	for key, argument := range map[string]string{"message": "message", "context": "context", "model": "model", "effort": "effort", "mode": "mode", "projectUrl": "project_url", "conversationUrl": "conversation_url"} {
		if f.has(key) {
			texts[argument] = s.template(f.at(key), key)
		}
	}
	provider, continues := s.constant(f, "provider"), *cmp.Or(s.boolean(f, "continue"), new(false))
	if err := s.CheckProvider(provider); err != nil && f.has("provider") {
		s.errorf(f.at("provider"), "%v", err)
	}
	name := s.output(f)
	return provider, func(ctx context.Context, r *runner) error {
		// With no session the prompt gets its own tab, so the flow's page is untouched.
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
			r.setTextOutput(name, result.Text)
		}
		return err
	}
}

// call reaches the tools that have no command. A target in its arguments may be a selector.
func (s scope) call(f fields) (string, action) {
	s.required(f, "call", "tool")
	name, timeout := strings.TrimPrefix(s.constant(f, "tool"), call.Prefix), s.timeout(f)
	tool, known := s.Find(name)
	if !known || slices.Contains(compositeTools, name) {
		s.errorf(f.node, "%.60q is no tool that a flow can call here", name)
		return "", nil
	}
	var args any = map[string]any{}
	if f.has("args") && !isNull(f.at("args")) {
		args = s.argument(f.at("args"), "args", tool)
	}
	sample, _ := resolveArgument(args, nil, func(*selector) (string, error) { return "e1", nil })
	if err := tool.Check(sample); err != nil {
		s.errorf(f.node, "%s: %v", name, err)
	}
	output := s.output(f)
	return name, func(ctx context.Context, r *runner) error {
		for deadline := time.Now().Add(timeout); ; {
			selects := false
			given, err := resolveArgument(args, r.outputs, func(sel *selector) (string, error) {
				selects = true
				return r.findOne(ctx, sel, timeout)
			})
			if err != nil {
				return err
			}
			reply, err := r.Do(ctx, name, given.(steps.Args))
			if r.lastInput = time.Now(); err == nil && output != "" {
				r.setTextOutput(output, reply.Text)
			}
			// An element may have been re-rendered since it was found, and a window may still be opening.
			retry := selects && fault.Is(err, fault.StaleRef) || name == "tabs" && fault.Is(err, fault.NotFound)
			if !retry || reply.Acted || time.Now().After(deadline) {
				return err
			}
			_ = wait.Sleep(ctx, retryInterval)
		}
	}
}

// argument compiles a tool's argument: each string becomes a template, and each target that is a mapping a selector.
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

func resolveArgument(value any, outputs map[string]string, find func(*selector) (string, error)) (_ any, err error) {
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
			items[i], err = resolveArgument(v[i], outputs, find)
		}
		return items, err
	case map[string]any:
		values := map[string]any{}
		for name, inner := range v {
			if values[name], err = resolveArgument(inner, outputs, find); err != nil {
				return nil, err
			}
		}
		return values, nil
	}
	return value, nil
}
