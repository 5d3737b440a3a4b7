package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlFormat struct{}

func (tomlFormat) decode(text string) (map[string]any, error) {
	tree := map[string]any{}
	err := toml.Unmarshal([]byte(text), &tree)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		return nil, fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(bad.Error(), "toml: "))
	}
	return tree, err
}

// A statement is a table's header, or a key with its value.
type statement struct {
	path              []string // from the root
	depth             int      // how much of path the enclosing table supplies
	start, value, end int
	header            bool
	opensInline       bool // its value is an inline table
	nested            bool // it is inside an inline table
}

func (s statement) under(path []string) bool {
	return len(s.path) >= len(path) && slices.Equal(s.path[:len(path)], path)
}

func statementsOf(text string) (all []statement) {
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			all = append(all, assignments(text, node, table, false)...)
		} else {
			var end int
			table, end = keyOf(node)
			all = append(all, statement{path: table, depth: len(table), start: lineStart(text, end), end: end, header: true})
		}
	}
	return all
}

func assignments(text string, node *unstable.Node, table []string, nested bool) []statement {
	key, keyEnd := keyOf(node)
	s := statement{
		path: slices.Concat(table, key), depth: len(table), nested: nested, opensInline: node.Value().Kind == unstable.InlineTable,
		start: int(node.Raw.Offset), end: int(node.Raw.Offset + node.Raw.Length),
		value: len(text) - len(strings.TrimLeft(text[keyEnd:], " \t=")),
	}
	all := []statement{s}
	for children := node.Value().Children(); s.opensInline && children.Next(); {
		all = append(all, assignments(text, children.Node(), s.path, true)...)
	}
	return all
}

func keyOf(node *unstable.Node) (key []string, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		key, end = append(key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return key, end
}

func lastStatement(text string, matches func(statement) bool) (statement, bool) {
	for _, s := range slices.Backward(statementsOf(text)) {
		if matches(s) {
			return s, true
		}
	}
	return statement{}, false
}

func (tomlFormat) offset(text string, path []string) int {
	all := statementsOf(text)
	return all[slices.IndexFunc(all, func(s statement) bool { return s.under(path) })].start
}

// set writes a new key beside its last sibling, and so in whichever form the parent already has.
func (tomlFormat) set(text string, path []string, value any) string {
	if old, ok := lastStatement(text, func(s statement) bool { return !s.header && slices.Equal(s.path, path) }); ok {
		return text[:old.value] + inlineTOML(value) + text[old.end:]
	}
	parent, key := path[:len(path)-1], path[len(path)-1]
	members, isObject := value.(object)
	if isObject && len(parent) == 0 {
		return appendTable(text, path, members)
	}
	sibling, found := lastStatement(text, func(s statement) bool { return s.under(parent) && s.depth <= len(parent) })
	assignment := func(depth int) string { return strings.Join(path[depth:], ".") + " = " + inlineTOML(value) }
	switch {
	case found && sibling.opensInline && len(sibling.path) == len(parent): // the parent itself, which is empty
		return text[:sibling.value+1] + " " + assignment(len(parent)) + " " + strings.TrimLeft(text[sibling.value+1:], " ")
	case found && sibling.nested:
		return text[:sibling.end] + ", " + assignment(sibling.depth) + text[sibling.end:]
	case isObject && key == entryName:
		return appendTable(text, path, members)
	case found:
		end := lineEnd(text, sibling.end)
		return text[:end] + newlineOf(text) + indentAt(text, sibling.start) + assignment(sibling.depth) + text[end:]
	}
	return appendTable(text, parent, object{{key, value}})
}

// appendTable gives each object among the members a table of its own. All keys are ours, and bare.
func appendTable(text string, path []string, members object) string {
	newline, lines := newlineOf(text), ""
	for _, m := range members {
		if _, isObject := m.value.(object); !isObject {
			lines += m.key + " = " + literal(m.value) + newline
		}
	}
	if lines != "" {
		if text != "" {
			text = endLine(text) + newline
		}
		text += "[" + strings.Join(path, ".") + "]" + newline + lines
	}
	for _, m := range members {
		if inner, isObject := m.value.(object); isObject {
			text = appendTable(text, append(slices.Clip(path), m.key), inner)
		}
	}
	return text
}

func inlineTOML(value any) string {
	members, isObject := value.(object)
	if !isObject {
		return literal(value)
	}
	var items []string
	for _, m := range members {
		items = append(items, m.key+" = "+inlineTOML(m.value))
	}
	return "{ " + strings.Join(items, ", ") + " }"
}

func (f tomlFormat) remove(text string, path []string) string {
	s, found := lastStatement(text, func(s statement) bool { return s.under(path) })
	switch {
	case !found:
		return text
	case s.nested:
		return f.remove(cutWithComma(text, s.start, s.end), path)
	}
	if s.header && s.start > 0 && isBlank(text[lineStart(text, s.start-1):s.start]) {
		s.start = lineStart(text, s.start-1) // the blank line before the header
	}
	return f.remove(cut(text, s.start, lineEnd(text, s.end)), path)
}

func cutWithComma(text string, start, end int) string {
	if rest, followed := strings.CutPrefix(strings.TrimLeft(text[end:], " \t\r\n"), ","); followed {
		return cut(text, start, len(text)-len(rest))
	}
	// A comma on an earlier line can stay: where inline tables may span lines, they may end in one.
	return cut(text, len(strings.TrimSuffix(strings.TrimRight(text[:start], " \t"), ",")), end)
}
