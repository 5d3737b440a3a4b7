package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat is JSON that may have comments and trailing commas.
type jsonFormat struct{}

// parseJSON adds a final newline, without which hujson takes a last comment for a truncated file.
func parseJSON(text string) (hujson.Value, error) { return hujson.Parse([]byte(endLine(text))) }

// withRoot adds a root object to a file that is empty or has only comments.
func withRoot(text string) string {
	completed := endLine(text) + "{}" + newlineOf(text)
	if root, err := parseJSON(completed); err == nil && root.StartOffset >= len(text) {
		return completed
	}
	return text
}

func (jsonFormat) decode(text string) (tree map[string]any, err error) {
	root, err := parseJSON(withRoot(text))
	if err != nil {
		// hujson quotes the bad value, which may be a secret.
		message := strings.TrimPrefix(err.Error(), "hujson: ")
		if place, _, quotes := strings.Cut(message, "invalid literal"); quotes {
			message = place + `not a valid value; look for a missing quote, or a \ that is not doubled`
		}
		return nil, errors.New(message)
	}
	if root.Value.Kind() != '{' {
		return nil, fmt.Errorf("line %d: the file is not an object", lineOf(text, root.StartOffset))
	}
	root.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
	decoder.UseNumber()
	return tree, decoder.Decode(&tree)
}

// jsonPlace locates a member of an object. Its index is -1 if the member is absent.
type jsonPlace struct {
	parent  hujson.Value
	members []hujson.ObjectMember
	index   int
}

// locateJSON takes the last of several members with one name, as the clients do.
func locateJSON(text string, path []string) (p jsonPlace) {
	value, _ := parseJSON(text)
	for _, key := range path {
		p = jsonPlace{parent: value, index: -1}
		if object, ok := value.Value.(*hujson.Object); ok {
			p.members = object.Members
		}
		value = hujson.Value{}
		for i, m := range p.members {
			if m.Name.Value.(hujson.Literal).String() == key {
				p.index, value = i, m.Value
			}
		}
	}
	return p
}

func (jsonFormat) offset(text string, path []string) int {
	p := locateJSON(text, path)
	return p.members[p.index].Name.StartOffset
}

func (jsonFormat) set(text string, path []string, value any) string {
	text = withRoot(text)
	p, style := locateJSON(text, path), styleOf(text)
	if p.index >= 0 {
		old := p.members[p.index]
		return text[:old.Value.StartOffset] + style.render(value, indentAt(text, old.Name.StartOffset)) + text[old.Value.EndOffset:]
	}
	added, closing := member{path[len(path)-1], value}, p.parent.EndOffset-1
	end := len(strings.TrimRight(text[:closing], " \t\r\n")) // after the comments of the last member
	if len(p.members) == 0 {
		return text[:end] + style.render(object{added}, indentAt(text, p.parent.StartOffset))[1:] + text[closing+1:]
	}
	last, indent := p.members[len(p.members)-1], ""
	if bytes.Contains(last.Name.BeforeExtra, []byte("\n")) || strings.Contains(text[last.Value.EndOffset:closing], "\n") {
		indent = indentAt(text, last.Name.StartOffset)
	} else {
		style = jsonStyle{}
	}
	if hasTrailingComma(last) {
		return text[:end] + style.line(added, indent) + "," + text[end:]
	}
	return text[:last.Value.EndOffset] + "," + text[last.Value.EndOffset:end] + style.line(added, indent) + text[end:]
}

func hasTrailingComma(last hujson.ObjectMember) bool { return last.Value.AfterExtra != nil }

func (f jsonFormat) remove(text string, path []string) string {
	p := locateJSON(text, path)
	if p.index < 0 {
		return text
	}
	gone := p.members[p.index]
	start, end := gone.Name.StartOffset, gone.Value.EndOffset
	dropCommaAfter := func(m hujson.ObjectMember) {
		comma := m.Value.EndOffset + len(m.Value.AfterExtra)
		text = text[:comma] + text[comma+1:]
	}
	switch {
	case p.index < len(p.members)-1 || hasTrailingComma(gone):
		dropCommaAfter(gone)
	case p.index > 0:
		dropCommaAfter(p.members[p.index-1])
		start, end = start-1, end-1
	}
	text = cut(text, start, end)
	if left := locateJSON(text, path).parent; isBlank(text[left.StartOffset+1 : left.EndOffset-1]) {
		text = text[:left.StartOffset+1] + text[left.EndOffset-1:]
	}
	return f.remove(text, path) // also remove any earlier member of that name
}

// jsonStyle is a file's layout. The zero value writes everything on one line.
type jsonStyle struct{ newline, step string }

func styleOf(text string) jsonStyle {
	root, _ := parseJSON(text)
	members := root.Value.(*hujson.Object).Members
	switch {
	case len(members) == 0:
		return jsonStyle{newlineOf(text), "  "}
	case !strings.Contains(text[root.StartOffset:root.EndOffset], "\n"):
		return jsonStyle{}
	}
	return jsonStyle{newlineOf(text), cmp.Or(indentAt(text, members[0].Name.StartOffset), "  ")}
}

func (s jsonStyle) line(m member, indent string) string {
	if s.newline == "" {
		return quote(m.key) + ":" + s.render(m.value, "")
	}
	return s.newline + indent + quote(m.key) + ": " + s.render(m.value, indent)
}

func (s jsonStyle) render(value any, indent string) string {
	members, isObject := value.(object)
	if !isObject {
		return literal(value)
	}
	var lines []string
	for _, m := range members {
		lines = append(lines, s.line(m, indent+s.step))
	}
	if s.newline == "" {
		indent = ""
	}
	return "{" + strings.Join(lines, ",") + s.newline + indent + "}"
}
