package tab

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/launch"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startBrowser(b *testing.B) *Connection {
	log, routes, size := must(audit.Open(b.TempDir())), netgate.Routes{LoopbackOnly: true}, devtools.Size{Width: 800, Height: 600}
	g := guard.New(must(policy.New(policy.Config{Policy: "permissive"})), log)
	proxy := must(netgate.Start(g.Reachable, routes))
	process := must(launch.Lease(b.Context(), launch.Options{
		ProfilesDir: b.TempDir(), Profile: "test", Browser: os.Getenv("WEBPUPPET_TEST_BROWSER"), Environ: os.Environ(), Headless: true, Viewport: size, Args: []string{"--ignore-certificate-errors"},
	}, "test"))
	transport := must(process.Start(b.Context(), proxy))
	running := must(Connect(b.Context(), process.Life(), transport, Config{
		Guards: func() []*guard.Guard { return []*guard.Guard{g} }, Proxy: proxy, Windowless: true, DownloadDir: b.TempDir(), Timeout: devtools.DefaultTimeout, EndProcess: process.End, Release: process.Release,
	}))
	b.Cleanup(func() {
		running.Close(launch.CloseGrace)
		_ = log.Close()
	})
	return running
}

// directTab is a tab whose context has no proxy. The browser's resolver rules still limit it to loopback.
func directTab(b *testing.B, running *Connection) *Tab {
	c := running.link(b.Context())
	spare := must(running.createTarget(c, must(proto.TargetCreateBrowserContext{ProxyServer: "direct://"}.Call(c)).BrowserContextID))
	running.mu.Lock()
	running.spare = spare
	running.mu.Unlock()
	return must(running.Open(b.Context(), Options{Client: clientOf(running)}))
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
			running := startBrowser(b)
			admission := must(running.unowned().Admit(b.Context(), policy.Request{Operation: policy.Navigate, URL: server.URL}))
			tabs, times := []*Tab{must(running.Open(b.Context(), Options{Isolated: true, Client: clientOf(running)})), directTab(b, running)}, make([][]time.Duration, 2)
			for b.Loop() {
				for i, opened := range tabs {
					started := time.Now()
					if err := opened.Navigate(b.Context(), admission); err != nil || !opened.Document().Loaded {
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

func clientOf(running *Connection) Client {
	return Client{Guard: running.Guards()[0], Viewport: devtools.Size{Width: 800, Height: 600}}
}
