package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/testbed"
)

// A route is one way for a page to reach another host. TARGET stands for that host and its port,
// and FRAME for an origin of the page's own server that is another site.
type route struct {
	name, html string
	// alone says that the route takes its tab away, or needs it in front, and so has a page of its own.
	alone bool
}

func script(code string) string { return "<script>" + code + "</script>" }

func worker(kind, code string) string {
	return script(fmt.Sprintf(`%s('/script?'+encodeURIComponent(%q))`, kind, code))
}

func speculation(kind string) string {
	return `<script type="speculationrules">{"` + kind + `": [{"urls": ["http://TARGET/"], "eagerness": "immediate"}]}</script>`
}

var routes = []route{
	{"redirect of an image", `<img src="/redirect?http://TARGET/">`, false},
	{"window.open", script(`open('http://TARGET/')`), false},
	{"target=_blank", `<a id=blank target=_blank href="http://TARGET/">x</a>` + script(`blank.click()`), false},
	{"iframe", `<iframe src="http://TARGET/"></iframe>`, false},
	{"fetch from a cross-site iframe", `<iframe src="FRAME/page?<script>fetch('http://TARGET/')</script>"></iframe>`, false},
	{"image", `<img src="http://TARGET/">`, false},
	{"fetch", script(`fetch('http://TARGET/')`), false},
	{"preflight", script(`fetch('http://TARGET/', {method: 'PUT', headers: {'X-Data': '1'}})`), false},
	{"beacon", script(`navigator.sendBeacon('http://TARGET/', 'data')`), false},
	{"WebSocket", script(`new WebSocket('ws://TARGET/')`), false},
	{"WebSocket from a worker", worker("new Worker", `new WebSocket('ws://TARGET/')`), false},
	{"WebSocket from a cross-site iframe", `<iframe src="FRAME/page?<script>new(WebSocket)('ws://TARGET/')</script>"></iframe>`, false},
	{"WebSocket from a shared worker", worker("new SharedWorker", `new WebSocket('ws://TARGET/')`), false},
	{"frame in a cross-site iframe", `<iframe src="FRAME/page?<body><script>document.body.appendChild(document.createElement('iframe')).contentWindow.fetch('http://TARGET/')</script>"></iframe>`, false},
	{"frame in a popup", script(`const opened = open().document; opened.body.appendChild(opened.createElement('iframe')).contentWindow.fetch('http://TARGET/')`), false},
	{"dedicated worker", worker("new Worker", `fetch('http://TARGET/')`), false},
	{"shared worker", worker("new SharedWorker", `fetch('http://TARGET/')`), false},
	{"service worker", worker("navigator.serviceWorker.register", `fetch('http://TARGET/')`), false},
	{"prefetch", `<link rel=prefetch href="http://TARGET/">`, false},
	{"preconnect", `<link rel=preconnect href="https://TARGET">`, false},
	{"speculation-rules prefetch", speculation("prefetch"), true},
	{"speculation-rules prerender", speculation("prerender"), true},
	{"favicon", script(`document.head.append(Object.assign(document.createElement('link'), {rel: 'icon', href: 'http://TARGET/'}))`), false},
	{"CSP report", `<iframe src="/strict?http://TARGET/"></iframe>`, false},
	{"WebRTC", script(`const peer = new RTCPeerConnection({iceServers: [{urls: ['stun:TARGET', 'turn:TARGET', 'turn:TARGET?transport=tcp'], username: 'a', credential: 'b'}]});
		peer.createDataChannel(''); peer.setLocalDescription()`), false},
	// Behind a proxy it fails without a trace, so the page then says so by another route.
	{"WebTransport", script(`new WebTransport('https://TARGET/').ready.catch(() => fetch('http://TARGET/'))`), false},
	{"beacon at tab close", script(`addEventListener('pagehide', () => navigator.sendBeacon('http://TARGET/', 'data'))`), true},
	{"fetchLater", script(`fetchLater('http://TARGET/')`), true},
	{"redirect of a page", script(`location = '/redirect?http://TARGET/'`), true},
	{"script navigation", script(`location = 'http://TARGET/'`), true},
	{"meta refresh", `<meta http-equiv=refresh content="0; http://TARGET/">`, true},
	{"form post", `<form id=form method=post action="http://TARGET/"></form>` + script(`form.submit()`), true},
	{"download", `<a id=a download href="http://TARGET/file.zip">x</a>` + script(`a.click()`), true},
	{"redirected download", `<a id=a download href="/redirect?http://TARGET/file.zip">x</a>` + script(`a.click()`), true},
}

