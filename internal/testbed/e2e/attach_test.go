package e2e

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

func wantPages(t testing.TB, running *testbed.Running, want []string) {
	t.Helper()
	testbed.Until(t, fmt.Sprint("the browser to have only ", want), func() bool {
		return slices.Equal(slices.Sorted(slices.Values(running.Pages())), slices.Sorted(slices.Values(want)))
	})
}

func serveGreeting(t testing.TB) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
			_ = conn.Write(context.Background(), websocket.MessageText, []byte("hello"))
			_ = conn.Close(websocket.StatusNormalClosure, "")
		}
	})
}

func TestARunningBrowserIsUsedAndLeftAsItWas(t *testing.T) {
	t.Parallel()
	testbed.DetectRaces(t)
	running, chats, dir := testbed.StartRunning(t), sites.Start(t), t.TempDir()
	account, greeting, unlisted := serveCookies(t), serveGreeting(t), serveGreeting(t)
	app := servePages(t, map[string]string{
		"/": sayer + `<input type=file aria-label=Papers multiple onchange="Promise.all([...this.files].map(async f => [f.name, f.type, f.size, (await f.text()).slice(-3)])).then(say)">`,
	})
	// The user has a tab at work, one asleep and one whose script never yields.
	theirs := running.OpenTab(account + "/in?owner")
	running.OpenTab(account+"/asleep").Send("Page.setWebLifecycleState", args{"state": "frozen"})
	running.OpenTab(crossSite(t, map[string]string{"/": "Stuck"})).Eval(`setTimeout(() => { const r = new XMLHttpRequest(); r.open('GET', '` +
		serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }) + `', false); r.send() })`)
	before, log := running.Pages(), filepath.Join(t.TempDir(), "log")

	policy := writeFile(t, filepath.Join(t.TempDir(), "policy.yaml"), "allow_operations: [UploadFile, ExecuteScript]\nmax_risk: 7")
	bed := testbed.Start(t, "--connect", running.Endpoint, "--tools", "page", "--policy", policy, "--allow-dir", dir, "--profile", "work", "--log-file", log,
		"--allow-domain", account, "--allow-domain", app, "--allow-domain", greeting, "--allow-domain", running.Endpoint, "--provider", "local="+chats.PlainURL("claude"))
	wantContains(t, readFile(t, log), "ignored", "--profile", "--headless")
	wantContains(t, bed.Must("browser_status", nil).Content, "not connected", "Gate `interception`", "Does not cover")

	wantContains(t, bed.Must("navigate", args{"url": account}).Content, "as owner")
	wantLacks(t, bed.Must("tabs", nil).Content, "asleep", "/in")
	bed.Must("navigate", args{"url": app})
	wantContains(t, bed.Must("navigate", args{"action": "back"}).Content, "as owner")
	bed.Must("navigate", args{"action": "forward"})
	files := []string{writeFile(t, filepath.Join(dir, "long.json"), strings.Repeat("x", 1<<20)+"end"), writeFile(t, filepath.Join(dir, "empty"), "")}
	bed.Must("upload", args{"target": "input", "files": files})
	bed.Must("wait_for", args{"text": "long.json,application/json,1048579,end,empty,,0,"})

	// The policy holds in our tab, and not in theirs.
	const listen = `new Promise(done => { const s = new WebSocket('%s'.replace('http', 'ws')); s.onmessage = e => done(e.data); s.onerror = () => done('refused') })`
	const ask = `fetch('%s', {mode: 'no-cors'}).then(() => 'answered', () => 'refused')`
	// An emulated network shares the browser's one list of rules with those for WebSockets.
	bed.Must("emulate", args{"network": "offline"})
	wantContains(t, bed.Must("evaluate", args{"expression": fmt.Sprintf(ask, app)}).Content, "refused")
	bed.Must("emulate", args{"network": "fast-4g"})
	wantContains(t, bed.Must("evaluate", args{"expression": fmt.Sprintf(listen, unlisted)}).Content, "refused")
	bed.Must("emulate", args{"network": "none"})
	for expression, want := range map[string]string{fmt.Sprintf(listen, greeting): "hello", fmt.Sprintf(listen, unlisted): "refused", fmt.Sprintf(ask, unlisted): "refused"} {
		wantContains(t, bed.Must("evaluate", args{"expression": expression}).Content, want)
	}
	inFrame := "document.body.appendChild(document.createElement('iframe')).contentWindow." + fmt.Sprintf(ask, unlisted)
	if got := theirs.Eval(fmt.Sprintf(listen, unlisted)) + " " + theirs.Eval(fmt.Sprintf(ask, unlisted)) + " " + theirs.Eval(inFrame); got != "hello answered answered" {
		t.Errorf("the user's tab: %s", got)
	}

	bed.Fails("denied", "navigate", args{"url": running.Endpoint + "/json/list"})

	isolated := bed.OpenSession(args{"isolated": true})
	wantContains(t, bed.Must("navigate", args{"url": account, "session_id": isolated}).Content, "as nobody")
	wantContains(t, bed.Must("browser_status", nil).Content, "gate `interception`", "gate `context_proxy`", "never closed")
	chats.Script("claude", sites.Script{Answer: "From the user's browser.", WebSocket: true})
	wantAnswer(t, bed.Call("prompt", args{"provider": "local", "message": "Hello"}), "From the user's browser.")
	bed.Must("session_close", nil)
	bed.Must("session_close", args{"session_id": isolated})
	wantPages(t, running, before)

	bed.Must("navigate", args{"url": account})
	bed.Stop()
	wantPages(t, running, before)
	bed.WantBrowserUntouched()
	if !slices.ContainsFunc(bed.Audit(), func(e audit.Entry) bool { return e.Operation == "AttachBrowser" && e.Decision == audit.Allowed }) {
		t.Error("attaching is not in the log")
	}
	wantLacks(t, fmt.Sprint(bed.Audit()), "asleep")
}

