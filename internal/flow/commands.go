package flow

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/fault"
)

type action func(context.Context, *runner) error

// Place identifies a step.
type Place struct {
	// Number is its position, such as 3, or 3.2 inside a repeat or runFlow. Opening the url is 0.
	Number  string `json:"number"`
	Command string `json:"command"`
	File    string `json:"file"`
	Line    int    `json:"line"`
}

type step struct {
	Place
	description string
	optional    bool
	run         action
}

func (s *step) String() string { return strings.TrimSpace(s.Command + " " + s.description) }

// command is a command's syntax and compiler. main is the key that a bare value stands for.
type command struct {
	main    string
	keys    []string
	compile func(scope, fields) (description string, run action)
}

func commands() map[string]command {
	tap := append(slices.Clone(selectorKeys), "point", "repeat", "delay", "timeout", "retryTapIfNoChange", "waitToSettleTimeoutMs")
	assert := append(slices.Clone(selectorKeys), "timeout")
	return map[string]command{
		"tapOn":                 {"text", tap, tapCommand(false)},
		"doubleTapOn":           {"text", tap, tapCommand(true)},
		"inputText":             {"text", []string{"text"}, scope.inputText},
		"eraseText":             {"charactersToErase", []string{"charactersToErase"}, scope.eraseText},
		"pressKey":              {"key", []string{"key"}, scope.pressKey},
		"assertVisible":         {"text", assert, assertVisibility(true)},
		"assertNotVisible":      {"text", assert, assertVisibility(false)},
		"assertPage":            {"has", []string{"has", "lacks", "element", "url", "timeout"}, scope.assertPage},
		"scroll":                {"direction", []string{"direction"}, scope.scroll},
		"scrollUntilVisible":    {"element", []string{"element", "direction", "timeout", "speed", "visibilityPercentage", "centerElement", "waitToSettleTimeoutMs"}, scope.scrollUntilVisible},
		"waitForAnimationToEnd": {"timeout", []string{"timeout"}, scope.waitForAnimationToEnd},
		"extendedWaitUntil":     {"visible", []string{"visible", "notVisible", "timeout"}, scope.extendedWaitUntil},
		"takeScreenshot":        {"path", []string{"path", "overwrite"}, scope.takeScreenshot},
		"openLink":              {"link", []string{"link", "autoVerify", "browser"}, scope.openLink},
		"launchApp":             {"appId", []string{"appId"}, scope.launchApp},
		"back":                  {"label", nil, scope.back},
		"repeat":                {"times", []string{"times", "while", "commands"}, scope.repeat},
		"runFlow":               {"file", []string{"file", "env", "when", "commands"}, scope.runFlow},
		"evalJs":                {"script", []string{"script", "as"}, evalCommand("evaluate")},
		"assertJs":              {"script", []string{"script", "timeout"}, assertScript("evaluate")},
		"evalMain":              {"script", []string{"script", "as"}, evalCommand("electron_eval_main")},
		"assertMain":            {"script", []string{"script", "timeout"}, assertScript("electron_eval_main")},
		"prompt":                {"message", []string{"provider", "message", "context", "model", "effort", "mode", "projectUrl", "conversationUrl", "continue", "as"}, scope.prompt},
		"call":                  {"tool", []string{"tool", "args", "timeout", "as"}, scope.call},
	}
}

func (s scope) list(n *yaml.Node) (steps []*step) {
	if n = resolved(n); n.Kind != yaml.SequenceNode || len(n.Content) == 0 {
		s.errorf(n, `want a list of commands, each after "- "`)
		return nil
	}
	known, parent := commands(), s.number
	names := slices.Sorted(maps.Keys(known))
	for i, item := range n.Content {
		if s.steps += s.times; s.steps > maxSteps {
			s.fail(fault.TooLarge, item, "the flow would take more than 10,000 steps, which is the limit")
		}
		word, value := s.split(resolved(item))
		name := s.canonical(word, "command", names)
		if s.failure != nil {
			break
		}
		c := known[name]
		f := s.shorthand(value, name, c.main, slices.Concat(c.keys, []string{"optional"}, map[bool][]string{false: {"label"}}[slices.Contains(c.keys, "label")])...)
		s.number = strings.TrimPrefix(parent+"."+strconv.Itoa(i+1), ".")
		one := &step{Place: Place{s.number, name, s.name, item.Line}, optional: *cmp.Or(s.boolean(f, "optional"), new(false))}
		s.command = name
		if one.description, one.run = c.compile(s, f); f.has("label") && (!slices.Contains(c.keys, "label") || !labelSelects(f)) {
			one.description = fmt.Sprintf("(%.200s)", s.scalar(f.at("label"), "label"))
		}
		steps = append(steps, one)
	}
	return steps
}

// split returns a command's name and what follows it.
func (s scope) split(item *yaml.Node) (name, value *yaml.Node) {
	nothing := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: item.Line}
	switch {
	case item.Kind == yaml.ScalarNode && strings.Contains(item.Value, ":"):
		s.errorf(item, `put a space after the ":" of %.60q`, item.Value)
	case item.Kind == yaml.ScalarNode:
	case item.Kind != yaml.MappingNode || len(item.Content) == 0:
		s.errorf(item, "want a command")
	case len(item.Content) > 2:
		s.errorf(item.Content[2], `%.60q stands beside %.60q; indent it further if it belongs to that, or put "- " before it`, item.Content[2].Value, item.Content[0].Value)
	default:
		return item.Content[0], item.Content[1]
	}
	return item, nothing
}
