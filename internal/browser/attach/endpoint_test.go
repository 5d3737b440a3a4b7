package attach

import (
	"strings"
	"testing"
)

func TestEndpointsAsTheyAreTyped(t *testing.T) {
	for _, c := range []struct {
		address, header, mode, origin string
		service                       bool
	}{
		{"9222", "", "auto", "http://127.0.0.1:9222", false},
		{" LocalHost:9222\n", "", "auto", "http://localhost:9222", false},
		{"HTTP://[::1]:9222/", "", "auto", "http://[::1]:9222", false},
		{"ws://127.0.0.1:9222/devtools/browser/1", "", "auto", "http://127.0.0.1:9222", false},
		{"ws://grid.example.com:3000", "", "auto", "http://grid.example.com:3000", true},
		{"wss://example.com/?token=key", "", "auto", "https://example.com", true},
		{"wss://user:key@example.com/devtools/browser/1", "", "auto", "https://example.com", true},
		{"https://example.com", "Authorization:Bearer a:b", "auto", "https://example.com", true},
		{"https://example.com", "Authorization: key", "Running", "https://example.com", false},
		{"http://grid.example.com", "", "service", "http://grid.example.com", true},
	} {
		e, err := ParseEndpoint(c.address, strings.FieldsFunc(c.header, func(r rune) bool { return r == '\n' }), c.mode)
		if err != nil || e.Origin() != c.origin || e.service != c.service {
			t.Errorf("%q: %+v, %v", c.address, e, err)
		}
	}
	for address, header := range map[string]string{"": "A: b", "ftp://key@example.com": "A: b", "ws://exa mple.com/key": "A: b", "9222": "Bearer key", "9223": "A b: key"} {
		if _, err := ParseEndpoint(address, []string{header}, "auto"); err == nil || strings.Contains(err.Error(), "key") {
			t.Errorf("%q with %q: %v", address, header, err)
		}
	}
}
