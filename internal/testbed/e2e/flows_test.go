package e2e

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

func TestTheExampleFlowsDriveTodoMVC(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	home := t.TempDir()
	report, broken := filepath.Join(home, "out", "report.xml"), writeFile(t, filepath.Join(t.TempDir(), "broken.yaml"), "name: A <b> & \"c\"\n---\n- assertVisible: {text: todo, timeout: 100}")
	out := testbed.Run(t, testbed.Command(t, home, "flow", "run", broken, filepath.Join(testbed.Root(), "docs", "examples", "flows"),
		"--isolated", "--policy", "permissive", "--target", serveApps(t)+"/todo/", "--env", "FIRST=Buy (rye) $1", "--junit", report), "")
	wantContains(t, out.Stdout, "FAIL A <b>", "assertion_failed: step 1 (broken.yaml:3", "PASS Add three", "todos-active.png", "PASS Edit a to-do")
	wantContains(t, out.Stderr, "1.2 inputText\n", `4 assertVisible "3 items left"`, "1 of 3 flows failed")
	var junit struct {
		Cases []struct {
			Name    string `xml:"name,attr"`
			Failure struct {
				Type string `xml:"type,attr"`
			} `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	err := xml.Unmarshal([]byte(readFile(t, report)), &junit)
	if got := fmt.Sprint(junit.Cases); err != nil || out.ExitCode != 1 || !strings.HasPrefix(got, `[{A <b> & "c" {assertion_failed}} {Add three to-dos and complete one {}} {Edit`) {
		t.Errorf("exit code %d, %v, %s", out.ExitCode, err, got)
	}
}

const flowPage = `<title>Shop</title>` + sayer + `<h1>Save</h1><button onclick="say('saved', note.value)">Save</button>
<label for=note>Note</label><input id=note value=old><input type=password aria-label=Key id=key>
<select aria-label=Size onchange="say(this.value)"><option>Small<option>Large</select>
<ul><li>Rye <button onclick="say('rye')">Add</button><li>Oats <button onclick="say('oats')">Add</button></ul>
<button data-testid=late onclick="box.animate({opacity: [0, 1]}, 500).onfinish = () => box.textContent = 'Arrived'">Go</button><p id=box>Coming</p>
<iframe srcdoc="<button onclick=&quot;parent.said.textContent = 'framed'&quot;>In frame</button>" height=60></iframe>
<p hidden>Unseen</p><button onclick="say('deleted')">Delete account</button><div style="height:3000px"></div><p>The end`

func TestFlows(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	chats, folder, try := sites.Start(t), t.TempDir(), trials(t)
	server := testbed.Start(t, siteFlags(chats, "--tools", "flow,page", "--policy", permissiveToAnyPair(t), "--allow-dir", folder)...)

	try("commands have Maestro's meaning", func(t *testing.T) {
		d := drive(t, server, flowPage, "/b", "<p>Page B")
		chats.Script("claude", sites.Script{Answer: `A "loaf".`})
		reply := d.call("run_flow", args{"env": args{"WORD": `'); "x`, "N": 2}, "flow": "url: " + d.origin + `
env: {WORD: unused}
---
- launchApp
- tapOn: {label: note}
- eraseText: 1
- inputText: ${WORD}
- tapOn: save
- assertJs: said.textContent === 'saved ol${WORD}' && ${N} === 2
- assertVisible: Add
- assertNotVisible: Sav
- assertNotVisible: Unseen
- assertNotVisible: The end
- tapOn: {text: Add, index: -1, label: the last}
- assertVisible: o.ts
- tapOn: {id: late}
- waitForAnimationToEnd
- assertVisible: {text: Arrived, timeout: 0}
- tapOn: In frame
- extendedWaitUntil: {visible: framed, notVisible: Coming, timeout: 30s}
- tapOn: {text: Absent, optional: true, timeout: 0}
- runFlow: {when: {visible: Absent, timeout: 0}, commands: [assertJs: "false"]}
- prompt: {provider: claude, message: "Name ${N} breads", as: bread}
- tapOn: {css: "#note"}
- eraseText
- inputText: ${output.bread}
- evalJs: {script: note.value, as: typed}
- scrollUntilVisible: {element: The end}
- assertJs: scrollY > 2000
- openLink: /b
- assertVisible: Page B
- back
- assertJs: {script: "(window.tries = (window.tries ?? 0) + 1) > 1 ? document.title === 'Shop' : notYet", timeout: 30s}`})
		if wantStatus(t, reply, work.Complete); fmt.Sprint(reply.Data["outputs"], reply.Data["steps"]) != `map[bread:A "loaf". typed:A "loaf".] 29` {
			t.Error(reply.Data)
		}
		wantContains(t, reply.Content, "step 18 (flow:21")
		wantSent(t, chats, "claude", "Name 2 breads")
	})

	try("boxes of a code, overlays and late errors", func(t *testing.T) {
		d := drive(t, server, sayer+`<p oninput="event.target.nextElementSibling?.focus()"><input maxlength=1 id=a><input maxlength=1 id=b></p><details><summary>More</summary>Inside</details>
<button onclick="cover.hidden = false">Remove</button><div id=cover hidden style="position:fixed;inset:0"><button onclick="setTimeout(say, 50, 'Error')">Remove</button></div>`)
		flow := "- tapOn: {id: a}\n- inputText: 07\n- assertJs: a.value + b.value === '07'\n- assertNotVisible: Inside\n- tapOn: Remove\n- tapOn: Remove\n- assertNotVisible: {text: Error, timeout: 500}"
		d.fails("assertion_failed", "run_flow", args{"flow": flow}, "step 7")
	})

	try("a failure names its step and keeps the page", func(t *testing.T) {
		d := drive(t, server, flowPage)
		d.fails("invalid_argument", "run_flow", args{"flow": "- tapOn: Save\n- tpaOn: Save"}, "flow:2")
		wantLacks(t, d.see(), "saved")
		d.fails("assertion_failed", "run_flow", args{"flow": "- assertVisible: {text: The end, timeout: 0}"}, "scrollUntilVisible")
		d.fails("not_found", "run_flow", args{"flow": "- tapOn: {text: Com, timeout: 0}"}, "the whole", "Coming")
		d.fails("not_actionable", "run_flow", args{"flow": "- inputText: a"}, "focus")
		d.fails("denied", "run_flow", args{"flow": "- runFlow: " + writeFile(t, filepath.Join(t.TempDir(), "outside.yaml"), "- back")}, "--allow-dir")
		reply := d.call("run_flow", args{"flow": "- tapOn: Save\n- tapOn: Add\n- tapOn: Go"})
		if reply.Code() != "ambiguous_target" || fmt.Sprint(reply.Data["step"]) != "map[command:tapOn file:flow line:2 number:2]" {
			t.Fatal(reply.Data)
		}
		wantContains(t, readFile(t, reply.Data["snapshot"].(string)), "saved old", "Coming")
		wantContains(t, readFile(t, reply.Data["screenshot"].(string))[:4], "PNG")
	})

	try("a denial holds in a nested flow, and is linked to its parent", func(t *testing.T) {
		d := drive(t, server, flowPage)
		writeFile(t, filepath.Join(folder, "parts", "inner.yaml"), "- tapOn: {text: Delete account, optional: true}")
		writeFile(t, filepath.Join(folder, "outer.yaml"), "- runFlow: {file: parts/inner.yaml, optional: true}\n- tapOn: Save")
		d.fails("denied", "run_flow", args{"path": "outer.yaml"}, "step 1.1 (inner.yaml:1", "DeleteAccount")
		wantLacks(t, d.see(), "deleted", "saved")
		entries := slices.DeleteFunc(d.Audit(), func(e audit.Entry) bool { return e.Session != d.session })
		parent := entries[slices.IndexFunc(entries, func(e audit.Entry) bool { return e.Tool == "webpuppet_run_flow" })].Call
		if !slices.ContainsFunc(entries, func(e audit.Entry) bool {
			return e.Tool == "webpuppet_click" && e.Decision == audit.Denied && e.Parent == parent
		}) {
			t.Errorf("the log does not link the step to its flow: %+v", entries)
		}
	})

	try("a challenge hands off, and no step is taken twice", func(t *testing.T) {
		var solved, orders atomic.Int32
		d := driveAt(t, server, serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch w.Header().Set("Content-Type", "text/html"); r.URL.Path {
			case "/solved":
				_, _ = fmt.Fprint(w, solved.Load())
			case "/order":
				orders.Add(1)
				_, _ = fmt.Fprint(w, `<div class="g-recaptcha" style="width:300px;height:70px"></div>
<script>setInterval(async () => { if (await (await fetch('/solved')).text() === '1') document.body.innerHTML = 'Thank you' }, 50)</script>`)
			default:
				_, _ = fmt.Fprint(w, `<a href=/order>Order</a>`)
			}
		}))
		first := d.call("run_flow", args{"flow": "- tapOn: Order\n- assertVisible: Thank you\n- extendedWaitUntil: {visible: Never, timeout: 80s}"})
		wantStatus(t, first, work.NeedsHuman)
		wantContains(t, d.Must("intervention_status", args{"run_id": first.RunID}).Content, "waiting_for_human")
		d.fails("busy", "run_flow", args{"flow": "- back"})
		solved.Store(1)
		testbed.Until(t, "the flow to go on", func() bool {
			return strings.Contains(d.Must("result", args{"run_id": first.RunID, "wait_seconds": 0.1}).Content, "3 extendedWaitUntil")
		})
		if wantStatus(t, d.Call("result", args{"run_id": first.RunID, "cancel": true}), work.Cancelled); orders.Load() != 1 {
			t.Errorf("%d orders", orders.Load())
		}
	})

	try("a session's actions are exported, and run again", func(t *testing.T) {
		d := drive(t, server, flowPage)
		seen := d.see()
		d.do("type", args{"target": d.ref(seen, `textbox "Note"`), "text": "${new}"})
		d.do("type", args{"target": "#key", "text": "hunter2"})
		d.do("select", args{"target": "select", "values": []string{"Large"}})
		d.click(d.ref(seen, "Oats"))
		d.do("wait_for", args{"text": "oats"})
		d.do("export_flow", args{"path": filepath.Join(folder, "again.yaml")}, "PASSWORD")
		wantLacks(t, readFile(t, filepath.Join(folder, "again.yaml")), "hunter2", "ref", "css")
		d.do("run_flow", args{"path": "again.yaml", "env": args{"PASSWORD": "other"}})
		d.do("evaluate", args{"expression": "[note.value, key.value, document.querySelector('select').value, said.textContent].join()"}, "${new},other,Large,oats")
	})
}

func TestAFlowAsksThroughTheCallThatWaitsForIt(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	testbed.DetectRaces(t)
	origin, asked := servePages(t, map[string]string{"/": flowPage}), atomic.Int32{}
	policy := writeFile(t, filepath.Join(t.TempDir(), "policy.yaml"), "extends: permissive\nask_operations: [Click]")
	web := testbed.StartHTTP(t, "--tools", "flow", "--policy", policy)
	bed := web.Client("agent", testbed.Stateless, &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: map[bool]string{true: "accept", false: "decline"}[asked.Add(1) == 1], Content: approved.Content}, nil
	}})
	first := bed.Must("run_flow", args{"flow": "- tapOn: Save\n- assertVisible: saved old\n- tapOn: Go", "target": origin, "wait_seconds": 0})
	wantStatus(t, first, work.Running)
	web.Client("other", testbed.Stateless, nil).Fails("not_found", "result", args{"run_id": first.RunID})
	wantContains(t, bed.Fails("denied", "result", args{"run_id": first.RunID}).Content, "step 3", "did not approve")
	wantContains(t, bed.Must("extract", args{"session_id": first.Data["session_id"]}).Content, "saved old")
}

// BenchmarkTokens does one job on TodoMVC in three ways, and counts the bytes of all arguments and results.
func BenchmarkTokens(b *testing.B) {
	address, todos := serveApps(b)+"/todo/", []string{"Buy milk", "Walk the dog", "Pay rent", "Call the bank", "Water the plants"}
	bed := testbed.Start(b, "--tools", "page,flow,script", "--policy", "permissive")
	var spent int
	do := func(tool string, given args, says string) string {
		reply := bed.Must(tool, given)
		sent, _ := json.Marshal(testbed.Params(tool, given))
		spent += len(sent) + len(reply.Content)
		wantContains(b, reply.Content, says)
		return reply.Content
	}
	ways := map[string]func(){
		"calls": func() {
			d := &driven{t: b}
			do("navigate", args{"url": address}, "Opened")
			do("wait_for", args{"text": "What needs to be done"}, "holds")
			box := d.ref(do("snapshot", nil, "textbox"), "textbox")
			for _, todo := range todos {
				do("type", args{"target": box, "text": todo, "submit": true}, todo)
			}
			for _, todo := range todos[:2] {
				do("click", args{"target": fmt.Sprintf(`getByRole("listitem").filter({hasText: %q}).getByRole("checkbox")`, todo)}, "checked")
			}
			do("click", args{"target": `getByText("Clear completed")`}, "Buy milk")
			do("snapshot", args{"find": "left"}, "3 items left")
		},
		"flow": func() {
			flow := "url: " + address + "\n---\n- tapOn: What needs.*\n"
			for _, todo := range todos {
				flow += "- inputText: " + todo + "\n- pressKey: Enter\n"
			}
			do("run_flow", args{"flow": flow + "- tapOn: {css: .toggle, index: 0}\n- tapOn: {css: .toggle, index: 1}\n- tapOn: Clear.*\n- assertVisible: 3 items left"}, "passed")
		},
		"script": func() {
			do("run", args{"code": fmt.Sprintf(`async b => { await b.navigate('%s'); for (const t of ['%s']) await b.type('#new-todo', t, {submit: true}); `+
				`for (const i of [1, 2]) await b.click('li:nth-child(' + i + ') .toggle'); await b.click('#clear-completed'); return b.content('#todo-count') }`,
				address, strings.Join(todos, "', '"))}, "3")
		},
	}
	bytes := map[string]float64{}
	for b.Loop() {
		for name, way := range ways {
			spent = 0
			bed.Must("session_close", nil)
			_ = os.RemoveAll(filepath.Join(bed.Home, "profiles")) // where the app keeps its list
			way()
			bytes[name] = float64(spent)
		}
	}
	for name, size := range bytes {
		if b.ReportMetric(size, "bytes-"+name); name != "calls" && size > bytes["calls"]/5 {
			b.Errorf("a %s takes %.0f bytes, and the calls %.0f; the target is a fifth", name, size, bytes["calls"])
		}
	}
}
