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

func (s scope) mistake(n *yaml.Node, format string, args ...any) {
	s.refuse(fault.InvalidArgument, n, format, args...)
}

func (s scope) refuse(code fault.Code, n *yaml.Node, format string, args ...any) {
	s.failure = cmp.Or(s.failure, fault.New(code, "%s:%d: %s", s.name, n.Line, fmt.Sprintf(format, args...)))
}

func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// fields are the keys and values of a node, by their right spelling.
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
			s.mistake(n, `%s must hold "key: value" lines, with keys among %s`, what, strings.Join(keys, ", "))
		}
		return f
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key := s.spelling(pair[0], "key in "+what, keys)
		if f.values[key] != nil {
			s.mistake(pair[0], "%s has the key %q twice", what, key)
		}
		f.values[key] = resolved(pair[1])
	}
	return f
}

func (s scope) spelling(word *yaml.Node, kind string, among []string) string {
	name := yamlfile.Spelling(word.Value, among)
	if near := yamlfile.Nearest(word.Value, among); name == "" && near != "" {
		s.mistake(word, "%.60q is no %s; did you mean %q?", word.Value, kind, near)
	} else if name == "" {
		s.mistake(word, "%.60q is no %s; there are %s", word.Value, kind, strings.Join(among, ", "))
	}
	return name
}

// need returns a value that must be given.
func (s scope) need(f fields, command, key string) *yaml.Node {
	if f.at(key) == nil {
		s.mistake(f.node, "%s needs %s", command, key)
		return &yaml.Node{Kind: yaml.ScalarNode, Line: f.node.Line}
	}
	return f.at(key)
}

// scalar returns a value as it was typed, so that 007 and 1.10 stay what they are.
func (s scope) scalar(n *yaml.Node, what string) string {
	switch {
	case n.Kind != yaml.ScalarNode:
		s.mistake(n, `%s must be text; put quotes around one that holds ": " or starts with [ or {`, what)
	case isNull(n) && n.Value == "":
		s.mistake(n, "%s has no value; put quotes around one that starts with #", what)
	}
	return n.Value
}

// plain returns an optional text that must be known before the flow runs.
func (s scope) plain(f fields, key string) string {
	if f.at(key) == nil {
		return ""
	}
	t := s.template(f.at(key), key)
	if !t.isFixed() {
		s.mistake(f.at(key), "%s cannot come from an output", key)
	}
	return strings.TrimSpace(t.expand(nil, asIs))
}

func (s scope) whole(f fields, key string, preset, least, most int) int {
	if f.at(key) == nil {
		return preset
	}
	text := s.plain(f, key)
	number, err := strconv.Atoi(strings.ReplaceAll(text, "_", ""))
	if err != nil || number < least || number > most {
		s.mistake(f.at(key), "%s must be a whole number from %d to %d, not %.40q", key, least, most, text)
		return preset
	}
	return number
}

// duration reads milliseconds, or a number with its unit.
func (s scope) duration(f fields, key string, preset time.Duration) time.Duration {
	const longest = time.Hour
	if d, err := time.ParseDuration(strings.ReplaceAll(s.plain(f, key), " ", "")); err == nil && d >= 0 && d <= longest {
		return d
	}
	return time.Duration(s.whole(f, key, int(preset.Milliseconds()), 0, int(longest.Milliseconds()))) * time.Millisecond
}

// truth is nil for a key that is not there.
func (s scope) truth(f fields, key string) *bool {
	if f.at(key) == nil {
		return nil
	}
	text := s.plain(f, key)
	value, known := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[strings.ToLower(text)]
	if !known {
		s.mistake(f.at(key), "%s must be true or false, not %.40q", key, text)
	}
	return &value
}

// variables visits those of an env, in order.
func (s scope) variables(env *yaml.Node, visit func(name string, value *yaml.Node)) {
	if env == nil || isNull(env) {
		return
	}
	if env.Kind != yaml.MappingNode {
		s.mistake(env, `env must hold "NAME: value" lines`)
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(env.Content, 2) {
		name := pair[0].Value
		if !IsVariableName(name) {
			s.mistake(pair[0], "%.60q cannot name a variable; use letters, digits and _", name)
		} else if seen[name] {
			s.mistake(pair[0], "env has the variable %s twice", name)
		}
		seen[name] = true
		visit(name, resolved(pair[1]))
	}
}
