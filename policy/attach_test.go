package policy

import (
	"net/netip"
	"os"
	"path/filepath"
	"testing"
)

func TestWhoMayAttachWhere(t *testing.T) {
	const granted = "http://grid.example.com:3000"
	for _, c := range []struct{ policy, browser, url, address, rule string }{
		{"extends: permissive", "", "http://127.0.0.1:9222", "", "operation.unlisted"},
		{"extends: readonly", granted, granted, "", "allowed"},
		{"extends: secure", granted, granted, "10.0.0.7", "allowed"},
		{"extends: secure", granted, "", "", "allowed"},
		{"extends: permissive", granted, "http://grid.example.com:3001", "", "operation.unlisted"},
		{"deny_operations: [AttachBrowser]", granted, granted, "", "operation.denied"},
		{"deny_domains: [example.com]", granted, granted, "", "domain.denied"},
		{"allow_operations: [AttachBrowser]", "", "https://example.com", "", "domain.unlisted"},
		{"allow_operations: [AttachBrowser]\nallow_domains: [http://127.0.0.1:9222]", "", "http://127.0.0.1:9222", "", "allowed"},
		{"extends: permissive\nallow_operations: [AttachBrowser]", "", "http://169.254.169.254", "", "address.private"},
		{"extends: permissive\nallow_operations: [AttachBrowser]", "", "https://example.com", "10.0.0.7", "address.private"},
	} {
		file := filepath.Join(t.TempDir(), "policy.yaml")
		if err := os.WriteFile(file, []byte(c.policy), 0o600); err != nil {
			t.Fatal(err)
		}
		g, err := New(Config{Policy: file, Browser: c.browser})
		if err != nil {
			t.Fatal(err)
		}
		address, _ := netip.ParseAddr(c.address)
		if d := g.Decide(t.Context(), Request{Operation: AttachBrowser, URL: c.url, Address: address}); d.Rule != c.rule {
			t.Errorf("%+v: got %s", c, d.Rule)
		}
		if d := g.Decide(t.Context(), Request{Operation: Navigate, URL: granted}); d.Allowed && c.policy == "extends: secure" {
			t.Error("the grant opens the endpoint as a page")
		}
	}
}

func TestANamedModelIsListedOnlyForPrompts(t *testing.T) {
	const model = "http://10.0.0.7:11434/"
	for _, c := range []struct {
		preset    string
		operation Operation
		url       string
		allowed   bool
	}{
		{"secure", SendPrompt, model, true}, {"secure", SendPrompt, "http://10.0.0.7:8080/", false},
		{"secure", Navigate, model, false}, {"permissive", LoadResource, model, false}, {"readonly", SendPrompt, model, false},
	} {
		guard, err := New(Config{Policy: c.preset, Model: model})
		if err != nil {
			t.Fatal(err)
		}
		if d := guard.Decide(t.Context(), Request{Operation: c.operation, URL: c.url}); d.Allowed != c.allowed {
			t.Errorf("%+v: %+v", c, d)
		}
	}
}
