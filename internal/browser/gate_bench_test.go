package browser

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// directTab is a tab whose context has no proxy. The browser's resolver rules still hold it to loopback.
func directTab(b *testing.B, running *instance) *Tab {
	c := running.link(b.Context())
	made, err := proto.TargetCreateBrowserContext{ProxyServer: "direct://"}.Call(c)
	if err != nil {
		b.Fatal(err)
	}
	running.mu.Lock()
	running.spare, err = running.createTarget(c, made.BrowserContextID)
	running.mu.Unlock()
	if err != nil {
		b.Fatal(err)
	}
	tab, err := running.openTab(b.Context(), TabOptions{}, true)
	if err != nil {
		b.Fatal(err)
	}
	return tab
}

func BenchmarkGateOnAPageOf100Requests(b *testing.B) {
	site := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if r.URL.Path != "/" {
			w.Header().Set("Content-Type", "text/css")
			_, _ = io.WriteString(w, strings.Repeat("p { color: black }\n", 100))
			return
		}
		for i := range 99 {
			_, _ = fmt.Fprintf(w, `<!doctype html><link rel=stylesheet href="/%d.css">`, i)
		}
	})
	secure := httptest.NewUnstartedServer(site)
	secure.EnableHTTP2 = true
	secure.StartTLS()
	for name, server := range map[string]*httptest.Server{"https": secure, "http": httptest.NewServer(site)} {
		defer server.Close()
		b.Run(name, func(b *testing.B) {
			manager := newManager(b, Options{Args: []string{"--ignore-certificate-errors"}})
			gated, err := manager.Open(b.Context(), TabOptions{Isolated: true})
			if err != nil {
				b.Fatal(err)
			}
			tabs, times := []*Tab{gated, directTab(b, gated.browser)}, make([][]time.Duration, 2)
			for b.Loop() {
				for i, tab := range tabs {
					started := time.Now()
					if err := tab.Navigate(b.Context(), admit(b, manager, server.URL)); err != nil || !tab.Document().Loaded {
						b.Fatal(err)
					}
					times[i] = append(times[i], time.Since(started))
				}
			}
			median := func(all []time.Duration) float64 { return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() }
			b.ReportMetric(1000*median(times[1]), "ms-direct")
			b.ReportMetric(100*(median(times[0])/median(times[1])-1), "%-added")
		})
	}
}
