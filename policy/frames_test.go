package policy

import "testing"

func TestAFrameLoadsOnlyIfNoRuleAboutItsAddressObjects(t *testing.T) {
	rules := writeFile(t, "frames.rego", `package webpuppet.custom
deny contains "No admin" if input.url.path == "/admin"
ask contains "The archive" if input.url.path == "/archive"
clash := 1 if input.url.path == "/broken"
clash := 2 if input.url.path == "/broken"
deny contains "Never" if clash == 3
`)
	g := mustNew(t, Config{Policy: writeFile(t, "p.yaml", "ask_operations: [Navigate]"), Sites: testSites, Rego: []string{rules}})
	for _, c := range []struct{ url, app, rule string }{
		{"https://chat.example/widget", "", "allowed"},
		{"https://cdn.example/widget", "", "allowed"},
		{"https://auth.chat.example/password", "", "allowed"},
		{"chrome-extension://viewer/index.html", "", "allowed"},
		{"file:///etc/hosts", "notes", "url.scheme"},
		{"https://chat.example/billing", "", "path.account"},
		{"https://cdn.example/billing", "", "path.account"},
		{"https://cdn.example/admin", "", "custom.deny"},
		{"https://cdn.example/archive", "", "custom.ask"},
		{"https://chat.example/broken", "", "policy.error"},
	} {
		d := g.Decide(t.Context(), Request{Operation: Navigate, URL: c.url, App: c.app, Frame: true})
		if d.Rule != c.rule || d.Allowed != (c.rule == "allowed") {
			t.Errorf("%s: want %s, got %+v", c.url, c.rule, d)
		}
	}
}
