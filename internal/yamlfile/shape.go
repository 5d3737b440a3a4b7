package yamlfile

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// maxNodes stops a few aliases from expanding into millions of values.
const maxNodes = 200_000

// A shaper checks a document against a Go type, and copies it into the exact form that the
// YAML library expects for that type.
type shaper struct{ nodes int }

// ErrTooLarge is wrapped by the error for a document that has too many values.
var ErrTooLarge = fmt.Errorf("the file holds more than %d values, once its aliases are expanded", maxNodes)

func (s *shaper) count(n *yaml.Node, depth int) error {
	const maxDepth = 200 // an alias can be inside its own anchor
	if s.nodes++; s.nodes > maxNodes || depth > maxDepth {
		return &lineError{n.Line, ErrTooLarge}
	}
	for _, child := range cmp.Or(n.Alias, n).Content {
		if err := s.count(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// shape returns nil for a value that should leave its field untouched.
func (s *shaper) shape(n *yaml.Node, t reflect.Type, what string) (*yaml.Node, error) {
	if s.nodes++; s.nodes > maxNodes {
		return nil, &lineError{n.Line, ErrTooLarge}
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch reflect.New(t).Interface().(type) {
	case yaml.Unmarshaler, *yaml.Node, *any:
		return n, nil
	case encoding.TextUnmarshaler:
		return scalar(n, t, what)
	}
	switch t.Kind() {
	case reflect.Slice:
		return s.list(n, t, what)
	case reflect.Struct, reflect.Map:
		return s.mapping(n, t, what)
	default:
		return scalar(n, t, what)
	}
}

func (s *shaper) list(n *yaml.Node, t reflect.Type, what string) (*yaml.Node, error) {
	items := n.Content
	switch n.Kind {
	case yaml.ScalarNode:
		items = []*yaml.Node{n}
	case yaml.MappingNode:
		return nil, errorAt(n, "%s must be a list, not %s", what, describeNode(n))
	}
	out := &yaml.Node{Kind: yaml.SequenceNode, Line: n.Line}
	for _, item := range items {
		shaped, err := s.shape(item, t.Elem(), "each item of "+what)
		if err != nil {
			return nil, err
		}
		if shaped != nil {
			out.Content = append(out.Content, shaped)
		}
	}
	return out, nil
}

func (s *shaper) mapping(n *yaml.Node, t reflect.Type, what string) (*yaml.Node, error) {
	if isNull(n) {
		return nil, nil
	}
	if n.Kind != yaml.MappingNode {
		return nil, errorAt(n, `%s must hold "key: value" lines, not %s`, what, describeNode(n))
	}
	out := &yaml.Node{Kind: yaml.MappingNode, Line: n.Line}
	seen := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, valueType, err := resolveKey(pair[0], t)
		if err != nil {
			return nil, err
		}
		if line, twice := seen[key.Value]; twice {
			return nil, errorAt(key, "duplicate key %q; it is already set on line %d", key.Value, line)
		}
		seen[key.Value] = key.Line
		value, err := s.shape(pair[1], valueType, `"`+key.Value+`"`)
		if err != nil {
			return nil, err
		}
		if value != nil {
			out.Content = append(out.Content, key, value)
		}
	}
	return out, nil
}

// resolveKey returns the key as t spells it, and the type of its value.
func resolveKey(key *yaml.Node, t reflect.Type) (*yaml.Node, reflect.Type, error) {
	if key.Kind != yaml.ScalarNode {
		return nil, nil, errorAt(key, "a key must be a plain word, not %s", describeNode(key))
	}
	if t.Kind() == reflect.Map {
		return key, t.Elem(), nil
	}
	fields := fieldsOf(t)
	for name, fieldType := range fields {
		if fold(name) == fold(key.Value) {
			return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: name, Line: key.Line}, fieldType, nil
		}
	}
	if strings.Contains(key.Value, "\u00a0") {
		return nil, nil, errorAt(key, "%q holds a no-break space; type an ordinary space in its place", key.Value)
	}
	names := slices.Sorted(maps.Keys(fields))
	if near := Nearest(key.Value, names); near != "" {
		return nil, nil, errorAt(key, "unknown key %q; did you mean %q?", key.Value, near)
	}
	return nil, nil, errorAt(key, "unknown key %q; the keys here are %s", key.Value, strings.Join(names, ", "))
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("yaml"), ",")
		switch {
		case strings.Contains(options, "inline") && f.Type.Kind() == reflect.Struct:
			maps.Copy(fields, fieldsOf(f.Type))
		case !f.IsExported() || name == "-":
		case name == "":
			fields[strings.ToLower(f.Name)] = f.Type
		default:
			fields[name] = f.Type
		}
	}
	return fields
}

func scalar(n *yaml.Node, t reflect.Type, what string) (*yaml.Node, error) {
	if isNull(n) {
		return nil, nil
	}
	probe := reflect.New(t).Interface()
	if text, ok := probe.(encoding.TextUnmarshaler); ok && n.Kind == yaml.ScalarNode {
		if err := text.UnmarshalText([]byte(n.Value)); err != nil {
			return nil, &lineError{n.Line, err}
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: n.Value, Line: n.Line}, nil
	}
	// Quotes around a number change nothing. It is read as decimal, or "010" would be 8.
	if number, err := strconv.Atoi(n.Value); err == nil && n.ShortTag() == "!!str" && isInteger(t) && t != reflect.TypeFor[time.Duration]() {
		n = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(number), Line: n.Line}
	}
	// The library would silently cut 2.5 to 2.
	fraction := n.ShortTag() == "!!float" && isInteger(t)
	if n.Kind != yaml.ScalarNode || fraction || n.Decode(probe) != nil {
		return nil, errorAt(n, "%s must be %s, not %s", what, expected(t), describeNode(n))
	}
	return n, nil
}

func isInteger(t reflect.Type) bool { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Uint64 }

func expected(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return "a duration such as 30s or 5m"
	case isInteger(t):
		return "a whole number"
	case t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64:
		return "a number"
	case t.Kind() == reflect.Bool:
		return "true or false"
	default:
		return `text (quoted, if it starts with "[" or holds ": ")`
	}
}

func describeNode(n *yaml.Node) string {
	switch n.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "keys and values"
	default:
		return `"` + n.Value + `"`
	}
}
