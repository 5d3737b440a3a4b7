package e2e

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

const gatewayToken = "plain-words-that-no-rule-knows"

// gateway stands in for a hosted service. Each connection gets a browser of its own, which costs
// until it is closed: hanging up does not end it.
type gateway struct {
	address          string
	started, running atomic.Int64
}

func startGateway(t *testing.T, most int64) *gateway {
	g := &gateway{}
	g.address = "ws" + strings.TrimPrefix(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if given := r.Header.Get("Authorization"); given != "Bearer "+gatewayToken && r.URL.Query().Get("token") != gatewayToken {
			http.Error(w, "Unknown key in "+given+" "+r.URL.String(), http.StatusUnauthorized)
			return
		}
		defer g.running.Add(-1)
		if g.running.Add(1) > most {
			w.Header().Set("Retry-After", "7")
			http.Error(w, "Too many browsers", http.StatusTooManyRequests)
			return
		}
		g.started.Add(1)
		running := testbed.StartRunning(t)
		if relay(w, r, running.Socket) {
			<-running.Ended
		}
	}), "http") + "/v1/browser"
	return g
}

// relay reports whether the browser was told to close.
func relay(w http.ResponseWriter, r *http.Request, socket string) (closed bool) {
	ctx := context.Background()
	browser, _, err := websocket.Dial(ctx, socket, nil) //nolint:bodyclose // the library has
	if err != nil {
		return false
	}
	defer func() { _ = browser.CloseNow() }()
	client, err := websocket.Accept(w, r, nil)
	if err != nil {
		return false
	}
	pass := func(from, to *websocket.Conn, see func([]byte)) {
		defer func() { _ = client.CloseNow() }()
		from.SetReadLimit(-1)
		for kind, message, err := from.Read(ctx); err == nil; kind, message, err = from.Read(ctx) {
			see(message)
			_ = to.Write(ctx, kind, message)
		}
	}
	go pass(browser, client, func([]byte) {})
	pass(client, browser, func(message []byte) { closed = closed || strings.Contains(string(message), `"Browser.close"`) })
	if !closed {
		<-r.Context().Done()
	}
	return closed
}

func (g *gateway) await(t *testing.T, running int64) {
	t.Helper()
	testbed.Until(t, fmt.Sprint(running, " browsers at the service"), func() bool { return g.running.Load() == running })
}

func TestAServiceGivesEachSessionABrowser(t *testing.T) {
	t.Parallel()
	service, account, chats, log := startGateway(t, 2), serveCookies(t), sites.Start(t), filepath.Join(t.TempDir(), "log")
	flags := []string{"--policy", "permissive", "--provider", "local=" + chats.PlainURL("claude"), "-v", "--log-file", log, "--idle-timeout", "0"}

	const wrong = "words-of-an-old-key"
	refused := testbed.Start(t, append(flags, "--connect", service.address+"?key="+wrong, "--connect-header", "Authorization: Bearer "+wrong)...)
	said := refused.Fails("no_browser", "navigate", args{"url": account}).Content
	wantContains(t, said, "401", "credentials", "--connect-header", "Unknown key")

	bed := testbed.Start(t, append(flags, "--connect", service.address, "--connect-header", "Authorization: Bearer "+gatewayToken)...)
	said += bed.Must("browser_status", nil).Content
	if service.started.Load() != 0 {
		t.Error("a browser was taken before one was needed")
	}
	bed.Must("navigate", args{"url": account + "/in?first"})
	second := args{"session_id": bed.OpenSession(nil)}
	wantContains(t, bed.Must("navigate", withArgs(second, args{"url": account})).Content, "as nobody")
	wantContains(t, bed.Fails("busy", "session_open", nil).Content, "429", "limit", "7 s", "webpuppet_session_close")
	said += fmt.Sprint(bed.Must("browser_status", second))

	bed.Must("session_close", second)
	service.await(t, 1)
	wantAnswer(t, bed.Call("prompt", args{"provider": "local", "message": "Hello"}), sites.RichAnswer)
	service.await(t, 1)
	wantContains(t, bed.Must("navigate", args{"action": "reload"}).Content, "as first")
	bed.Stop()
	service.await(t, 0)
	wantLacks(t, said+readFile(t, log)+fmt.Sprint(bed.Audit(), refused.Audit()), gatewayToken, wrong, "/v1/browser")
	bed.WantBrowserUntouched()
}

func TestAnIdleSessionGivesItsBrowserBack(t *testing.T) {
	t.Parallel()
	service, account := startGateway(t, 1), serveCookies(t)
	bed := testbed.Start(t, "--policy", "permissive", "--connect", service.address+"?token="+gatewayToken)
	bed.Must("navigate", args{"url": account})
	service.await(t, 0) // after 30 s, by default
	wantContains(t, bed.Must("screenshot", nil).Content, "loaded again")
}
