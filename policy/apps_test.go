package policy

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWhatAnAppMayDo(t *testing.T) {
	const page = "app://notes/index.html"
	rules := filepath.Join(t.TempDir(), "apps.rego")
	if err := os.WriteFile(rules, []byte("package webpuppet.custom\n\ndeny contains \"not now\" if input.app == \"bank\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		policy, rule string
		request      Request
	}{
		{"extends: readonly", "allowed", Request{Operation: LaunchApp, App: "notes"}},
		{"extends: secure", "allowed", Request{Operation: LaunchApp}},
		{"extends: permissive", "app.unlisted", Request{Operation: LaunchApp, App: "sh"}},
		{"allow_operations: [LaunchApp]\nmax_risk: 10", "app.unlisted", Request{Operation: LaunchApp, App: "sh"}},
		{"deny_operations: [LaunchApp]", "operation.denied", Request{Operation: LaunchApp, App: "notes"}},
		{"ask_operations: [LaunchApp]", "operation.ask", Request{Operation: LaunchApp, App: "notes"}},
		{"extends: secure", "custom.deny", Request{Operation: LaunchApp, App: "bank"}},
		{"extends: permissive", "operation.unlisted", Request{Operation: ExecuteInMain, App: "notes"}},
		{"extends: permissive", "operation.unlisted", Request{Operation: AttachApp, URL: "http://127.0.0.1:9222"}},
		{"extends: secure", "allowed", Request{Operation: ReadContent, URL: page, App: "notes", AppPage: true}},
		{"extends: secure", "operation.unlisted", Request{Operation: Click, URL: page, App: "notes", AppPage: true}},
		{"extends: permissive", "url.scheme", Request{Operation: Navigate, URL: page, App: "notes"}},
		{"extends: secure", "domain.unlisted", Request{Operation: Navigate, URL: "https://example.com/", App: "notes", AppPage: true}},
	} {
		file := filepath.Join(t.TempDir(), "policy.yaml")
		if err := os.WriteFile(file, []byte(c.policy), 0o600); err != nil {
			t.Fatal(err)
		}
		g, err := New(Config{Policy: file, Apps: []string{"notes", "bank"}, Rego: []string{rules}})
		if err != nil {
			t.Fatal(err)
		}
		if d := g.Decide(t.Context(), c.request); d.Rule != c.rule {
			t.Errorf("%+v: got %s", c, d.Rule)
		}
	}
}
