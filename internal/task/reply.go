package task

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/jsontext"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

// object is a reply's JSON. Its methods accept the other spellings and types that models use, where the meaning is clear.
type object map[string]any

var (
	thinking       = lazy.Regexp(`(?s)^.*</think>`)
	fenced         = lazy.Regexp("(?s)```.*?```")
	markdownEscape = lazy.Regexp("\\\\([\\[\\]_*#<>!.()`~|+-])")
)

// decodeReply reads the one JSON object in a reply, whatever prose or fence is around it.
func decodeReply(reply string) (object, error) {
	if reply = thinking().ReplaceAllString(reply, ""); strings.TrimSpace(reply) == "" {
		return nil, refusal("the reply has no text; answer with one JSON object, and call no tool")
	}
	// A chat site's answer is Markdown, which escapes brackets outside a code block.
	for _, text := range []string{reply, markdownEscape().ReplaceAllString(reply, "$1")} {
		found := objectsIn(strings.Join(fenced().FindAllString(text, -1), "\n"))
		if len(found) == 0 {
			found = objectsIn(text)
		}
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return nil, refusal("the reply has %d JSON objects, so nothing was done; give only the next one", len(found))
		}
	}
	return nil, refusal("the reply is not one JSON object")
}

var objectStart = lazy.Regexp(`\{\s*"`)

// objectsIn returns nothing if any object is malformed, as a part of it could be mistaken for the whole.
func objectsIn(text string) (found []object) {
	for at := objectStart().FindStringIndex(text); at != nil; at = objectStart().FindStringIndex(text) {
		var o object
		decoder := json.NewDecoder(strings.NewReader(text[at[0]:]))
		if decoder.UseNumber(); decoder.Decode(&o) != nil {
			return nil
		}
		found, text = append(found, o), text[at[0]+int(decoder.InputOffset()):]
	}
	return found
}

// at returns the value of the first of these keys that has one.
func (o object) at(names ...string) any {
	keys := slices.Sorted(maps.Keys(o))
	for _, name := range names {
		for _, key := range keys {
			if plainKey(key) == name && o[key] != nil {
				return o[key]
			}
		}
	}
	return nil
}

// unwrapped lifts out the keys of an object that is under one of these names.
func (o object) unwrapped(names ...string) object {
	for _, name := range names {
		if inner, ok := o.at(name).(map[string]any); ok {
			maps.DeleteFunc(o, func(key string, _ any) bool { return plainKey(key) == name })
			maps.Copy(o, inner)
		}
	}
	return o
}

func (o object) optionalText(names ...string) *string {
	switch value := o.at(names...).(type) {
	case string, json.Number, bool:
		return new(fmt.Sprint(value))
	}
	return nil
}

func (o object) text(names ...string) string {
	return *cmp.Or(o.optionalText(names...), new(""))
}

func (o object) boolean(name string) *bool {
	if truth, err := strconv.ParseBool(o.text(name)); err == nil {
		return &truth
	}
	return nil
}

func (o object) number(name string) *float64 {
	var number *float64
	if json.Unmarshal([]byte(o.text(name)), &number) != nil {
		return nil
	}
	return number
}

func (o object) list(names ...string) []any {
	switch value := o.at(names...).(type) {
	case nil:
		return nil
	case []any:
		return value
	default:
		return []any{value}
	}
}

func asJSON(value any) string { return string(jsontext.Encode(value)) }

// decision is a model's reply when it is asked for an action.
type decision struct {
	Action, ID, Key, URL, Direction string
	Text                            *string
	Submit                          bool
	X, Y                            *float64
	Accept                          *bool
	Summary, Answer                 string
}

var (
	actions      = []string{"click", "type", "hover", "press", "navigate", "click_at", "screenshot", "history", "scroll", "dialog", "wait", "done", "give_up"}
	otherActions = map[string]string{"fill": "type", "select": "type", "goto": "navigate", "finish": "done"}
)

func parseDecision(o object) decision {
	o = o.unwrapped("action", "args", "arguments", "params", "parameters")
	name := strings.TrimSpace(o.text("action", "type"))
	m := decision{
		Action: cmp.Or(yamlfile.Canonical(name, actions), otherActions[plainKey(name)]),
		ID:     strings.TrimSpace(o.text("id", "target", "componentid", "component", "elementid", "element")),
		Key:    o.text("key"), URL: o.text("url"), Direction: strings.ToLower(o.text("direction")), Text: o.optionalText("text", "value", "option"),
		Submit: *cmp.Or(o.boolean("submit"), new(false)), X: o.number("x"), Y: o.number("y"), Accept: o.boolean("accept"),
		Summary: o.text("summary", "reason", "message"), Answer: o.text("answer"),
	}
	if answer := o.at("answer"); m.Answer == "" && answer != nil && answer != "" {
		m.Answer = asJSON(answer)
	}
	if m.Action == "click" && m.ID == "" && m.X != nil {
		m.Action = "click_at"
	}
	return m
}

func (m decision) giveUpError() error {
	return fault.New(fault.TaskFailed, "the model gave up").Quoting(fmt.Sprintf("%.2000s", m.Summary))
}
