package policy

import (
	"net/url"
	"strings"
	"testing"
)

var canonicalCases = map[string]string{
	" HTTPS://Example.COM:443 ":        "https://example.com/",
	"http://example.com:0080/a":        "http://example.com/a",
	"http://example.com:/":             "http://example.com/",
	"wss://example.com:8443":           "wss://example.com:8443/",
	"https:example.com":                "https://example.com/",
	`https:\\/example.com\a\b?c\d`:     `https://example.com/a/b?c\d`,
	"https://a@b:c@example.com./":      "https://example.com/",
	`https://a.example\@b.example/`:    "https://a.example/@b.example/",
	"https://a.example#@b.example":     "https://a.example/#@b.example",
	"ht\ntps://exa\tmple.com/":         "https://example.com/",
	"https://%45xample%2ecom/":         "https://example.com/",
	"https://ｅｘａ\u00admple。com/":       "https://example.com/",
	"https://Faß.example/":             "https://xn--fa-hia.example/",
	"https://r3---a_b.example/":        "https://r3---a_b.example/",
	"https://a.example/a/%2E%2e/b/./.": "https://a.example/b/",
	"https://a.example/../a//b/..":     "https://a.example/a//",
	"https://a.example/%62%2fé 1%":     "https://a.example/b%2F%C3%A9%201%25",
	"https://a.example/?q=é %7e#a b/c": "https://a.example/?q=%C3%A9%20%7e#a%20b/c",
	"http://2130706433/":               "http://127.0.0.1/",
	"http://0x7F.1/":                   "http://127.0.0.1/",
	"http://0177.0.0.01./":             "http://127.0.0.1/",
	"http://１２７.0x.0.1/":               "http://127.0.0.1/",
	"http://[0:0::1]:81/":              "http://[::1]:81/",
	"http://[::FFFF:127.0.0.1]/":       "http://[::ffff:7f00:1]/",
	"ABOUT:blank":                      "about:blank",
}

func TestCanonicalURL(t *testing.T) {
	for raw, want := range canonicalCases {
		if got, err := CanonicalURL(raw); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v; want %s", raw, got, err, want)
		}
	}
}

func TestInvalidURLs(t *testing.T) {
	for _, raw := range []string{
		"", "example.com", "//example.com", "localhost:3000", "https://", "https://user@/", "https://a b/",
		"https://a..example/", "https://a.example../", "https://a.example:65536/", "https://a.example:x/",
		"https://a.example%2f.b.example/", "https://a.example／.b.example/", "https://%ff.example/", "https://a%00.example/",
		"http://256.0.0.1/", "http://1.2.3.4.5/", "http://09.0.0.1/", "http://a.1/", "http://4294967296/",
		"http://[::1/", "http://[fe80::1%25eth0]/", "http://[1.2.3.4]/", "http://::1/",
		"https://a.example/" + strings.Repeat("a", maxURL),
	} {
		if got, err := CanonicalURL(raw); err == nil {
			t.Errorf("%.60q: got %.60v", raw, got)
		}
	}
}

// The canonical form must be a fixed point, on which another parser finds the same host.
func FuzzCanonicalURL(f *testing.F) {
	for raw := range canonicalCases {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := CanonicalURL(raw)
		if err != nil || u.Host == "" {
			return
		}
		if again, err := CanonicalURL(u.String()); err != nil || again.String() != u.String() {
			t.Errorf("%s becomes %v, %v", u, again, err)
		}
		if other, err := url.Parse(u.String()); err != nil || other.Host != u.Host || other.Path != u.Path {
			t.Errorf("net/url reads %s as %v, %v", u, other, err)
		}
	})
}