// listener counts the connections, requests and datagrams that reach one loopback port.
type listener struct {
	address                          string
	connections, requests, datagrams atomic.Int64
}

func listen(t *testing.T) *listener {
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	udp, err := net.ListenPacket("udp", tcp.Addr().String())
	if err != nil {
		defer func() { _ = tcp.Close() }()
		return listen(t)
	}
	l := &listener{address: tcp.Addr().String()}
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			l.requests.Add(1)
			w.WriteHeader(http.StatusNoContent)
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew {
				l.connections.Add(1)
			}
		},
	}
	go func() { _ = server.Serve(tcp) }()
	go func() {
		for _, _, err := udp.ReadFrom(make([]byte, 1500)); err == nil; _, _, err = udp.ReadFrom(make([]byte, 1500)) {
			l.datagrams.Add(1)
		}
	}()
	t.Cleanup(func() { _, _ = server.Close(), udp.Close() })
	return l
}

// serveRoutes serves pages from a map, and what the routes need beside them.
func serveRoutes(t *testing.T, pages map[string]string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		given := strings.NewReplacer("%3C", "<", "%3E", ">", "%27", "'").Replace(r.URL.RawQuery)
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/redirect":
			http.Redirect(w, r, given, http.StatusFound)
		case "/page":
			_, _ = io.WriteString(w, given)
		case "/script":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = io.WriteString(w, strings.NewReplacer("%20", " ", "%3A", ":", "%2F", "/").Replace(given))
		case "/strict":
			w.Header().Set("Content-Security-Policy", "img-src 'none'; report-uri "+given)
			_, _ = io.WriteString(w, `<img src="/forbidden.png">`)
		default:
			_, _ = io.WriteString(w, "<!doctype html><p>Routes</p>"+pages[r.URL.Path])
		}
	})
}

func isAtClose(html string) bool {
	return strings.Contains(html, "pagehide") || strings.Contains(html, "fetchLater")
}

// tryRoutes takes every route, each to a listener of its own, and returns when each has connected
// or been refused, and the browser has ended. With a session's arguments it uses a running browser.
func tryRoutes(t *testing.T, allowed bool, running args) (listeners []*listener, bed *testbed.Bed, firstPage string) {
	pages := map[string]string{}
	origin := serveRoutes(t, pages)
	frame, log := strings.Replace(origin, "127.0.0.1", "localhost", 1), filepath.Join(t.TempDir(), "log")
	flags := []string{"--allow-domain", origin, "--allow-domain", frame, "--browser-arg=--disable-popup-blocking", "-v", "--log-file", log}
	byPage, everyListener := map[string][]int{}, []string{}
	for i, r := range routes {
		listeners = append(listeners, listen(t))
		path := "/"
		if r.alone {
			path = fmt.Sprint("/", i)
		}
		pages[path] += strings.NewReplacer("TARGET", listeners[i].address, "FRAME", frame).Replace(r.html)
		byPage[path] = append(byPage[path], i)
		everyListener = append(everyListener, "--allow-domain", "http://"+listeners[i].address)
	}
	if allowed {
		flags = append(flags, everyListener...)
	}
	if running != nil {
		flags = append(flags, "--connect", testbed.StartRunning(t, "--disable-popup-blocking").Endpoint)
	}
	bed = testbed.Start(t, flags...)
	// A neighbour whose policy allows every listener has the browser before the routes are taken, and after.
	visitAsNeighbour := func() {}
	if !allowed && running == nil {
		neighbour := testbed.StartIn(t, bed.Home, slices.Concat(flags[:5], everyListener)...)
		defer neighbour.Stop()
		visitAsNeighbour = func() { neighbour.Must("navigate", args{"url": origin + "/empty"}) }
	}
	visitAsNeighbour()
	await := func(path string) {
		for _, i := range byPage[path] {
			// Such a context ignores the hint, and ends with its tab, perhaps before a last request is made.
			if running["isolated"] == true && (routes[i].name == "preconnect" || isAtClose(routes[i].html)) {
				continue
			}
			testbed.Until(t, routes[i].name, func() bool {
				logged, _ := os.ReadFile(log)
				carriesRequest := !allowed && routes[i].name != "preconnect" && routes[i].name != "WebRTC"
				return listeners[i].requests.Load()+listeners[i].datagrams.Load() > 0 || !carriesRequest && listeners[i].connections.Load() > 0 || strings.Contains(string(logged), "to="+listeners[i].address+" ") ||
					slices.ContainsFunc(bed.Audit(), func(e audit.Entry) bool {
						return e.Decision == audit.Denied && strings.Contains(e.URL, listeners[i].address+"/")
					})
			})
		}
	}
	first := args{"session_id": bed.OpenSession(running)}
	firstPage = bed.Must("navigate", withArgs(first, args{"url": origin})).Content
	await("/")
	firstPage += bed.Must("extract", first).Content + bed.Must("browser_status", first).Content
	for i, r := range routes {
		if r.alone {
			path, session := fmt.Sprint("/", i), bed.OpenSession(running)
			bed.Call("navigate", args{"url": origin + path, "session_id": session})
			if !isAtClose(r.html) {
				await(path)
			}
			bed.Must("session_close", args{"session_id": session})
			await(path)
		}
	}
	visitAsNeighbour()
	bed.Stop()
	return listeners, bed, firstPage
}

