package flow

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/session"
)

func init() { _ = flag.Set("rapid.seed", "1") } // which the command line can still change

func compile(text string, env map[string]string, files map[string]string) (*Flow, error) {
	type waitArgs struct {
		Text   string `json:"text,omitempty"`
		Target string `json:"target,omitempty"`
	}
	tool := call.Define(call.Spec{}, func(context.Context, *call.Call, waitArgs) (*call.Result, error) { return nil, nil })
	return Compile(Source{
		Path: "main.yaml", Text: []byte(text), Env: env,
		Find: func(name string) (call.Tool, bool) { return tool, name != "electron_eval_main" },
		CheckProvider: func(name string) error {
			return map[bool]error{false: fault.New(fault.InvalidArgument, "there is no provider %s", name)}[name == "claude"]
		},
		Read: func(path string) (string, []byte, error) {
			text, ok := files[filepath.ToSlash(path)]
			return path, []byte(text), map[bool]error{false: fault.New(fault.NotFound, "there is no file %s", path)}[ok]
		},
	})
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	files := map[string]string{"a/b.yaml": "- back\n- runFlow: ../main.yaml", "main.yaml": "- runFlow: a/b.yaml", "a/bad.yaml": "- back\n- tapOn: {txet: A}"}
	bomb := "- &a [x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name < 'k'; name++ {
		bomb += fmt.Sprintf("- &%c [%s]\n", name, strings.Repeat(fmt.Sprintf("*%c,", name-1), 9))
	}
	doubling := "env:\n  V0: " + strings.Repeat("x", 1000) + "\n"
	for i := range 40 {
		doubling += fmt.Sprintf("  V%d: ${V%d}${V%[2]d}\n", i+1, i)
		files[fmt.Sprintf("fan%d.yaml", i)] = strings.Repeat(fmt.Sprintf("- runFlow: fan%d.yaml\n", i+1), 9)
		files[fmt.Sprintf("deep%d.yaml", i)] = fmt.Sprintf("- runFlow: deep%d.yaml\n", i+1)
	}
	files["fan12.yaml"] = "- back"
	for text, want := range map[string]string{
		"- back\n- tapon: A\n- tpaOn: B":                           `invalid_argument main.yaml:3: "tpaOn" is no command; did you mean "tapOn"?`,
		"- tapOn:\n  text: A":                                      `invalid_argument main.yaml:2: "text" stands beside "tapOn"; indent`,
		"- tapOn:A":                                                `invalid_argument main.yaml:1: put a space`,
		"- tapOn: #save":                                           `invalid_argument main.yaml:1: tapOn needs a selector`,
		"- tapOn:\n    css: #save":                                 `invalid_argument main.yaml:2: css has no value`,
		"- tapOn: {text: A, text: B}":                              `invalid_argument main.yaml:1: tapOn has the key "text" twice`,
		"- tapOn: {text: A, index: first}":                         `invalid_argument main.yaml:1: index must be a whole number`,
		"url: https://a.example\n- back":                           `invalid_argument main.yaml:1:`,
		"url: https://a.example":                                   `invalid_argument main.yaml:1: there are no commands`,
		"uri: https://a.example\n---\n- back":                      `invalid_argument main.yaml:1: "uri" is no key in the header; did you mean "url"?`,
		"version: 2\n---\n- back":                                  `invalid_argument main.yaml:1: version 2`,
		"- back\n---\n- back":                                      `invalid_argument main.yaml:3: a flow has one header`,
		"env: {NAME: a}\n---\n- inputText: ${NAEM}":                `invalid_argument main.yaml:3: the variable NAEM is not set; did you mean NAME?`,
		"- inputText: ${1 + 1}":                                    `invalid_argument main.yaml:1: ${1 + 1} is not`,
		"- inputText: ${output.a}\n- evalJs: {script: 1, as: a}":   `invalid_argument main.yaml:1: no earlier step`,
		"- assertNotVisible: {role: buton}":                        `invalid_argument main.yaml:1: "buton" is no role; did you mean "button"?`,
		"- pressKey: Entr":                                         `invalid_argument main.yaml:1: "Entr" is no key`,
		"- openLink: /a":                                           `invalid_argument main.yaml:1: openLink is only a path`,
		"- evalMain: 1":                                            `invalid_argument main.yaml:1: evalMain needs the electron toolset`,
		"- prompt: {provider: cloud, message: Hi}":                 `invalid_argument main.yaml:1: there is no provider cloud`,
		"- call: {tool: wait_for, args: {txt: a}}":                 `invalid_argument main.yaml:1: wait_for: there is no argument "txt"`,
		"- call: run_flow":                                         `invalid_argument main.yaml:1: "run_flow" is no tool that a flow can call`,
		"- repeat: {commands: [back]}":                             `invalid_argument main.yaml:1: repeat needs times or while`,
		"- runFlow: a/bad.yaml":                                    `invalid_argument bad.yaml:2: "txet"`,
		"- back\n- runFlow: none.yaml":                             `not_found main.yaml:2: there is no file`,
		"- runFlow: a\\b.yaml":                                     `invalid_argument b.yaml:2: the flows include each other in a cycle: main.yaml → b.yaml → main.yaml`,
		"- runFlow: fan0.yaml":                                     `10,000 steps`,
		"- runFlow: deep0.yaml":                                    `too_large deep15.yaml:1: the flow is nested more than 16`,
		"- repeat: {times: 9223372036854775807, commands: [back]}": `too_large main.yaml:1: the flow would take more than 10,000 steps`,
		"- &a {repeat: {times: 1, commands: [*a]}}":                `too_large main.yaml:1:`,
		bomb:                     `aliases`,
		doubling + "---\n- back": `grows too large`,
	} {
		_, err := compile(text, nil, files)
		if failure := fault.From(err); failure == nil || !strings.Contains(string(failure.Code)+" "+failure.Text, want) {
			t.Errorf("%.80q: want %s, got %v", text, want, err)
		}
	}
}

