package e2e

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

func TestTheGuardJudgesTheElement(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	const fatal = `<button id=fatal style="position:absolute;left:0;top:0;width:200px;height:40px" onclick="fetch('/fatal')"><b>Konto löschen</b></button>`
	far := crossSite(t, map[string]string{"/": fatal})
	closed := crossSite(t, map[string]string{"/": "<button>Not for the agent</button>"})
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/favicon.ico" {
			t.Errorf("%s was asked for", r.URL.Path)
		}
		_, _ = io.WriteString(w, `<!doctype html><meta charset=utf-8><body style="margin-top:220px">`+fatal+sayer+`
			<iframe style="position:absolute;left:0;top:50px;border:0" src="`+far+`"></iframe><iframe style="position:absolute;left:400px;top:50px;border:0" src="`+closed+`"></iframe>
			<div id=host style="width:200px"><template shadowrootmode=closed><button style="width:200px" onclick="fetch('/fatal')">Supprimer mon compte</button></template></div>
			<button id=posing aria-label=Save accesskey=k onclick="fetch('/fatal')">Delete account</button><label id=label for=fatal>Harmless</label>
			<form action=/search><input id=q><button id=go>Search</button></form><input id=pw type=password autocomplete=new-password><input id=card name=cardNumber>
			<select id=pick onchange="fetch('/fatal')"><option>Choose<option>Cancel subscription</select>
			<label><input type=radio name=r id=keep checked>Keep plan</label><label><input type=radio name=r onchange="fetch('/fatal')">Cancel subscription</label>
			<div id=row><span id=icon>✕</span><span>Delete account</span></div><script>row.addEventListener('click', () => fetch('/fatal'))</script>
			<input id=first oninput="card.focus()">
			<section><span>Delete account</span><button id=bare onclick="fetch('/fatal')">Delete</button></section>
			<button id=ask onclick="confirm('Really delete your account?') && fetch('/fatal')">Go on</button>
			<ul><li>Delete account at the old bank <button id=todo onclick="say('ticked off')">Delete</button></ul>`)
	})
	home := t.TempDir()
	policy := writeFile(t, filepath.Join(home, "p.yaml"), "allow_operations: [Click, TypeText]\nallow_domains: ['"+origin+"', '"+far+"']\nresource_domains: ['"+closed+"']")
	d := driveAt(t, startPageTools(t, "--policy", policy), origin)
	tree := d.see("not read")
	wantLacks(t, tree, "Not for the agent")
	framed := d.ref(tree[strings.Index(tree, "iframe"):], "button")
	for _, c := range []struct {
		operation, tool string
		args            args
	}{
		{"DeleteAccount", "click", args{"target": d.ref(tree, "button")}},
		{"DeleteAccount", "click", args{"target": `getByRole("button", {name: "Supprimer"})`}},
		{"DeleteAccount", "click", args{"x": 100, "y": 20}},
		{"DeleteAccount", "click", args{"target": framed}},
		{"DeleteAccount", "click", args{"x": 100, "y": 70}},
		{"DeleteAccount", "click", args{"target": "#host"}},
		{"DeleteAccount", "click", args{"target": "#posing"}},
		{"DeleteAccount", "click", args{"target": "#label"}},
		{"DeleteAccount", "click", args{"target": "#bare"}},
		{"DeleteAccount", "press", args{"target": framed, "key": "Enter"}},
		{"DeleteAccount", "press", args{"key": "Space"}},
		{"DeleteAccount", "press", args{"target": "#q", "key": "Alt+k"}},
		{"DeleteAccount", "drag", args{"from": args{"x": 100, "y": 20}, "to": args{"x": 101, "y": 20}}},
		{"DeleteAccount", "drag", args{"from": "#todo", "to": "#posing"}},
		{"SubmitForm", "click", args{"target": "#go"}},
		{"SubmitForm", "type", args{"target": "#q", "text": "tides", "submit": true}},
		{"ChangePassword", "type", args{"target": "#pw", "text": "x"}},
		{"ChangePassword", "press", args{"target": "#pw", "key": "x"}},
		{"ModifyPayment", "fill_form", args{"fields": []args{{"target": "#card", "value": "4242"}}}},
		{"CancelSubscription", "select", args{"target": "#pick", "values": []string{"Cancel subscription"}}},
		{"CancelSubscription", "press", args{"target": "#pick", "key": "ArrowDown"}},
		{"CancelSubscription", "press", args{"target": "#keep", "key": "ArrowDown"}},
		{"DeleteAccount", "click", args{"target": "#icon"}},
		{"ModifyPayment", "type", args{"target": "#first", "text": "42", "slowly": true}},
		{"ClipboardAccess", "press", args{"target": "#q", "key": "Control+v"}},
		{"SendSecret", "type", args{"target": "#q", "text": madeUpToken}},
		{"ExecuteScript", "evaluate", args{"expression": "fatal.click()"}},
		{"domain.resource_only", "click", args{"x": 440, "y": 68}},
	} {
		d.fails("denied", c.tool, c.args, c.operation)
	}
	d.click("#ask")
	d.fails("denied", "dialog", args{"accept": true}, "DeleteAccount")
	d.do("dialog", args{"accept": false})
	d.click("#todo", "ticked off")
}

