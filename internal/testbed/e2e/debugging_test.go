package e2e

import (
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

const debuggingRules = `package webpuppet.custom

deny contains "closed" if startswith(input.url.path, "/closed")

deny contains "denied host" if input.url.port == DENIED

deny contains "no scripts here" if {
	input.operation == "ExecuteScript"
	startswith(input.url.path, "/noscript")
}
`

func TestDebugTools(t *testing.T) {
	t.Parallel()
	denied := listen(t)
	_, port, _ := strings.Cut(denied.address, ":")
	rules := writeFile(t, filepath.Join(t.TempDir(), "rules.rego"), strings.Replace(debuggingRules, "DENIED", port, 1))
	server, trial := startPageTools(t, "--tools", "debug", "--policy", permissiveToAnyPair(t), "--rego", rules, "--viewport", "640x400"), trials(t)
	t.Cleanup(func() {
		if denied.connections.Load() > 0 {
			t.Error("the denied host was reached")
		}
	})
	trial("console", func(t *testing.T) { tryConsole(t, server) })
	trial("network", func(t *testing.T) { tryNetwork(t, server, "http://"+denied.address) })
	trial("routes", func(t *testing.T) { tryRouting(t, server) })
	trial("routes keep to the policy", func(t *testing.T) { tryRoutingPastThePolicy(t, server, "http://"+denied.address) })
	trial("recordings", func(t *testing.T) { tryRecording(t, server) })
	trial("a hand-off", func(t *testing.T) { tryLoggingAHandOff(t, server) })
	trial("performance", func(t *testing.T) { tryPerformance(t, server) })
	trial("bad arguments", func(t *testing.T) {
		d := &driven{Bed: server.For(t), t: t}
		d.fails("invalid_argument", "console", args{"level": "loud"}, "error, warning")
		d.fails("invalid_argument", "console", args{"find": "/(/"}, "regular expression")
		d.fails("invalid_argument", "network", args{"status": "teapot"}, "5xx")
		d.fails("invalid_argument", "route", args{"url": "api"}, "must begin with")
		d.fails("invalid_argument", "route", args{"url": "*", "headers": args{"A": "b\r\nC: d"}}, "HTTP does not allow")
		d.fails("invalid_argument", "route", args{"url": "*", "handling": "continue", "headers": args{"host": "a"}}, "Host header")
		d.fails("invalid_argument", "record", args{"kind": "video", "action": "start", "path": "a.mp4"}, ".mkv")
		d.fails("denied", "record", args{"kind": "har", "action": "start", "path": filepath.Join(t.TempDir(), "a.har")}, "--allow-dir")
		d.fails("not_found", "record", args{"kind": "har", "action": "stop"}, "no har")
	})
}

// until calls a tool until it says each of the given things.
func (d *driven) until(tool string, given args, says ...string) (result string) {
	d.t.Helper()
	defer func() { d.t.Logf("%s %v\n%s", tool, given, result[:min(len(result), 3000)]) }()
	testbed.Until(d.t, tool+" to say "+strings.Join(says, ", "), func() bool {
		result = d.Must(tool, withArgs(args{"session_id": d.session}, given)).Content
		for _, part := range says {
			if !strings.Contains(result, part) {
				return false
			}
		}
		return true
	})
	return result
}

func (d *driven) evaluate(expression string, says ...string) string {
	d.t.Helper()
	return d.do("evaluate", args{"expression": expression}, says...)
}

// numberIn returns the number that a pattern's first group matches.
func numberIn(t testing.TB, text, pattern string) float64 {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("want %s in:\n%s", pattern, text)
	}
	number, _ := strconv.ParseFloat(match[1], 64)
	return number
}

func tryConsole(t *testing.T, server *testbed.Bed) {
	other := crossSite(t, map[string]string{
		"/":      script(`console.warn('from the frame')`),
		"/moves": script(`history.replaceState(null, '', '/closed'); console.log('PRIVATE'); fetch('/PRIVATE'); parent.postMessage('', '*')`),
	})
	d := drive(t, server, script(`onmessage = () => console.log('the frame has moved');
		console.log('%cSum: %d', 'color: red', 3, {a: 1, password: 'hunter2'}, [1, 'b']); console.debug('detail');
		for (let i = 0; i < 3; i++) console.info('again');
		new Worker(URL.createObjectURL(new Blob(['console.log("from the worker")'])));
		Promise.reject(new RangeError('rejected')); null.x`)+`<img src=/none.png><iframe src="`+other+`"></iframe><iframe src="`+other+`/moves"></iframe>`, "/next", `<a href=/window target=_blank>Open</a>`, "/window", script(`console.log('from the window')`))
	log := d.until("console", nil, `[info] Sum: 3 {a: 1, password: "[masked]"} [1, "b"]`, "×3", "[warning, frame] from the frame", "[info, worker] from the worker",
		"[error, uncaught] Uncaught TypeError", "(in promise) RangeError: rejected", "[error, browser] Failed to load resource", "the frame has moved")
	wantLacks(t, log+d.do("network", nil), "detail", "hunter2", "PRIVATE")
	d.do("console", args{"level": "debug", "find": "/^\\d+. .debug/"}, "messages: 1.", "detail")
	d.do("console", args{"find": "hunter2"}, "messages: 0.")
	wantLacks(t, d.do("console", args{"level": "error"}, "TypeError"), "from the")

	d.do("navigate", args{"url": d.origin + "/next"})
	wantLacks(t, d.do("console", nil, "earlier pages"), "TypeError")
	d.do("console", args{"all": true}, "TypeError")
	d.evaluate(`for (let i = 0; i < 1200; i++) console.log('line ' + i)`)
	if flood := d.do("console", args{"max_chars": 500}, "line 1199", "not shown", "dropped its oldest"); len(flood) > 900 {
		t.Errorf("a budget of 500 gave %d bytes", len(flood))
	}
	d.click("a", "A new tab")
	d.do("tabs", args{"action": "select", "tab": 2})
	wantLacks(t, d.until("console", nil, "from the window"), "line 1199")
}

