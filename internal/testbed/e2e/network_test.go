package e2e

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/websocket"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

func TestPageRulesHoldAfterTheFirstRequest(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	assets := servePages(t, map[string]string{"/": "<p>Not for the agent</p>", "/app.js": ""})
	moved := make(chan struct{})
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/hop":
			http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
		case "/settings/billing":
			t.Error("the billing page was requested")
		case "/push":
			_, _ = io.WriteString(w, "<p>Card 4242</p>"+script(`history.pushState(null, '', '`+r.FormValue("to")+`')`))
		case "/later":
			_, _ = io.WriteString(w, "<p>Card 4242</p>"+script(`fetch('/wait').then(() => { location.hash = 'settings/billing' })`))
		case "/wait":
			select {
			case <-moved:
			case <-r.Context().Done():
			}
		case "/framed":
			_, _ = io.WriteString(w, `<iframe src="/settings/billing"></iframe><iframe src="`+assets+`"></iframe>`)
		}
	})
	dir := t.TempDir()
	bed := testbed.Start(t,
		"--policy", writeFile(t, filepath.Join(dir, "p.yaml"), "allow_domains: ['"+origin+"']\nresource_domains: ['"+assets+"']\n"),
		"--rego", writeFile(t, filepath.Join(dir, "p.rego"), "package webpuppet.custom\ndeny contains \"No admin\" if {\n input.operation == \"Navigate\"\n input.url.path == \"/admin\"\n}\n"))

	wantContains(t, bed.Fails("denied", "navigate", args{"url": assets}).Content, "domain.resource_only", "to allow_domains in "+filepath.Join(dir, "p.yaml"))
	wantContains(t, bed.Fails("denied", "navigate", args{"url": origin + "/hop?to=/hop?to=" + assets + "/there"}).Content, assets+"/there")
	wantContains(t, bed.Fails("denied", "navigate", args{"url": origin + "/hop?to=/settings/billing"}).Content, "/settings/billing", "path.account")
	wantLacks(t, bed.Must("navigate", args{"url": origin + "/framed"}).Content, "blocked")
	for _, path := range []string{"/settings/billing", "/admin"} {
		bed.Fails("denied", "navigate", args{"url": origin + "/push?to=" + path})
		bed.Fails("denied", "extract", nil)
		bed.Fails("denied", "screenshot", nil)
	}
	bed.Must("navigate", args{"url": origin + "/later"})
	close(moved)
	testbed.Until(t, "the page to close itself to the agent", func() bool { return bed.Call("extract", nil).Code() == "denied" })
}

func TestAllowedTrafficPassesUnharmed(t *testing.T) {
	t.Parallel()
	file := make([]byte, 40<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(file)
	heard := make(chan struct{})
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/socket":
			websocket.Handler(func(ws *websocket.Conn) { _, _ = io.Copy(ws, ws) }).ServeHTTP(w, r)
		case "/events": // the second is sent only once the page has had the first
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, "data: first\n\n")
			_ = http.NewResponseController(w).Flush()
			select {
			case <-heard:
				_, _ = io.WriteString(w, "data: second\n\n")
			case <-r.Context().Done():
			}
		case "/heard":
			close(heard)
		case "/big.bin":
			w.Header().Set("Content-Disposition", "attachment")
			_, _ = w.Write(file)
		default:
			_, _ = io.WriteString(w, "<!doctype html><p id=out></p>"+script(`
				const sent = '0123456789'.repeat(1e5), socket = new WebSocket('/socket'), events = new EventSource('/events');
				socket.onopen = () => socket.send(sent);
				let back = '';
				socket.onmessage = (e) => (back += e.data) === sent && out.append(' echoed ');
				events.onmessage = (e) => e.data === 'first' ? fetch('/heard') : (out.append(' streamed '), events.close());`))
		}
	})
	bed := testbed.Start(t, "--allow-domain", origin)
	bed.Must("navigate", args{"url": origin})
	testbed.Until(t, "the socket and the stream", func() bool {
		text := bed.Must("extract", nil).Content
		return strings.Contains(text, "echoed") && strings.Contains(text, "streamed")
	})
	bed.Must("navigate", args{"url": origin + "/big.bin"})
	testbed.Until(t, "the whole download", func() bool {
		saved, _ := os.ReadFile(filepath.Join(bed.Home, "artifacts", "downloads", "big.bin"))
		return bytes.Equal(saved, file)
	})
}

func TestAPromptThroughTheOwnersProxy(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, home := sites.Start(t), t.TempDir()
	upstream := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != "claude.ai:443" && !strings.HasSuffix(r.Host, ".anthropic.com:443") {
			t.Errorf("the upstream proxy was asked to %s %s", r.Method, r.Host)
			return
		}
		site, err := net.Dial("tcp", web.Addr())
		if err != nil {
			return
		}
		browser, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(browser, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(site, browser); _ = site.Close() }()
		_, _ = io.Copy(browser, site)
		_ = browser.Close()
	})
	only := writeFile(t, filepath.Join(home, "only.yaml"), "only_domains: [claude.ai]\ndeny_domains: [google.com, gstatic.com]")
	flags := []string{"--policy", only}
	for _, flag := range web.Flags() {
		if strings.HasPrefix(flag, "--browser-arg") {
			flags = append(flags, flag)
		}
	}
	cmd := testbed.Command(t, home, flags...)
	cmd.Env = append(cmd.Env, "HTTPS_PROXY="+upstream)
	wantAnswer(t, testbed.Connect(t, home, cmd, nil).Call("prompt", args{"provider": "claude", "message": "Hello"}), sites.RichAnswer)
}

func TestAFrameThatARuleAsksAboutOrFailsOnDoesNotLoad(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			_, _ = io.WriteString(w, `<!doctype html><iframe src=/archive></iframe><iframe src=/broken></iframe><iframe src=/open></iframe>`)
		case "/archive", "/broken":
			t.Errorf("%s was requested", r.URL.Path)
		default:
			_, _ = io.WriteString(w, "<!doctype html><p>Open to all</p>")
		}
	})
	bed := startAsking(t, "", nil, "extends: permissive", `
		ask contains "The archive" if { input.operation == "Navigate"; input.url.path == "/archive" }
		clash := 1 if input.url.path == "/broken"
		clash := 2 if input.url.path == "/broken"
		deny contains "Never" if { input.operation == "Navigate"; clash == 3 }`, "--tools", "page")
	bed.Must("navigate", args{"url": origin})
	bed.Must("wait_for", args{"text": "Open to all"})
	testbed.Until(t, "both refusals to be logged", func() bool {
		rules := rulesIn(bed.Audit())
		return slices.Contains(rules, "approval.unavailable") && slices.Contains(rules, "policy.error")
	})
}
