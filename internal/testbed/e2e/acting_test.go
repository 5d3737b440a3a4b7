package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

func TestActing(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	outbox := t.TempDir()
	server, try := startPageTools(t, "--allow-dir", outbox), trials(t)

	try("misleading: a click says what it changed", func(t *testing.T) {
		d := drive(t, server, sayer+`<p id=old>Old</p><button aria-pressed=false id=b onclick="b.ariaPressed = true; old.remove(); fetch('/data').then((r) => r.text()).then((text) => say(text.slice(-4)))">Go</button>
			<button id=idle>Idle</button><p id=p ondblclick="say('double')" oncontextmenu="say('right'); return false" onclick="say(event.shiftKey, event.isTrusted)">Words</p>
			<style>li button { display: none } li:hover button { display: inline }</style><ul><li>One <button onclick="say('one')">Drop</button><li>Two <button onclick="say('two')">Drop</button></ul>`, "/data", "Data")
		wantLacks(t, d.click("#b", `Clicked button "Go"`, `~ button "Go" [pressed]`, "+ status: Data", "gone: text: Old"), "Idle")
		d.click("#idle", "Nothing on the page has changed")
		d.do("click", args{"target": "#p", "double": true}, "double")
		d.do("click", args{"target": "#p", "button": "right"}, "right")
		d.do("click", args{"target": "#p", "modifiers": []string{"Shift"}}, "true true")
		d.click("li:last-child button", `Clicked button "Drop"`, "status: two")
		d.do("hover", args{"target": "li:first-child"}, `+ button "Drop"`)
	})

	try("misleading: an obstacle is named, and one that goes is waited for", func(t *testing.T) {
		d := drive(t, server, sayer+`<div style="position:relative"><button id=under onclick="say('under')">Under</button>
			<div id=veil style="position:absolute;inset:0;background:#ccc" onclick="say('veil')">Please wait</div></div><button id=off disabled>Off</button>
			<p inert><input id=asleep></p>
			<button id=arm onclick="setTimeout(() => { late.disabled = false }, 400)">Arm</button><button id=late disabled onclick="say('late')">Late</button>
			<button id=sly onmousemove="sly.textContent = 'Delete account'" onclick="say('sly')">Fine</button>`)
		d.fails("not_actionable", "click", args{"target": "#under"}, "covered", "Please wait", "#veil")
		d.fails("not_actionable", "click", args{"target": "#off"}, "disabled")
		d.fails("not_actionable", "type", args{"target": "#asleep", "text": "a"}, "is inert")
		d.fails("denied", "click", args{"target": "#sly"}, "DeleteAccount")
		wantLacks(t, d.see(), "status")
		d.click("#arm")
		d.click("#late", "status: late")
	})

	try("misleading: fields say what they hold", func(t *testing.T) {
		d := drive(t, server, sayer+`<input id=fixed readonly value=Kept><input id=day type=date onchange="say(day.value)"><input id=short maxlength=5><input id=n type=number value=3>
			<input id=upper oninput="upper.value = upper.value.toUpperCase()"><input id=deaf oninput="deaf.value = ''"><input id=mail type=email><input id=keys onkeyup="say('up', event.key)">
			<textarea id=chat onkeydown="event.key === 'Enter' && say('sent')"></textarea><div id=rich contenteditable onkeydown="event.key === 'Enter' && say('sent')">Draft</div>`)
		put := func(id, text string) args { return args{"target": "#" + id, "text": text} }
		d.fails("not_actionable", "type", put("fixed", "New"), "read-only")
		d.fails("invalid_argument", "type", put("day", "31/12/2026"), "2026-12-31")
		d.fails("invalid_argument", "type", put("n", "three"), "number")
		d.see(": Kept", ": 3")
		d.do("type", put("day", "2026-03-04"), "status: 2026-03-04")
		d.do("type", put("short", "abcdefgh"), "maxlength of 5", `It holds: "abcde"`)
		d.do("type", put("upper", "quiet"), `It holds: "QUIET"`)
		d.fails("not_actionable", "type", put("deaf", "Hello"), "did not take")
		d.do("type", put("mail", "nobody"), "It is invalid")
		d.do("type", withArgs(put("keys", "Hi!"), args{"slowly": true}), "up !")
		d.do("type", withArgs(put("keys", " there"), args{"append": true}), ": Hi! there")
		wantLacks(t, d.do("type", put("keys", ""))+d.do("type", put("chat", "One\nTwo\n"), `One\nTwo`)+d.do("type", put("rich", "One\nTwo"), "One Two"), "sent", "It holds")
		d.do("type", put("chat", strings.Repeat("Line\n", 4000)))
		d.do("evaluate", args{"expression": "[chat.value.length, keys.value]"}, `[20000,""]`)
		d.do("type", withArgs(put("chat", "Go"), args{"submit": true}), "status: sent")
	})

	try("fields that pass their text on", func(t *testing.T) {
		d := drive(t, server, sayer+`<ul id=tags></ul><input id=tag oninput="if (tag.value.endsWith(',')) { tags.innerHTML += '<li>' + tag.value.slice(0, -1); tag.value = '' }">
			<input id=late onchange="say('changed to', late.value)"><p oninput="event.target.nextSibling?.focus()"><input id=code maxlength=1><input maxlength=1><input aria-label=Last maxlength=1></p>
			<input id=leaves oninput="away.focus()"><button id=away onclick="say('pressed')">Away</button>`)
		d.do("type", args{"target": "#tag", "text": "red,"}, "shows it elsewhere", "red")
		d.do("fill_form", args{"fields": []args{{"target": "#late", "value": "new"}}}, "status: changed to new")
		d.do("press", args{"key": "x"}, "newx")
		d.do("type", args{"target": "#code", "text": "739", "slowly": true}, "followed", ": 9")
		d.fails("not_actionable", "type", args{"target": "#leaves", "text": "a b", "slowly": true}, "after 1 characters")
	})

	try("restless pages", func(t *testing.T) {
		d := drive(t, server, sayer+`<p id=box></p><p style="height:1500px"></p><button id=low onclick="say('low')">Low</button><p style="height:1500px"></p>
			<footer style="position:fixed;inset:40% 0 0;background:#eee">Footer</footer>
			<script>let redraws = 3; box.innerHTML = '<button id=b>Go</button>'; box.onclick = () => say('clicked', redraws)
			box.onmousemove = () => { if (redraws) box.innerHTML = '<button id=b>Go ' + redraws-- + '</button>' }</script>`)
		d.click("#b", "status: clicked 0")
		d.click("#low", "status: low")
	})

	try("an alert between calls is reported", func(t *testing.T) {
		alerting := make(chan struct{})
		d := driveAt(t, server, serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/events" {
				w.Header().Set("Content-Type", "text/event-stream")
				_ = http.NewResponseController(w).Flush()
				<-alerting
				_, _ = io.WriteString(w, "data: now\n\n")
				return
			}
			_, _ = io.WriteString(w, `<!doctype html><button onclick="new EventSource('/events').onmessage = (e) => { e.target.close(); alert('Save failed') }">Save</button>`)
		}))
		d.click("button")
		close(alerting)
		testbed.Until(t, "the alert", func() bool { return strings.Contains(d.call("snapshot", nil).Content, "Save failed") })
	})

	try("statements that await give their last value", func(t *testing.T) {
		d := drive(t, server, "Page")
		for source, want := range map[string]string{
			`const r = await fetch("/"); r.status`:                          "200",
			"let n = 0\nfor (const i of [1, 2, 3])\n  n += await i\nn * 2;": "12",
			`let v; try { v = await 7 } catch {} v`:                         "7",
			"const a = await 1; return a // done; ok":                       "1",
			"const a = await 2 // so; nothing":                              "null",
		} {
			d.do("evaluate", args{"expression": source}, `{"result":`+want+`}`)
		}
	})

	try("a drop says where the card now is", func(t *testing.T) {
		d := drive(t, server, `<div>To do<p id=card draggable=true>Card</p></div><div id=done style="height:90px" ondragover="return false" ondrop="done.append(card)">Done</div>`)
		wantLacks(t, d.do("drag", args{"from": "#card", "to": "#done"}, "It now follows text: Done"), "gone: text: Done")
	})

	try("forms, selects and keys", func(t *testing.T) {
		d := drive(t, server, `<form action=/done><label>Name <input name=name></label><style>.s{position:absolute;width:1px;height:1px;clip:rect(0,0,0,0)}</style>
			<input class=s type=checkbox id=c name=news><label for=c>News</label><label><input type=radio name=r value=b> Blue</label><input type=range name=level aria-label=Level>
			<select name=size aria-label=Size><option>S<option value=l>Large</select><select name=top multiple><option>A<option>B<option>C</select><button>Send</button></form>
			<div role=combobox tabindex=0 aria-label=Fruit id=fruit onclick="menu.hidden = false">None</div>
			<ul role=listbox id=menu hidden onclick="fruit.textContent = event.target.textContent; menu.hidden = true"><li role=option>Pear<li role=option>Pear tart</ul>`, "/done", "<title>Thanks</title>")
		d.do("select", args{"target": "#fruit", "values": []string{"Pear"}}, `"Fruit" [ref=`, ": Pear")
		d.fails("not_found", "select", args{"target": "[name=size]", "values": []string{"XL"}}, "Options: S, Large")
		d.do("select", args{"target": "[name=top]", "values": []string{"A", "c"}}, ": A, C")
		d.fails("not_found", "fill_form", args{"fields": []args{{"target": "[name=name]", "value": "Bo"}, {"target": "#none", "value": 1}}}, `Filled textbox "Name"`, "field 2")
		d.do("fill_form", args{"fields": []args{
			{"target": `getByLabel("Name")`, "value": "Ada"}, {"target": `getByLabel("News")`, "value": true}, {"target": `getByText("News")`, "value": "true"},
			{"target": `getByRole("radio")`, "value": true}, {"target": `getByLabel("Level")`, "value": 70}, {"target": `getByLabel("Size")`, "value": "l"},
		}}, `~ checkbox "News" [checked]`)
		d.do("press", args{"key": "Control+a", "target": "[name=name]"})
		d.do("press", args{"key": "Shift+z"}, ": Z")
		d.do("press", args{"key": "Tab"}, `The focus is now on checkbox "News"`)
		d.fails("invalid_argument", "press", args{"key": "Hello"})
		d.do("press", args{"key": "Enter", "target": "[name=name]"}, "Navigated to", "/done?name=Z&news=on&r=b&level=70&size=l&top=A&top=C (HTTP 200", "Thanks")
		d.do("navigate", args{"action": "back"}, d.origin+"/ (HTTP")
	})

	try("misleading: a status, a download and a new tab are reported", func(t *testing.T) {
		d := driveAt(t, server, serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/broken":
				http.Error(w, "Oops", http.StatusInternalServerError)
			case "/report.csv":
				w.Header().Set("Content-Disposition", "attachment")
				_, _ = io.WriteString(w, "a,b")
			default:
				_, _ = io.WriteString(w, `<!doctype html><title>At `+r.URL.Path+`</title><a id=broken href=/broken>Broken</a> <a id=file href=/report.csv>File</a> <a id=tab target=_blank href=/second>Tab</a>
					<a id=out target=_blank href=http://10.0.0.1/>Out</a> <a id=away href=http://10.0.0.1/away>Away</a> <button onclick="window.close()">Close</button>`)
			}
		}))
		saved := regexp.MustCompile(`\S+report\S*\.csv`).FindString(d.click("#file", "Downloaded 3 bytes"))
		if data, _ := os.ReadFile(saved); string(data) != "a,b" {
			t.Errorf("%s holds %q", saved, data)
		}
		d.fails("denied", "click", args{"target": "#away"}, "Clicked link", "10.0.0.1/away")
		d.fails("denied", "click", args{"target": "#out"}, "10.0.0.1")
		d.click("#tab", "A new tab, number 2, opened at "+d.origin+"/second")
		d.do("tabs", nil, "Tabs: 2", `- 1 (current): `+d.origin+`/ "At /"`, `"At /second"`)
		d.do("tabs", args{"action": "select", "tab": 2}, "2 (current)")
		d.see("/second")
		d.click("button", "closed its own tab")
		d.do("tabs", args{"action": "new", "url": d.origin + "/third"}, "Tabs: 2", `3 (current)`)
		d.do("tabs", args{"action": "close"}, "Tabs: 1", "1 (current)")
		d.click("#broken", "HTTP 500")
	})

	try("misleading: a dialog's text is given, with a way on", func(t *testing.T) {
		d := drive(t, server, sayer+`<button id=a onclick="alert('Saved!'); say('after')">A</button><button id=c onclick="say(confirm('Sure?'))">C</button>
			<button id=p onclick="say(prompt('Name?', 'Bo'))">P</button>`, "/loud", script(`alert('Welcome')`))
		d.click("#a", "dialog (alert) is open", "Saved!")
		d.see("status: after")
		d.click("#c", "Sure?")
		d.fails("not_actionable", "snapshot", nil, "Sure?", "webpuppet_dialog")
		d.do("dialog", args{"accept": false}, "+ status: false")
		d.click("#p")
		d.do("dialog", args{"accept": true, "text": "Ada"}, "+ status: Ada")
		d.fails("not_found", "dialog", args{"accept": true})
		d.click("#c")
		d.do("navigate", args{"url": d.origin + "/loud"}, "dismissed", "Welcome")
	})

	try("drag, scroll and resize", func(t *testing.T) {
		d := drive(t, server, sayer+`<p id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</p>
			<div id=pane style="height:80px;overflow:auto"><div style="height:500px">Pane</div></div>
			<div id=knob style="width:50px;height:50px" onpointerdown="window.onpointerup = (e) => say('up', e.x, e.y)">Knob</div><div style="height:3000px"></div>
			<p id=bin ondragover="return false" ondrop="say('got', event.dataTransfer.getData('text'))">Bin</p><style>@media (width < 500px) { #bin { display: none } }</style>`)
		d.do("drag", args{"from": "#card", "to": "#bin"}, "got card")
		d.do("drag", args{"from": "#knob", "to": args{"x": 300, "y": 200}}, "up 300 200")
		d.do("scroll", args{"target": "#card"}, "in view")
		d.do("scroll", args{"target": "#pane", "direction": "down", "amount": 100}, "Scrolled to 100 of 420")
		d.do("scroll", args{"amount": 9999}, "Scrolled to")
		d.do("scroll", nil, "nothing scrolled")
		d.do("resize", args{"width": 400, "height": 700}, "gone: text: Bin")
	})

	try("uploads", func(t *testing.T) {
		file := writeFile(t, filepath.Join(outbox, "résumé.txt"), "Hello")
		picker := sayer + `<input id=f type=file hidden onchange="f.files[0].text().then(say)"><button onclick="f.value = ''; said.textContent = ''; f.click()">Pick</button>`
		d := drive(t, server, picker)
		d.fails("denied", "upload", args{"target": "#f", "files": []string{"/etc/hostname"}}, "--allow-dir")
		d.do("upload", args{"target": "#f", "files": []string{"résumé.txt"}})
		d.do("wait_for", args{"text": "Hello"})
		d.click("button", "file chooser")
		for _, on := range []*driven{d, drive(t, server, `<iframe src="`+crossSite(t, map[string]string{"/": picker})+`"></iframe>`)} {
			on.do("upload", args{"target": "button", "files": []string{file}})
			on.do("wait_for", args{"text": "Hello"})
		}
	})

	try("waits and scripts", func(t *testing.T) {
		d := drive(t, server, sayer+`<meta http-equiv=Content-Security-Policy content="script-src 'unsafe-inline'"><p id=busy>Loading</p>
			<button onclick="setTimeout(() => { busy.remove(); say('Ready'); history.pushState(0, '', '/ready') }, 600)">Go</button>`)
		d.fails("timeout", "wait_for", args{"text": "Ready", "timeout_seconds": 0.1}, `"Ready" is not shown`)
		d.click("button")
		d.do("wait_for", args{"text": "Ready", "text_gone": "Loading", "url": "/ready", "target": "#busy", "state": "hidden"}, "status: Ready")
		for expression, result := range map[string]string{
			"typeof say": `"function"`, "const a = 2; a * 3": "6", "await Promise.resolve({a: '<'})": `{"a":"<"}`, "const x = await 1; return x": "1",
			"() => undefined": "null", "const o = {n: 1n}; o.o = o; o": `{"n":"1","o":"[circular]"}`, "'" + plantedText + "'": `"[removed by screening]"`,
		} {
			d.do("evaluate", args{"expression": expression}, `{"result":`+result+`}`)
		}
		d.fails("script_error", "evaluate", args{"expression": "nope()"}, "nope is not defined")
		d.fails("too_large", "evaluate", args{"expression": "'x'.repeat(1e6)"})
	})

	try("a challenge that an action raises is the human's", func(t *testing.T) {
		d := drive(t, server, `<a href=/login>Members</a>`, "/login", `<h1>Sign in</h1><input type=password>`)
		wantStatus(t, d.call("click", args{"target": "a"}), work.NeedsHuman)
		for tool, given := range map[string]args{"type": {"target": "input", "text": "x"}, "press": {"key": "a"}, "snapshot": nil, "evaluate": {"expression": "1"}, "tabs": nil} {
			d.fails("paused", tool, given)
		}
	})

	try("an isolated session's tabs share its cookies and no others", func(t *testing.T) {
		origin := servePages(t, map[string]string{"/": ""})
		driveAt(t, server, origin).do("evaluate", args{"expression": "document.cookie = 'whose=profile'"})
		d := &driven{Bed: server.For(t), t: t}
		d.session = d.OpenSession(args{"isolated": true})
		d.do("navigate", args{"url": origin})
		d.do("evaluate", args{"expression": "document.cookie = 'mine=1'"})
		d.do("tabs", args{"action": "new", "url": origin})
		d.do("tabs", args{"action": "close", "tab": 1})
		d.do("evaluate", args{"expression": "document.cookie"}, `"mine=1"`)
	})
}