func TestAFlowAsItIsSavedReadsTheSame(t *testing.T) {
	const clean = "url: https://a.example\n---\n- tapOn:\n    text: A\n    optional: true\n- eraseText\n- pressKey: Enter\n"
	for _, text := range []string{
		clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "---\n" + clean + "---\n", strings.ReplaceAll(clean, " ", "\u00a0"),
		strings.NewReplacer("tapOn", "TapOn", "true", "Yes", "eraseText", "erase_text:", "url", "appId").Replace(clean),
	} {
		f, err := compile(text, nil, nil)
		if err != nil || fmt.Sprint(f.steps) != `[url tapOn "A" eraseText pressKey Enter]` || !f.steps[1].optional {
			t.Errorf("%q: %v, %v", text, f, err)
		}
	}
}

func TestAStepWaitsAsLongAsInMaestro(t *testing.T) {
	for step, want := range map[string]time.Duration{"{}": 17 * time.Second, "{optional: true}": 7 * time.Second, "{optional: true, timeout: 900}": 900 * time.Millisecond} {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(step), &document); err != nil {
			t.Fatal(err)
		}
		s := scope{compiler: &compiler{}}
		if got := s.timeout(s.fields(document.Content[0], "tapOn", "optional", "timeout")); got != want || s.failure != nil {
			t.Errorf("%s waits %s, want %s: %v", step, got, want, s.failure)
		}
	}
}

func TestAValueIsNeverReadAsSyntax(t *testing.T) {
	with := func(before, value, after string, escape escaper) string {
		return template{{text: before}, {text: value, isValue: true}, {text: after}}.expand(nil, escape)
	}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.RuneFrom([]rune("\"'`\\${}()/*\n\u2028 a0.;é🙂"))).Draw(t, "value")
		for _, quote := range []string{`"`, `'`, "`", ""} {
			script := with(`"it's" && String(`+quote, value, quote+")", inScript)
			if got, err := goja.New().RunString(script); err != nil || got.String() != value && !number().MatchString(value) {
				t.Fatalf("%s gave %v, %v", script, got, err)
			}
		}
	})
	if got := with("https://a.example/?q=", "a&b=#c", "", inAddress) + with(" /", "a/b?c", "", inAddress) + with(` [a="`, `"]`, `"]`, inCSS); got != `https://a.example/?q=a%26b%3D%23c /a/b%3Fc [a="\22 \5d "]` {
		t.Error(got)
	}
}

func TestAnExportKeepsTextAndLeavesSecretsOut(t *testing.T) {
	token := "ghp_" + "k3Jd92LxQw7ZpR5tYb8VnC1sHg4MfA6eUo0i"
	field := dom.Query{Selector: dom.Selector{Label: &dom.TextPattern{Plain: "Note: ${a}"}}, Typed: true}
	draft := Draft{Parameters: map[string]string{"ITEM": "rye"}}
	for _, a := range []session.Action{
		{Tool: "navigate", Args: map[string]any{"url": "https://me:pw@a.example/?q=1&access_token=abc"}},
		{Tool: "type", Args: map[string]any{"target": field, "text": "rye, ryes, ${HOME} and " + token}},
		{Tool: "type", Args: map[string]any{"target": field, "text": session.Redacted{}}},
		{Tool: "evaluate", Args: map[string]any{"expression": "`${1 + 1}` + '${a}'"}},
		{Tool: "wait_for", Args: map[string]any{"target": "e12"}},
	} {
		draft.Add(a)
	}
	text, _ := draft.YAML()
	for _, want := range []string{"https://${SECRET}@a.example/?q=1&access_token=${SECRET_2}", `${ITEM}, ryes, \${HOME} and ${SECRET_3}`, "${PASSWORD}", "`${1 + 1}` + "} {
		if !strings.Contains(string(text), want) || draft.Omitted != 1 {
			t.Errorf("want %s in:\n%s", want, text)
		}
	}
	if _, err := compile(string(text), map[string]string{"SECRET": "", "SECRET_2": "", "SECRET_3": "", "PASSWORD": ""}, nil); err != nil {
		t.Errorf("%v:\n%s", err, text)
	}
}