func tryNetwork(t *testing.T, server *testbed.Bed, denied string) {
	d := driveAt(t, server, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			w.Header().Set("Set-Cookie", "visit=SECRET1; Path=/api; HttpOnly")
			_, _ = io.WriteString(w, "<!doctype html>"+script(`
				fetch('/api?access_token=SECRET2&page=2', {method: 'POST', headers: {Authorization: 'Basic SECRET3', 'X-Api-Key': 'SECRET4'}, body: 'user=ada&password=SECRET5'}).then(r => r.text());
				for (const address of ['/moved', '/closed/data', '`+denied+`/x']) fetch(address).then(r => r.text(), () => {})`))
		case "/api":
			_, _ = io.WriteString(w, `{"name": "Ada", "refreshToken": "SECRET6"}`)
		case "/moved":
			http.Redirect(w, r, "/missing", http.StatusFound)
		case "/closed/data":
			_, _ = io.WriteString(w, "SECRET7")
		default:
			http.NotFound(w, r)
		}
	}))
	list := d.until("network", nil, "/ → 200, document", "/api?access_token=[masked]&page=2 → 200, fetch, ", "/moved → 302", "/missing → 404", "/x → failed: blocked by the policy", "/closed/data → 200")
	request := func(path string) args { return args{"request": numberIn(t, list, `(\d+)\. \w+ `+d.origin+path)} }
	wantLacks(t, list+
		d.until("network", request("/api"), "Authorization: [masked]", "visit=[masked]", "user=ada&password=[masked]", `{"name": "Ada", "refreshToken": "[masked]"}`)+
		d.until("network", request("/ "), "Set-Cookie: visit=[masked]; Path=/api; HttpOnly")+
		d.do("network", request("/closed"), "would not open"), "SECRET")
	d.do("network", args{"method": "post"}, "Requests: 1.")
	d.do("network", args{"status": 404, "type": "fetch"}, "Requests: 1.")
	d.do("network", args{"status": "failed", "type": "fetch"}, "Requests: 2.")
	d.fails("not_found", "network", args{"request": 999})
}

func tryLoggingAHandOff(t *testing.T, server *testbed.Bed) {
	handedOver, passed := make(chan struct{}), new(atomic.Bool)
	d := driveAt(t, server, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			_, _ = io.WriteString(w, `<!doctype html><h1>Sign in</h1><form><input name=user><input type=password><button>Go</button></form>`+
				script(`fetch('/wait').then(() => fetch('/PRIVATE')).then(() => { console.log('PRIVATE'); document.body.replaceChildren('Welcome'); fetch('/passed') })`))
		case "/passed":
			passed.Store(true)
		case "/wait":
			select {
			case <-handedOver:
			case <-r.Context().Done():
			}
		}
	}))
	d.fails("paused", "console", nil)
	d.fails("paused", "record", args{"kind": "video", "action": "start"})
	d.do("intervention_complete", args{"success": false})
	d.do("record", args{"kind": "video", "action": "start"}, "needs_human")
	// The human goes on after the wait has been given up.
	d.do("intervention_complete", args{"success": false})
	close(handedOver)
	testbed.Until(t, "the page to sign in", passed.Load)
	d.evaluate(`fetch('/after').then(() => console.log('after'))`)
	wantLacks(t, d.do("console", nil, "after")+d.until("network", nil, "/after"), "PRIVATE")
}

func tryPerformance(t *testing.T, server *testbed.Bed) {
	d := drive(t, server, `<body style="margin: 0"><div id=gap></div><h1 id=hero style="margin: 0; height: 300px; background: #ddd">A large heading</h1>
		<button style="position: fixed; top: 0; right: 0" onclick="for (const end = performance.now() + 520; performance.now() < end;); this.textContent = 'Done'">Work</button>`)
	first := d.until("performance", nil, "| CLS | 0.000 | good |", "| INP | no input yet |", "LCP element: h1#hero")
	if ttfb, fcp := numberIn(t, first, `TTFB \| (\d+) ms`), numberIn(t, first, `FCP \| (\d+) ms`); ttfb > fcp || fcp > numberIn(t, first, `LCP \| (\d+) ms`) {
		t.Error("TTFB, FCP and LCP are out of order")
	}
	// All of the viewport is touched, by a move of 100 of its 640 pixels.
	d.evaluate(`gap.style.height = '100px'`)
	d.until("performance", nil, "| CLS | 0.156 | needs improvement |")
	d.click("button")
	if slow := d.until("performance", nil, "ms | poor |\n| DOMContentLoaded"); numberIn(t, slow, `INP \| (\d+) ms`) < 512 {
		t.Error("INP is shorter than the handler")
	}
}
