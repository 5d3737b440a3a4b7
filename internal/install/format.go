package install

import (
	"strings"

	"github.com/tailscale/hujson"
)

// A format edits a config as text, so that whatever it does not touch stays byte for byte. Only
// decode takes text that may be invalid.
type format interface {
	decode(text string) (map[string]any, error)
	// offset returns where the key at path is written.
	offset(text string, path []string) int
	// set writes a string, a []any of strings, or an object at path. The parent must be an object.
	set(text string, path []string, value any) string
	remove(text string, path []string) string
}

// An object keeps the order of its members.
type object []member

type member struct {
	key   string
	value any
}

func lookup(tree any, path ...string) any {
	for _, key := range path {
		parent, _ := tree.(map[string]any)
		tree = parent[key]
	}
	return tree
}

// literal writes a string, or a list of them, as both JSON and TOML read it.
func literal(value any) string {
	list, isList := value.([]any)
	if !isList {
		return quote(value.(string))
	}
	var items []string
	for _, item := range list {
		items = append(items, literal(item))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func quote(text string) string {
	return strings.ReplaceAll(string(hujson.String(text)), "\x7f", `\u007f`) // TOML allows no bare DEL
}

func newlineOf(text string) string {
	if first, _, found := strings.Cut(text, "\n"); found && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// endLine ends the last line, if there is one.
func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + newlineOf(text)
}

func lineOf(text string, at int) int { return strings.Count(text[:at], "\n") + 1 }

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns the offset of the line's break, or of the text's end.
func lineEnd(text string, at int) int {
	if n := strings.IndexAny(text[at:], "\r\n"); n >= 0 {
		return at + n
	}
	return len(text)
}

func indentAt(text string, at int) string {
	line := text[lineStart(text, at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// cut removes a span, and its lines if nothing else is on them.
func cut(text string, start, end int) string {
	first, last := lineStart(text, start), lineEnd(text, end)
	switch {
	case !isBlank(text[first:start]):
		return strings.TrimRight(text[:start], " \t") + text[end:]
	case !isBlank(text[end:last]):
		return text[:start] + strings.TrimLeft(text[end:], " \t")
	}
	return text[:first] + strings.TrimPrefix(strings.TrimPrefix(text[last:], "\r"), "\n")
}
