package browser

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"testing"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

func TestAPortThatOpensAfterAnAppHasStartedIsShieldedFromIt(t *testing.T) {
	served := 0
	view := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		served++
		w.Header().Set("Connection", "close")
	}))
	defer view.Close()
	rules, err := policy.New(policy.Config{AllowDomains: []string{view.URL}})
	if err != nil {
		t.Fatal(err)
	}
	log, err := audit.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var o Options
	o.Routes.LoopbackOnly = true
	source := NewSource(o, guard.New(rules, log), NewSlot())
	windows, err := source.Windows(WindowOptions{App: "notes", Port: 1, Proxied: true})
	if err != nil {
		t.Fatal(err)
	}
	defer windows.Close()
	client := &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: windows.config.Proxy.Addr()}), DisableKeepAlives: true}}
	for _, when := range []string{"before", "after"} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, view.URL, nil)
		if response, err := client.Do(request); err == nil {
			_ = response.Body.Close()
		}
		if served != 1 {
			t.Fatalf("%s it was shielded, the port had served %d requests in all, want 1", when, served)
		}
		source.Shield(netip.MustParseAddrPort(view.Listener.Addr().String()).Port())
	}
}
