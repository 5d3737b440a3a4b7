package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

const (
	email    = "tidekeeper@example.com"
	password = "Neap-tide-7319"
)

// step is one page of a sign-in. A form that is sent with the wanted fields leads to the next step.
type step struct {
	html  string
	wants url.Values
	// status, unless zero, is that of the page. The step then ends once it has been shown.
	status int
}

// gatedSite is a chat, and a page at /report, behind a sign-in that shows at whatever address is asked for.
type gatedSite struct {
	t                   testing.TB
	web                 *sites.Server
	origin, chat, frame string

	mu    sync.Mutex
	steps []step
	// landing, unless empty, is where the last step leads.
	landing string
	seen    seenPage
}

// seenPage is what testdata/signin/report.js says.
type seenPage struct {
	Loaded, Width float64
	AtEnd         bool
	Step          string
	Places        map[string]dom.Point
}

func startGatedSite(t testing.TB) *gatedSite {
	s := &gatedSite{t: t, web: sites.Start(t)}
	chat, _ := url.Parse(s.web.PlainURL("claude"))
	behind := &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: chat.Host}) }}
	s.frame = strings.Replace(servePages(t, map[string]string{"/recaptcha/api2/anchor": framePage}), "127.0.0.1", "localhost", 1)
	s.origin = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !s.serveGate(w, r) {
			_ = http.NewResponseController(w).EnableFullDuplex()
			behind.ServeHTTP(w, r)
		}
	})
	s.chat = s.origin + chat.Path
	return s
}

func (s *gatedSite) flags() []string {
	return []string{"--provider", "example=" + s.chat, "--allow-domain", s.frame, "--min-interval", "0s"}
}

func (s *gatedSite) lock(landing string, steps ...step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps, s.landing, s.seen = steps, landing, seenPage{}
}

var sidePages = map[string]string{
	"/help":   `<h1>Help</h1><p>Ask our team.</p><textarea placeholder="Ask a question"></textarea><button>Send</button>`,
	"/forgot": `<h1>Forgot password?</h1><form><input type=email aria-label=Email><button>Send me a link</button></form>`,
	"/home":   `<h1>Welcome back</h1><p>Choose where to go.</p>`,
	"/popup":  `<h1>Continue as tidekeeper?</h1><button id=agree onclick="opener.postMessage('', '*'); close()">Continue</button>`,
	"/advert": `<h1>Spring offers</h1><p id=offer>All tides half price.</p>`,
}

// serveGate reports false for a request that is the chat's.
func (s *gatedSite) serveGate(w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	page := func(name, html string, status int) bool {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(cmp.Or(status, http.StatusOK))
		_, _ = fmt.Fprintf(w, `<!doctype html><title>Example</title><style>body { margin: 16px; font: 16px system-ui } input, button, select, a { display: block; margin: 10px 0; padding: 8px; font: inherit }</style>
			<body data-step=%q>%s<script type=module src=/_report.js></script>`, name, strings.ReplaceAll(html, "FRAME", s.frame))
		return true
	}
	switch {
	case r.URL.Path == "/_report.js":
		http.ServeFile(w, r, "testdata/signin/report.js")
	case r.URL.Path == "/_report":
		var seen seenPage
		inFront := s.seen.Step == "/popup" && len(s.steps) > 0 && strings.Contains(s.steps[0].html, "/popup")
		if json.NewDecoder(r.Body).Decode(&seen) == nil && (seen.Step == "/popup" || !inFront) {
			s.seen = seen
		}
	case r.URL.Path == "/favicon.ico":
		http.NotFound(w, r)
	case sidePages[r.URL.Path] != "":
		return page(r.URL.Path, sidePages[r.URL.Path], 0)
	case len(s.steps) == 0 && r.URL.Path == "/report":
		return page("report", `<h1>The members' report</h1><p>High water at noon.</p>`, 0)
	case len(s.steps) == 0:
		return false
	case r.Method == http.MethodPost:
		body, _ := io.ReadAll(r.Body)
		if sent, _ := url.ParseQuery(string(body)); sent.Encode() == s.steps[0].wants.Encode() {
			s.steps, s.seen = s.steps[1:], seenPage{}
		} else {
			s.t.Logf("the site refused %s", body)
		}
		http.Redirect(w, r, map[bool]string{true: s.landing, false: r.URL.Path}[len(s.steps) == 0 && s.landing != ""], http.StatusSeeOther)
	case s.steps[0].status == http.StatusUnauthorized:
		if user, given, _ := r.BasicAuth(); user == email && given == password {
			s.steps = nil
			http.Redirect(w, r, r.URL.Path, http.StatusSeeOther)
			return true
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="Members"`)
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = io.WriteString(w, s.steps[0].html)
	default:
		now := s.steps[0]
		if now.status != 0 {
			s.steps = s.steps[1:]
		}
		return page(fmt.Sprint(len(s.steps), now.status), now.html, now.status)
	}
	return true
}

func (s *gatedSite) sees() seenPage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

// person uses a gatedSite through the live view.
type person struct {
	viewer
	site *gatedSite
	bed  *testbed.Bed
	link string
}

// find returns where the live picture has an element of the tab, once both have the same size.
func (p person) find(id string) (at dom.Point) {
	p.t.Helper()
	testbed.Until(p.t, "the tab to show #"+id, func() bool {
		var shown float64
		seen := p.site.sees()
		p.run("tabWidth", &shown)
		place, found := seen.Places[id]
		if found = found && shown == seen.Width && (!p.phone || shown == phoneWidth); found {
			at = p.at(place.X, place.Y, shown)
		}
		return found
	})
	return at
}

func (p person) tap(id string) {
	p.t.Helper()
	p.click(p.find(id))
}

func (p person) fill(id, text string) {
	p.t.Helper()
	p.tap(id)
	p.typeKeys(text)
}

// leaves does something that takes the tab to another document.
func (p person) leaves(do func()) {
	p.t.Helper()
	was := p.site.sees().Loaded
	do()
	testbed.Until(p.t, "another page", func() bool { return p.site.sees().Loaded != was && p.site.sees().Loaded != 0 })
}

// stillWaits wants the same hand-off, once the view has some words.
func (p person) stillWaits(says string) {
	p.t.Helper()
	p.awaitWords(says)
	if status := statusOf(p.t, p.link); status != http.StatusOK {
		p.t.Fatalf("the hand-off has ended: %d", status)
	}
}