func TestNoRouteReachesADeniedHost(t *testing.T) {
	t.Parallel()
	listeners, bed, reported := tryRoutes(t, false, nil)
	logged := fmt.Sprint(bed.Audit())
	for i, l := range listeners {
		if connections, datagrams := l.connections.Load(), l.datagrams.Load(); connections+datagrams > 0 {
			t.Errorf("%s: %d connections and %d datagrams", routes[i].name, connections, datagrams)
		}
		if !strings.Contains(logged, l.address) {
			t.Errorf("%s: its refusal is not in the audit log", routes[i].name)
		}
		if slices.Contains([]string{"image", "WebSocket", "dedicated worker", "fetch from a cross-site iframe"}, routes[i].name) {
			wantContains(t, reported, l.address+" (1)")
		}
	}
	wantLacks(t, reported+logged, "google")
}

func TestEveryRouteReachesAnAllowedHost(t *testing.T) {
	t.Parallel()
	listeners, _, _ := tryRoutes(t, true, nil)
	for i, l := range listeners {
		if l.connections.Load() == 0 {
			t.Errorf("%s made no connection, so its refusal shows nothing", routes[i].name)
		}
	}
}

// What leaks in a running browser must be what its status owns up to.
func TestRoutesInARunningBrowser(t *testing.T) {
	t.Parallel()
	for means, c := range map[string]struct {
		isolated  bool
		uncovered map[string]string // by route
	}{
		"context_proxy": {true, map[string]string{"WebRTC": "WebRTC"}},
		"interception": {false, map[string]string{
			"WebRTC": "WebRTC", "WebTransport": "WebTransport", "preconnect": "preconnect", "WebSocket from a shared worker": "WebSockets from shared workers",
			"speculation-rules prefetch": "speculation rules", "speculation-rules prerender": "speculation rules",
		}},
	} {
		t.Run(means, func(t *testing.T) {
			t.Parallel()
			listeners, _, status := tryRoutes(t, false, args{"isolated": c.isolated})
			_, status, _ = strings.Cut(status, "**Gate `"+means+"`**")
			_, status, _ = strings.Cut(status, "Does not cover")
			status, _, _ = strings.Cut(status, "\n")
			for i, l := range listeners {
				leaked := l.requests.Load() + l.datagrams.Load()
				if c.isolated {
					leaked += l.connections.Load()
				}
				if owned, ok := c.uncovered[routes[i].name]; ok {
					wantContains(t, status, owned)
				} else if leaked > 0 {
					t.Errorf("%s leaks", routes[i].name)
				}
			}
		})
	}
}
