package task

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

// MCPUI's schema is not published, so components are recognised by their fields, however they are nested.

var (
	otherKinds = map[string]string{
		"button": "action", "link": "action", "text": "label", "heading": "label", "textbox": "input", "field": "input",
		"select": "selector", "checkbox": "selector", "radio": "selector", "screen": "page",
	}
	states = []string{"hidden", "disabled", "checked", "selected", "expanded", "collapsed", "pressed", "readonly", "required", "invalid"}

	numbers      = lazy.Regexp(`-?\d+(?:\.\d+)?`)
	listItem     = lazy.Regexp(`^\s*(?:[-*+]|\d+\.|#+)\s`)
	quotedLabel  = lazy.Regexp(`"((?:[^"\\]|\\.)*)"|“([^”]*)”`)
	namedID      = lazy.Regexp("(?i)`([^`]+)`|\\b(?:test-?)?id\\s*[:=]\\s*([\\w.:-]+)")
	writtenPlace = lazy.Regexp(`-?\d+\s*,\s*-?\d+[\s,]+\d+\s*[x×,]\s*\d+`)
	word         = lazy.Regexp(`[\pL_][\pL\pN_.-]*`)
)

// parseSpec reads JSON, or else Markdown with a table or a list.
func parseSpec(text string) (declared []analyze.Component) {
	var spec any
	if json.Unmarshal([]byte(text), &spec) != nil {
		spec = markdownItems(text)
	}
	var visit func(key string, value any)
	visit = func(key string, value any) {
		switch v := value.(type) {
		case []any:
			for _, item := range v {
				visit("", item)
			}
		case map[string]any:
			if entry, ok := parseComponent(key, v); ok {
				declared = append(declared, entry)
			}
			for _, key := range slices.Sorted(maps.Keys(v)) {
				visit(key, v[key])
			}
		}
	}
	visit("", spec)
	return declared
}

func plainKey(key string) string {
	return strings.NewReplacer("data-", "", "mcpui-", "", "-", "", "_", "", " ", "").Replace(strings.ToLower(key))
}

func kindNamed(name string) string {
	if name = strings.ToLower(name); slices.Contains(kinds, name) {
		return name
	}
	return otherKinds[name]
}

func parseComponent(key string, given map[string]any) (c analyze.Component, ok bool) {
	fields := map[string]any{}
	for name, value := range given {
		fields[plainKey(name)] = value
	}
	text := func(names ...string) string {
		for _, name := range names {
			switch value := fields[name].(type) {
			case string, float64:
				return fmt.Sprintf("%.200s", strings.Join(strings.Fields(fmt.Sprint(value)), " "))
			}
		}
		return ""
	}
	c = analyze.Component{ID: cmp.Or(text("testid", "id"), key), Kind: kindNamed(text("kind", "type")), Label: text("label", "name", "text", "title")}
	flags, _ := fields["state"].(map[string]any)
	reported := word().FindAllString(strings.ToLower(fmt.Sprint(fields["state"], " ", fields["states"])), -1)
	is := func(state string, truth bool) bool { return fields[state] == truth || flags[state] == truth }
	for _, state := range states {
		opposite := map[string]string{"hidden": "visible", "disabled": "enabled"}[state]
		if is(state, true) || is(opposite, false) || flags == nil && slices.Contains(reported, state) {
			c.State = append(c.State, state)
		}
	}
	c.Bounds = boundsOf(fields)
	return c, c.ID != "" && c.Kind != ""
}

func boundsOf(fields map[string]any) analyze.Bounds {
	var found []int
	add := func(value any) {
		for _, number := range numbers().FindAllString(fmt.Sprint(value), -1) {
			amount, _ := strconv.ParseFloat(number, 64)
			found = append(found, int(max(-1e6, min(amount, 1e6))))
		}
	}
	for _, name := range []string{"bounds", "rect"} {
		if box, ok := fields[name].(map[string]any); ok {
			for _, edge := range []string{"x", "left", "y", "top", "width", "w", "height", "h"} {
				add(box[edge])
			}
		} else {
			add(fields[name])
		}
	}
	if len(found) != 4 {
		return analyze.Bounds{}
	}
	return analyze.Bounds{X: found[0], Y: found[1], Width: found[2], Height: found[3]}
}

func markdownItems(text string) (items []any) {
	var columns []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "|") {
			if columns = nil; listItem().MatchString(line) {
				items = append(items, listedItem(line))
			}
			continue
		}
		cells := strings.Split(strings.Trim(line, "|"), "|")
		for i := range cells {
			cells[i] = strings.Trim(cells[i], " `*\"")
		}
		if columns == nil {
			columns = cells
			continue
		}
		item := map[string]any{}
		for i, cell := range cells[:min(len(cells), len(columns))] {
			item[columns[i]] = cell
		}
		items = append(items, item)
	}
	return items
}

// listedItem takes a label from quotes, an id from backticks, and the kind from the first word that is one.
func listedItem(line string) map[string]any {
	item := map[string]any{"bounds": writtenPlace().FindString(line)}
	for name, form := range map[string]*regexp.Regexp{"label": quotedLabel(), "id": namedID()} {
		if match := form.FindStringSubmatch(line); match != nil {
			item[name] = match[1] + match[2]
		}
	}
	rest := namedID().ReplaceAllString(quotedLabel().ReplaceAllString(writtenPlace().ReplaceAllString(line, " "), " "), " ")
	words := word().FindAllString(rest, -1)
	at := slices.IndexFunc(words[:min(len(words), 2)], func(w string) bool { return kindNamed(w) != "" })
	if at < 0 {
		return nil
	}
	item["kind"] = words[at]
	words = slices.Delete(words, at, at+1)
	if item["id"] == nil && item["label"] != nil && len(words) > 0 {
		item["id"], words = words[0], words[1:]
	}
	if _, after, found := strings.Cut(rest, ":"); item["label"] == nil && found {
		item["label"] = after
	}
	item["state"] = strings.Join(words, " ")
	return item
}
