package policy

import (
	"flag"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The seed is fixed; -rapid.seed and -rapid.checks explore further.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func pick[T any](t *rapid.T, among ...T) T { return rapid.SampledFrom(among).Draw(t, "pick") }

func TestDenyBeatsAllow(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		op := pick(r, Operations()...)
		host := pick(r, "chat.example", "auth.chat.example", "cdn.example", "any.example", "127.0.0.1", "10.0.0.1")
		g := guardFor(t, fmt.Sprintf("extends: %s\nmax_risk: 10\nresources: any\n%s: %s\n%s: %s\n%s",
			pick(r, "secure", "readonly", "permissive", "none"),
			pick(r, "allow_operations", "ask_operations"), op,
			pick(r, "allow_domains", "only_domains", "resource_domains", "signin_domains"), host,
			pick(r, "deny_operations: "+string(op), "deny_domains: "+host)), host)
		d := g.Decide(t.Context(), Request{Operation: op, URL: "https://" + host, Provider: "chat"})
		if !strings.HasSuffix(d.Rule, ".denied") || d.Allowed || d.Ask {
			r.Fatalf("got %+v under\n%s", d, g)
		}
	})
}

func TestAFactNeverLoosensADecision(t *testing.T) {
	guards := []*Guard{
		guardFor(t, "secure"), guardFor(t, "permissive"),
		guardFor(t, "extends: permissive\nask_operations: TypeText\ndeny_operations: Click"),
	}
	rapid.Check(t, func(r *rapid.T) {
		g := pick(r, guards...)
		request := Request{Operation: pick(r, Click, TypeText, SendPrompt, pick(r, Operations()...))}
		before := g.Decide(t.Context(), request)
		for _, add := range rapid.Permutation([]func(){
			func() {
				request.URL = pick(r, "https://chat.example/", "http://localhost/", "https://a.example/billing")
			},
			func() { request.Address = netip.MustParseAddr(pick(r, "203.0.113.7", "127.0.0.1", "10.0.0.1")) },
			func() { request.Element.Name = pick(r, "Save", "Delete chat", "Delete account", "Export my data") },
		}).Draw(r, "order") {
			// An address is a fact about a URL's host, so it says nothing before there is one.
			add()
			if request.URL == "" {
				request.Address = netip.Addr{}
			}
			after := g.Decide(t.Context(), request)
			if after.Risk < before.Risk || after.Allowed && !before.Allowed || after.Ask && !before.Ask && !before.Allowed {
				r.Fatalf("%+v: %+v became %+v", request, before, after)
			}
			before = after
		}
	})
}

// respell writes some letters in another case, as escapes, or with a tab that browsers drop.
func respell(t *rapid.T, text string, wide bool) string {
	var out strings.Builder
	for _, c := range text {
		forms := []string{string(c), strings.ToUpper(string(c)), fmt.Sprintf("%%%02x", c), string(c) + "\t"}
		if wide {
			forms = append(forms, string(c-'!'+'！'), string(c)+"\u00ad")
		}
		out.WriteString(pick(t, forms...))
	}
	return out.String()
}

func TestNoSpellingOfADeniedURLIsAllowed(t *testing.T) {
	g := guardFor(t, "extends: permissive\naccount_pages: deny\ndeny_domains: [bad.example, 203.0.113.9]")
	rapid.Check(t, func(r *rapid.T) {
		host, path, rule := "", "", "domain.denied"
		switch pick(r, "name", "number", "path") {
		case "name":
			host = respell(r, pick(r, "bad.example", "www.bad.example", "bad.example."), true)
		case "number":
			host = pick(r, "3405803785", "0xcb007109", "0313.0.0161.011", "203.28937", "0xCB.0.113.9.", "[::ffff:cb00:7109]", "[::ffff:203.0.113.9]")
		default:
			host, rule = "chat.example", "path.account"
			path = pick(r, "", "x/../", "./", "/", "search/%2e%2e/", `a\`, "#settings/") + respell(r, "billing", false) + pick(r, "", "/", ";x", "?a=b")
		}
		url := pick(r, "", " ") + pick(r, "https:", "HTTP:") + pick(r, "//", `\\`, "", "///") + pick(r, "", "chat.example@", "a:b@c@") +
			host + pick(r, "", ":443", ":0443", ":") + pick(r, "/", `\`) + path
		if d := g.Decide(t.Context(), Request{Operation: Navigate, URL: url}); d.Rule != rule || d.Allowed {
			r.Fatalf("%q: %+v", url, d)
		}
	})
}
