package task

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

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