func TestAttachNeedsTheOwnersGrant(t *testing.T) {
	t.Parallel()
	running, account := testbed.StartRunning(t), serveCookies(t)
	running.OpenTab(account + "/in?owner")
	before := running.Pages()
	wantContains(t, startPageTools(t).Fails("denied", "attach", args{"url": running.Endpoint}).Content, "AttachBrowser", "allow_operations")

	flagged := startPageTools(t, "--connect", running.Socket)
	flagged.Fails("denied", "attach", args{"url": account})
	flagged.Must("attach", args{"url": running.Endpoint + "/json/version"})
	flagged.Stop()

	bed := startPageTools(t, "--policy", writeFile(t, filepath.Join(t.TempDir(), "policy.yaml"), "extends: permissive\nallow_operations: [AttachBrowser]"))
	wantContains(t, bed.Must("navigate", args{"url": account + "/in?ours"}).Content, "as ours")
	closed := listen(t).address
	for address, want := range map[string][]string{
		"file:///tmp/socket":                  {"invalid_argument", "ws://"},
		"ws://" + closed + "/devtools/page/1": {"invalid_argument", "one tab"},
		"wss://browsers.example.com/":         {"no_browser", "--loopback-only"},
		account:                               {"no_browser", "not a browser"},
		"ws" + running.Endpoint[4:] + "/devtools/browser/gone": {"no_browser", "404"},
		"ws" + serveGreeting(t)[4:] + "/greetings":             {"no_browser", "did not answer as one"},
	} {
		wantContains(t, bed.Fails(want[0], "attach", args{"url": address}).Content, want[1])
	}
	bed.Fails("invalid_argument", "attach", args{"url": running.Endpoint, "headers": args{"A": "b\r\nC: d"}})
	wantContains(t, bed.Must("navigate", args{"action": "reload"}).Content, "as ours")

	ours := browserPID(bed)
	wantContains(t, bed.Must("attach", args{"url": strings.TrimPrefix(running.Endpoint, "http://")}).Content, "its sign-ins", "Does not cover")
	wantContains(t, bed.Must("navigate", args{"url": account}).Content, "as owner")
	if status := bed.Must("browser_status", nil); status.Data["endpoint"] != running.Endpoint || processExists(ours) {
		t.Errorf("after attaching:\n%s", status.Content)
	}
	bed.Must("session_close", nil)
	wantPages(t, running, before)

	bed.Must("attach", args{"url": running.Socket, "isolated": true})
	bed.Must("navigate", args{"url": account})
	if err := bed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	wantPages(t, running, before)
}
