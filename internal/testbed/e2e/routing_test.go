package e2e

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// serveEcho answers every request with what it was.
func serveEcho(t testing.TB, name string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Access-Control-Allow-Origin", "*")
		_, _ = fmt.Fprintf(w, "%s %s %s (%s) (%s) %s", name, r.Method, r.URL.Path, r.Header.Get("X-Added"), r.Header.Get("Authorization"), body)
	})
}

// fetch has the page make a request, given as the arguments of its own fetch.
func (d *driven) fetch(arguments string, says string) {
	d.t.Helper()
	d.evaluate(`fetch(`+arguments+`).then(async r => r.status + ' ' + await r.text(), () => 'no reply')`, says)
}

func tryRouting(t *testing.T, server *testbed.Bed) {
	origin, second := serveEcho(t, "real"), serveEcho(t, "second")
	frame := crossSite(t, map[string]string{"/": script(`fetch('/items').then(r => r.json()).then(j => console.log('frame got', j.count));
		new Worker('/worker.js')`), "/worker.js": ""})
	d := &driven{Bed: server.For(t), t: t}
	d.session = d.OpenSession(nil)
	d.do("route", args{"url": origin + "/app", "body": `<!doctype html><title>Mocked</title><iframe src="` + frame + `"></iframe>`})
	d.do("route", args{"url": "/items", "method": "get", "status": 201, "body": args{"count": 7}}, "Route 2")
	d.do("route", args{"url": "*/worker.js", "body": `fetch('/items').then(r => r.json()).then(j => console.log('worker got', j.count))`, "headers": args{"content-type": "text/javascript"}})
	d.do("navigate", args{"url": origin + "/app"}, "Title: Mocked")
	d.until("console", nil, "frame got 7", "worker got 7")
	d.fetch(`'/items?page=2'`, `201 {\"count\":7}`)
	d.fetch(`'`+second+`/items', {headers: {'X-Needs': 'a preflight'}}`, "201 ")
	d.fetch(`'/items', {method: 'POST'}`, "200 real POST /items")
	d.until("network", args{"find": "page=2"}, "→ 201", "route 2")

	d.do("route", args{"url": "*/items", "handling": "abort", "times": 1})
	d.fetch(`'/items'`, "no reply")
	d.fetch(`'/items'`, "201 ")
	d.do("route", args{"url": "/save", "handling": "continue", "headers": args{"X-Added": "yes"}, "body": "changed"})
	d.fetch(`'/save', {method: 'PUT', body: 'first', headers: {Authorization: 'mine'}}`, "real PUT /save (yes) (mine) changed")
	d.do("route", args{"url": "/away", "to": second + "/there"})
	d.fetch(`'/away', {method: 'POST', body: 'a=1', headers: {Authorization: 'mine'}}`, "second POST /there () () a=1")
	d.fetch(`'/away', {method: 'POST', body: 'password=1'}`, "no reply")
	d.until("route", nil, "tried: 6.", "2. GET /items → fulfill with 201. Taken: 5.", "Refused: 1", "SendSecret")

	d.do("route", args{"action": "remove", "route": 2}, "removed: 1")
	d.fails("not_found", "route", args{"action": "remove", "route": 2})
	d.fetch(`'/items'`, "200 real GET /items")
	d.do("route", args{"action": "remove"}, "removed: 5")
	d.fetch(`'/away'`, "200 real GET /away")
	d.do("session_close", nil)
}

func tryRoutingPastThePolicy(t *testing.T, server *testbed.Bed, denied string) {
	origin := serveEcho(t, "real")
	redirector := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, origin+"/closed", http.StatusFound) })
	d := driveAt(t, server, origin)
	for _, route := range []args{
		{"url": denied + "/*", "body": "mocked"},
		{"url": "/a", "to": denied},
		{"url": "/a", "to": origin + "/closed"},
		{"url": "/a", "to": origin + "/noscript"},
		{"url": "/a", "status": 302, "headers": args{"Location": denied}},
		{"url": "/a", "headers": args{"Clear-Site-Data": `"cookies"`}},
		{"url": "/a", "handling": "continue", "headers": args{"X-Added": madeUpToken}},
	} {
		d.fails("denied", "route", route)
	}
	d.do("route", args{"url": "*", "body": "<!doctype html><title>Mocked</title><a href=/closed>Closed</a>"})
	d.do("route", args{"url": "/hop", "status": 302, "headers": args{"Location": redirector + "/on"}})
	d.do("route", args{"url": "/on", "handling": "continue"})
	d.do("route", args{"url": "/rewritten", "to": redirector})
	d.do("navigate", args{"url": origin}, "Title: Mocked")
	d.fetch(`'`+denied+`'`, "no reply")
	d.fails("denied", "click", args{"target": `getByText("Closed")`}, "closed")
	d.fails("denied", "navigate", args{"url": origin + "/hop"}, "closed")
	d.fails("denied", "navigate", args{"url": origin + "/rewritten"}, "closed")
	d.fails("denied", "navigate", args{"url": origin + "/noscript"}, "no scripts here")

	d.do("route", args{"action": "remove"})
	d.do("navigate", args{"url": origin + "/noscript"})
	d.fails("denied", "route", args{"url": "*.js", "body": "alert(1)"}, "ExecuteScript")
	d.fails("denied", "route", args{"url": "*.js", "to": origin + "/other.js"}, "ExecuteScript")
	d.do("route", args{"url": "*", "handling": "abort"})
	d.fails("network_error", "navigate", args{"url": origin}, "aborted the page's request")
}
