package policy

import (
	"strings"
	"testing"
)

func TestSpellingsGiveOnePolicy(t *testing.T) {
	const clean = "version: 1\nextends: readonly\nallow_operations: [Click, TypeText]\nallow_domains: [example.com]\n"
	want := guardFor(t, clean)
	for _, text := range []string{
		"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"Extends: Read-Only\nAllow-Operations: [type_text, CLICK, click]\nallow_domains: https://Example.com/\n",
		"extends: readonly\nallow_operations: [Click, TypeText]\nallow_domains: ['*.example.com.']\n",
		want.String(),
	} {
		if got := guardFor(t, text); got.Digest() != want.Digest() || got.String() != want.String() {
			t.Errorf("%q gives\n%s\nwant\n%s", text, got, want)
		}
	}
}

func TestDigestTellsPoliciesApart(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range []Config{
		{}, {Policy: "readonly"}, {Sites: testSites}, {AllowDomains: []string{"a.example"}},
		{Rego: []string{customFile(t, `deny contains "a"`)}}, {Rego: []string{customFile(t, `deny contains "b"`)}},
	} {
		digest := mustNew(t, c).Digest()
		if seen[digest] {
			t.Errorf("%+v has the digest of another policy", c)
		}
		seen[digest] = true
	}
}

func TestFileErrors(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\nalow_domains: []":          `p.yaml:2: unknown key "alow_domains"; did you mean "allow_domains"?`,
		"allow_operations:\n- Click\n- TypeTxt": `p.yaml:3: unknown operation "TypeTxt"; did you mean "TypeText"?`,
		"extends: secur":                        `p.yaml:1: unknown preset "secur"; did you mean "secure"?`,
		"\r\n":                                  `p.yaml: the policy file is empty`,
		"version: 2":                            `p.yaml:1: version 2 is not known`,
		"max_risk: 11":                          `p.yaml:1: max_risk must be a whole number from 0 to 10`,
		"resources: all":                        `use one of listed, any`,
		"allow_domains: ['*']":                  `sites: [public]`,
		"allow_domains: a.example/shop":         `p.yaml:1: "a.example/shop" has a path`,
		"deny_domains: a.example, b.example":    `p.yaml:1: "a.example, b.example" is not a domain`,
	} {
		if _, err := New(Config{Policy: writeFile(t, "p.yaml", text)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestConfigErrors(t *testing.T) {
	for want, c := range map[string]Config{
		`unknown policy "permisive"; did you mean "permissive"?`: {Policy: "permisive"},
		"use one of secure, readonly, permissive":                {Policy: "none"},
		"missing.yaml":            {Policy: "missing.yaml"},
		"missing.rego":            {Rego: []string{"missing.rego"}},
		"holds no .rego file":     {Rego: []string{t.TempDir()}},
		`"" is not a domain`:      {AllowDomains: []string{""}},
		"the hosts of provider p": {Sites: []Site{{ID: "p", Pages: []string{"ftp://a.example"}}}},
	} {
		if _, err := New(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestParseDomain(t *testing.T) {
	for text, want := range map[string]domain{
		" Example.COM ":           "example.com",
		"http://example.com":      "example.com",
		"bücher.example":          "xn--bcher-kva.example",
		"https://example.com:443": "https://example.com:443",
		"example.com:8443":        "https://example.com:8443",
		"localhost:3000":          "http://localhost:3000",
		"http://localhost/":       "http://localhost:80",
		"http://[::1]:80":         "http://[::1]:80",
		"[::1]":                   "::1",
		"::ffff:10.0.0.1":         "10.0.0.1",
		"10.1.2.3/8":              "10.0.0.0/8",
	} {
		if got, err := parseDomain(text, false); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestParseOperation(t *testing.T) {
	for _, name := range []string{"DeleteAccount", "delete_account", " DELETEACCOUNT "} {
		if got, err := ParseOperation(name); got != DeleteAccount || err != nil {
			t.Errorf("%q: got %q, %v", name, got, err)
		}
	}
}

// Whatever is read must print as a file that reads back the same.
func FuzzPolicyFile(f *testing.F) {
	f.Add("extends: permissive\nonly_domains: [a.example, 'http://[::1]:80', 10.0.0.0/8, 'yes']\nmax_risk: 3")
	f.Add("ask_operations: click\nsites: []\nhttps_only: no")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parseSettings("p.yaml", []byte(text))
		if err != nil {
			return
		}
		printed, _, _ := describe(s, hosts{}, nil)
		again, err := parseSettings("printed.yaml", []byte(printed))
		if err != nil {
			t.Fatalf("%v in\n%s", err, printed)
		}
		if reprinted, _, _ := describe(again, hosts{}, nil); reprinted != printed {
			t.Errorf("printed\n%s\nreads back as\n%s", printed, reprinted)
		}
	})
}
