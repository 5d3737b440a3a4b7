package policy

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const examples = "../docs/examples/policies"

func customFile(t testing.TB, rules string) string {
	return writeFile(t, "rules.rego", "\uFEFFpackage webpuppet.custom\r\n"+rules+"\r\n")
}

func customGuard(t *testing.T, rules string) *Guard {
	return mustNew(t, Config{Policy: "permissive", Rego: []string{customFile(t, rules)}})
}

func TestCustomRulesSeeTheDocumentedInput(t *testing.T) {
	g := customGuard(t, `ask contains json.marshal(object.remove(input, ["time_ns"])) if input.time_ns > 0`)
	d := wantRule(t, g, Request{
		Tool: "webpuppet_click", Operation: Click, Provider: "chat",
		URL: "HTTPS://u:p@Shop.Example//a%20b/./c?x=1#top", Element: Element{Role: "Button", Name: " Buy  now", Labels: "Pay\n"},
	}, "custom.ask")
	const want = `{"composed":false,"element":{"autocomplete":[],"context":"","labels":["Pay"],"name":"Buy now","role":"button","submits":false,"type":""},` +
		`"operation":"Click","private_reads":[],"provider":"chat","risk":3,` +
		`"tool":"webpuppet_click","url":{"fragment":"top","host":"shop.example","network":"public","path":"/a b/c",` +
		`"port":443,"query":"x=1","scheme":"https"},"version":1}`
	if d.Reason != want {
		t.Errorf("got  %s\nwant %s", d.Reason, want)
	}
}

func TestCustomRulesOnlyTighten(t *testing.T) {
	g := customGuard(t, `allow := true
		ask contains "check" if input.risk >= 3
		deny contains "no clicks" if input.operation == "Click"`)
	wantRule(t, g, Request{Operation: Navigate}, "allowed")
	wantRule(t, g, Request{Operation: TypeText}, "custom.ask")
	wantRule(t, g, Request{Operation: Click}, "custom.deny")
	wantRule(t, g, Request{Operation: Click, Element: Element{Name: "Delete chat"}}, "custom.deny")
	wantRule(t, g, Request{Operation: DeleteAccount}, "operation.denied")
}

func TestFailingRuleDenies(t *testing.T) {
	wantRule(t, customGuard(t, `deny contains "x" if to_number(input.tool) > 1`), Request{Tool: "a", Operation: Navigate}, "policy.error")

	g := customGuard(t, `deny contains "x" if { r := numbers.range(1, 9999); r[_] + r[_] + r[_] < 0 }`)
	g.timeout = 200 * time.Millisecond
	if d := wantRule(t, g, Request{Operation: Navigate}, "policy.error"); !strings.Contains(d.Reason, "ran for more than") {
		t.Error(d.Reason)
	}
}

func TestCustomRuleErrors(t *testing.T) {
	for rules, want := range map[string]string{
		`deny contains "x" if http.send({})`:                         "rules.rego:2: http.send is not available",
		`deny contains "x" if time.now_ns() > 0`:                     "rules.rego:2: time.now_ns is not available",
		`deny contains "x" if opa.runtime()`:                         "opa.runtime is not available",
		`deny contains "x" if input.url.hots == "a"`:                 `rules.rego:2: unknown field "hots"; did you mean "host"?`,
		`deny contains "x" if input.operation == "Clik"`:             `rules.rego:2: unknown operation "Clik"; did you mean "Click"?`,
		`deny contains "x" if input.operation in {"Click", "click"}`: `rules.rego:2: operation "click" must be spelt "Click"`,
		`deny if input.risk > 1`:                                     "rules.rego:2: write this rule as",
		`denny contains "x"`:                                         "no rule is named deny or ask",
		`deny contains "x" if input.risk > > 1`:                      "rules.rego:2: unexpected",
	} {
		if _, err := New(Config{Rego: []string{customFile(t, rules)}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", rules, err, want)
		}
	}
	stray := writeFile(t, "stray.rego", "package webpuppet.guard\ndeny contains 1")
	if _, err := New(Config{Rego: []string{stray}}); err == nil || !strings.Contains(err.Error(), "stray.rego:1: the package must be") {
		t.Error(err)
	}
}

func TestRego(t *testing.T) {
	for _, paths := range [][]string{nil, {examples}} {
		results, err := RunTests(t.Context(), paths...)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range results {
			if r.Err != nil {
				t.Errorf("%s:%d: %s: %v", r.File, r.Line, r.Name, r.Err)
			}
		}
	}
}

func TestRunTestsReportsFailure(t *testing.T) {
	results, err := RunTests(t.Context(), customFile(t, "test_good if true\ntest_bad if false"))
	if err != nil || len(results) != 2 || results[0].Err != nil || results[1].Err == nil {
		t.Errorf("got %+v, %v", results, err)
	}
	if _, err := RunTests(t.Context(), customFile(t, `deny contains "x"`)); err == nil {
		t.Error("having no tests passed")
	}
}

func TestExamples(t *testing.T) {
	sites := []Site{{ID: "claude", Pages: []string{"claude.ai"}}, {ID: "grok", Pages: []string{"grok.com"}}}
	for _, c := range []struct {
		file      string
		op        Operation
		url, rule string
	}{
		{"one-provider.yaml", SendPrompt, "https://claude.ai/new", "allowed"},
		{"one-provider.yaml", SendPrompt, "https://grok.com/", "domain.unlisted"},
		{"one-provider.yaml", AttachFile, "https://claude.ai/new", "operation.ask"},
		{"one-provider.yaml", SignIn, "https://sso.example.com/", "allowed"},
		{"shop.yaml", Click, "https://shop.example.com/", "allowed"},
		{"shop.yaml", SubmitForm, "https://shop.example.com/", "operation.ask"},
		{"shop.yaml", Navigate, "https://shop.example.com/admin/users", "custom.deny"},
		{"local-app.yaml", ExecuteScript, "http://localhost:3000/", "allowed"},
		{"local-app.yaml", LoadResource, "https://cdn.example.com/", "allowed"},
		{"local-app.yaml", Navigate, "http://localhost:5432/", "address.private"},
	} {
		g := mustNew(t, Config{Policy: filepath.Join(examples, c.file), Rego: []string{examples}, Sites: sites})
		wantRule(t, g, Request{Operation: c.op, URL: c.url, Provider: "claude"}, c.rule)
	}
}
