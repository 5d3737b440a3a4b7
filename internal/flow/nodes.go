package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

func (s scope) errorf(n *yaml.Node, format string, args ...any) {
	s.fail(fault.InvalidArgument, n, format, args...)
}

func (s scope) fail(code fault.Code, n *yaml.Node, format string, args ...any) {
	s.failure = cmp.Or(s.failure, fault.New(code, "%s:%d: %s", s.name, n.Line, fmt.Sprintf(format, args...)))
}

func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// fields are a mapping node's values, by the canonical spelling of their keys.
type fields struct {
	node   *yaml.Node
	values map[string]*yaml.Node
}

func (f fields) at(key string) *yaml.Node { return f.values[key] }

func (f fields) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return f.values[key] != nil })
}

func (s scope) fields(n *yaml.Node, what string, keys ...string) fields {
	f := fields{n, map[string]*yaml.Node{}}
	if n = resolved(n); n.Kind != yaml.MappingNode {
		if !isNull(n) {
			s.errorf(n, `%s must hold "key: value" lines, with keys among %s`, what, strings.Join(keys, ", "))
		}
		return f
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key := s.canonical(pair[0], "key in "+what, keys)
		if f.values[key] != nil {
			s.errorf(pair[0], "%s has the key %q twice", what, key)
		}
		f.values[key] = resolved(pair[1])
	}
	return f
}

func (s scope) canonical(word *yaml.Node, kind string, among []string) string {
	name := yamlfile.Canonical(word.Value, among)
	if near := yamlfile.Nearest(word.Value, among); name == "" && near != "" {
		s.errorf(word, "%.60q is no %s; did you mean %q?", word.Value, kind, near)
	} else if name == "" {
		s.errorf(word, "%.60q is no %s; there are %s", word.Value, kind, strings.Join(among, ", "))
	}
	return name
}

// required returns a required value.
func (s scope) required(f fields, command, key string) *yaml.Node {
	if f.at(key) == nil {
		s.errorf(f.node, "%s needs %s", command, key)
		return &yaml.Node{Kind: yaml.ScalarNode, Line: f.node.Line}
	}
	return f.at(key)
}

// scalar returns a value as it was typed, so that 007 and 1.10 stay what they are.
func (s scope) scalar(n *yaml.Node, what string) string {
	switch {
	case n.Kind != yaml.ScalarNode:
		s.errorf(n, `%s must be text; put quotes around one that holds ": " or starts with [ or {`, what)
	case isNull(n) && n.Value == "":
		s.errorf(n, "%s has no value; put quotes around one that starts with #", what)
	}
	return n.Value
}

// constant returns an optional text that must be known before the flow runs, so cannot use an output.
func (s scope) constant(f fields, key string) string {
	if f.at(key) == nil {
		return ""
	}
	t := s.template(f.at(key), key)
	if !t.isFixed() {
		s.errorf(f.at(key), "%s cannot come from an output", key)
	}
	return strings.TrimSpace(t.expand(nil, asIs))
}

func (s scope) integer(f fields, key string, defaultValue, least, most int) int {
	if f.at(key) == nil {
		return defaultValue
	}
	text := s.constant(f, key)
	number, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
	if err != nil || number < least || number > most {
		s.errorf(f.at(key), "%s must be a whole number from %d to %d, not %.40q", key, least, most, text)
		return defaultValue
	}
	return number
}

// duration reads milliseconds, or a number with its unit.
func (s scope) duration(f fields, key string, defaultValue time.Duration) time.Duration {
	const longest = time.Hour
	if d, err := time.ParseDuration(strings.ReplaceAll(s.constant(f, key), " ", "")); err == nil && d >= 0 && d <= longest {
		return d
	}
	return time.Duration(s.integer(f, key, int(defaultValue.Milliseconds()), 0, int(longest.Milliseconds()))) * time.Millisecond
}

// boolean returns nil if the key is absent.
func (s scope) boolean(f fields, key string) *bool {
	if f.at(key) == nil {
		return nil
	}
	text := s.constant(f, key)
	value, known := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[strings.ToLower(text)]
	if !known {
		s.errorf(f.at(key), "%s must be true or false, not %.40q", key, text)
	}
	return &value
}

// variables visits each variable of an env, in order.
func (s scope) variables(env *yaml.Node, visit func(name string, value *yaml.Node)) {
	if env == nil || isNull(env) {
		return
	}
	if env.Kind != yaml.MappingNode {
		s.errorf(env, `env must hold "NAME: value" lines`)
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(env.Content, 2) {
		name := pair[0].Value
		if !IsVariableName(name) {
			s.errorf(pair[0], "%.60q cannot name a variable; use letters, digits and _", name)
		} else if seen[name] {
			s.errorf(pair[0], "env has the variable %s twice", name)
		}
		seen[name] = true
		visit(name, resolved(pair[1]))
	}
}