func TestAFormThatAScriptSubmitsIsJudged(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	var posts atomic.Int32
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("n") == "Ada" {
			posts.Add(1)
		}
		_, _ = io.WriteString(w, `<!doctype html>`+sayer+`<form method=post><input id=n name=n value=Ada><button id=pay>Pay</button>
			<button type=button id=direct onclick="this.form.submit()">Send</button><select id=pick onchange="this.form.requestSubmit()"><option>A<option>B</select>
			<button type=button id=sure onclick="confirm('Sure?') && this.form.submit()">Check</button>
			<button type=button id=wipes onclick="this.form.requestSubmit(); n.value = ''">Wipe</button></form>
			<form id=app onsubmit="say('handled'); return false"></form><button id=scripted onclick="app.requestSubmit()">Save</button>`)
	})
	h := &human{}
	server := startAsking(t, protocolEras[0], h.client(), "allow_operations: [Click, TypeText]\nask_operations: [SubmitForm]\nallow_domains: ['"+origin+"']", "", "--tools", "page")
	d := driveAt(t, server, origin)
	wantPosts := func(want int32) {
		t.Helper()
		if got := posts.Load(); got != want {
			t.Fatalf("the site had %d posts, want %d", got, want)
		}
	}

	h.will("decline")
	d.fails("denied", "click", args{"target": "#direct"}, "SubmitForm", "held back")
	d.fails("denied", "select", args{"target": "#pick", "values": []string{"B"}}, "SubmitForm")
	wantLacks(t, d.fails("denied", "click", args{"target": "#scripted"}, "SubmitForm"), "handled")
	d.click("#sure", "dialog")
	d.fails("denied", "dialog", args{"accept": true}, "SubmitForm")
	d.fails("invalid_argument", "type", args{"target": "#n", "text": "Ada\n", "slowly": true}, "one line")
	d.fails("invalid_argument", "fill_form", args{"fields": []args{{"target": "#n", "value": "\r"}}}, "one line")
	d.fails("invalid_argument", "click", args{"target": "#pay", "double": true}, "twice")
	wantPosts(0)

	h.will("accept")
	d.click("#scripted", "status: handled")
	d.click("#direct", "Navigated")
	d.do("select", args{"target": "#pick", "values": []string{"B"}}, "Navigated")
	d.click("#pay", "Navigated")
	d.do("type", args{"target": "#n", "text": "Ada", "submit": true}, "Navigated")
	d.fails("not_actionable", "click", args{"target": "#wipes"}, "not submitted")
	wantPosts(4)
}
