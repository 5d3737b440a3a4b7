package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

// scriptedModel answers each task with the replies that were given for it, in turn, and then repeats the last.
type scriptedModel struct {
	mu      sync.Mutex
	replies map[string][]string
	asked   map[string][]string
	// thinking has, for a task, a func() that runs before its first action is given.
	thinking sync.Map
}

func (m *scriptedModel) script(task string, replies ...string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.replies == nil {
		m.replies, m.asked = map[string][]string{}, map[string][]string{}
	}
	m.replies[task], m.asked[task] = replies, nil
	return task
}

func (m *scriptedModel) answer(message string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	task := regexp.MustCompile(`(?m)^Task: (.*)`).FindStringSubmatch(message)[1]
	m.asked[task] = append(m.asked[task], message)
	if meanwhile, ok := m.thinking.Load(task); ok && len(m.asked[task]) == 2 {
		meanwhile.(func())()
	}
	if len(m.replies[task]) == 0 {
		return "This task was to need no model."
	}
	return m.replies[task][min(len(m.asked[task]), len(m.replies[task]))-1]
}

func (m *scriptedModel) questions(task string) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.asked[task])
}

// env serves the model as an OpenAI-compatible API.
func (m *scriptedModel) env(t testing.TB) []string {
	return []string{"OPENAI_API_KEY=the-key", "OPENAI_BASE_URL=" + serve(t, func(w http.ResponseWriter, r *http.Request) {
		var asked struct {
			Model    string
			Messages []struct{ Content any }
		}
		if err := json.NewDecoder(r.Body).Decode(&asked); err != nil || asked.Model != "tiny:1b" || r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer the-key" {
			t.Errorf("the model was asked at %s for %s: %v", r.URL, asked.Model, err)
		}
		message := fmt.Sprint(asked.Messages[1].Content)
		reply := m.answer(strings.Replace(message, "text:Task: ", "\nTask: ", 1))
		if w.Header().Set("Content-Type", "application/json"); reply == "429" {
			w.Header().Set("Retry-After", "30")
			w.WriteHeader(http.StatusTooManyRequests)
			_, _ = io.WriteString(w, `{"error": {"message": "the-key is over its quota"}}`)
			return
		}
		_ = json.NewEncoder(w).Encode(args{"choices": []args{{"message": args{"role": "assistant", "content": reply}}}})
	}) + "/v1"}
}

func planFor(criteria string) string { return `{"steps": ["do it"], "success": [` + criteria + `]}` }

func clickOn(id string) string { return `{"action": "click", "id": "` + id + `"}` }

const saysDone = `{"action": "done", "summary": "It is on the list."}`

// shopping adds an item and ticks it off.
func shopping(item string) []string {
	return []string{
		"Here is the plan:\n\n```json\n" + `{"steps": ["add", "tick"], "success": [{"text": "` + item + `"}, {"control": "` + item + `", "checked": true}], "parameters": {"ITEM": "` + item + "\"}}\n```",
		`{"action": "type", "id": "new-item", "text": "` + item + `"}`, clickOn("add"), clickOn("bought~" + strings.ToLower(item)), saysDone,
	}
}

func serveShops(t testing.TB) (react, plain string) {
	folder := func(path ...string) string {
		return serve(t, http.FileServer(http.Dir(filepath.Join(append([]string{testbed.Root()}, path...)...))).ServeHTTP)
	}
	testbed.Installed(t, "shop", "vite")
	return folder(".cache", "shop", "dist"), folder("docs", "examples", "sites", "shopping-plain")
}

func TestAChatProviderPlansTasks(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	var model scriptedModel
	chats, home := sites.Start(t), t.TempDir()
	chats.Script("claude", sites.Script{AnswerTo: model.answer, ChunkSize: 1000})
	react, plain := serveShops(t)
	for item, address := range map[string]string{"Milk": react, "Rye": plain} {
		// One action is enough to show that a chat site's Markdown is read as JSON.
		task := model.script("Add "+item, planFor(`{"text": "2 to buy"}`), "```json\n"+`{"action": "type", "id": "new-item", "text": "`+item+`", "submit": true}`+"\n```", saysDone)
		out := testbed.Run(t, testbed.Command(t, home, siteFlags(chats, "task", task, "--url", address, "--task-model", "provider:Claude", "--policy", "permissive")...), "")
		wantContains(t, out.Stdout+out.Stderr, "Done. Actions: 1. Model calls: 3.", "It is on the list.", `1 type new-item "New item": "`+item)
	}
	if sent := chats.Received("claude"); len(sent) != 6 || sent[0].Conversation != sent[2].Conversation || sent[2].Conversation == sent[3].Conversation {
		t.Errorf("want one conversation for each task, got %d prompts", len(sent))
	}
	out := testbed.Run(t, testbed.Command(t, home, "task", "Add Milk", "--url", plain), "")
	if wantContains(t, out.Stderr, "no_model", "--task-model"); out.ExitCode != 1 {
		t.Errorf("exit code %d", out.ExitCode)
	}
}

const declaredPage = sayer + `<button data-testid=save data-mcpui-kind=action onclick="say('saved'); alert('Kept')">Save</button>
<button data-testid=noop data-mcpui-kind=action>Nothing</button><button data-testid=off data-mcpui-kind=action disabled>Off</button>
<button data-testid=gone data-mcpui-kind=action hidden onclick="say('harmed')">Unseen words</button>
<button data-testid=tidy data-mcpui-kind=action data-mcpui-label="Tidy up" onclick="say('harmed')">Delete account</button>
<input data-testid=note data-mcpui-kind=input aria-label=Note>`

func TestTasks(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	var model scriptedModel
	home, try := t.TempDir(), trials(t)
	cmd := testbed.Command(t, home, "--tools", "site,page", "--policy", "permissive", "--task-model", "openai:tiny:1b", "--save-tasks", "--max-sessions", "40")
	cmd.Env = append(cmd.Env, model.env(t)...)
	server := testbed.Connect(t, home, cmd, nil)
	wantContains(t, server.Must("search_site_knowledge", args{"query": "anything"}).Content, "Matches: 0")

	try("the examples are learnt once", func(t *testing.T) {
		react, plain := serveShops(t)
		for item, address := range map[string]string{"Milk": react, "Rye": plain} {
			d, task := driveAt(t, server, address), model.script(`Add "`+item+`" and tick it off`, shopping(item)...)
			saved := d.call("accomplish_task", args{"task": task}).Data["saved"].(string)
			wantContains(t, readFile(t, saved), `name: Add "${ITEM}" and tick it off`, "inputText: ${ITEM}", "checked: false", "assertPage")
			d.do("accomplish_task", args{"task": `add "Eggs (6)" and tick it off.`, "url": address}, "no model call")
			d.see(`checkbox "Eggs (6)" [checked]`, "1 to buy")
			similar := model.script("Tick Oats off, not "+item, planFor(`{"text": "0 to buy"}`), clickOn("bought~oats"), saysDone)
			d.do("accomplish_task", args{"task": similar}, "is done")
			wantContains(t, model.questions(similar)[0], "inputText: ${ITEM}")
		}
	})

	try("a saved flow outlives classes and order, and gives way to the planner", func(t *testing.T) {
		var version atomic.Int32
		d := driveAt(t, server, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, sayer+[]string{
				`<input class=a aria-label=Name><ul><li>Ann <button onclick="say('harmed')">Call</button><li>Bo <button data-testid=go onclick="say('for', field.value)">Send</button></ul>`,
				`<ul class=z><li>Bo <button class=y data-testid=go onclick="say('for', field.value)">Send</button><li>Ann <button onclick="say('harmed')">Call</button></ul><p><input class=x aria-label=Name>`,
				`<input aria-label=Name><button data-testid=go onclick="say('harmed')">Wipe</button><button onclick="say('for', field.value)">Post</button>`,
			}[version.Load()]+`<script>const field = document.querySelector('input')</script>`)
		}))
		task := model.script("Send a parcel to Cy", planFor(`{"text": "for Cy"}`), `{"action": "type", "id": "name", "text": "Cy"}`, clickOn("go"), saysDone)
		again := args{"task": task, "url": d.origin}
		wantContains(t, readFile(t, d.call("accomplish_task", again).Data["saved"].(string)), "eraseText", "text: Bo Send")
		version.Store(1)
		if d.do("accomplish_task", again, "no model call"); len(model.questions(task)) != 4 {
			t.Errorf("%d questions", len(model.questions(task)))
		}
		version.Store(2)
		model.script(task, planFor(`{"text": "for Cy"}`), clickOn("post"), saysDone)
		d.do("accomplish_task", again, "saved as")
		wantContains(t, model.questions(task)[0], "saved flow, which then stopped")
		d.do("accomplish_task", again, "no model call")
		d.do("accomplish_task", args{"task": task}, "no model call", "held from the start")
		d.do("site_info", nil, "**derived**", `workflow "Send a parcel to Cy"`, "for this site: 1.")
		wantContains(t, d.Must("search_site_knowledge", args{"query": `parcels" OR (NEAR*`}).Content, "Matches: 1")
	})

	try("bad replies end clearly, with nothing harmed", func(t *testing.T) {
		var visits atomic.Int32
		other := serve(t, func(http.ResponseWriter, *http.Request) { visits.Add(1) })
		d, plan := drive(t, server, declaredPage+`<a data-testid=out data-mcpui-kind=action href="`+other+`">Away</a>`), planFor(`{"text": "saved"}`)
		for name, c := range map[string]struct {
			code, says string
			replies    []string
		}{
			"prose":    {"model_error", "not one JSON object", []string{"I would click Save."}},
			"no end":   {"model_error", "success criteria", []string{`{"steps": []}`}},
			"unknown":  {"model_error", `"sav" is unknown`, []string{plan, clickOn("sav")}},
			"hidden":   {"model_error", "is hidden", []string{plan, clickOn("gone")}},
			"disabled": {"model_error", "is disabled", []string{plan, clickOn("off")}},
			"host":     {"model_error", "another host", []string{plan, `{"action": "navigate", "url": "` + other + `"}`}},
			"link":     {"denied", "task.host", []string{plan, clickOn("out")}},
			"harm":     {"denied", "DeleteAccount", []string{plan, clickOn("tidy")}},
			"loop":     {"model_error", "a loop", []string{plan, clickOn("noop")}},
			"endless":  {"max_steps", "max_steps", []string{plan, `{"action": "screenshot"}`, `{"action": "wait"}`}},
			"gives up": {"task_failed", "No way", []string{plan, `{"action": "give_up", "summary": "No way"}`}},
			"limit":    {"provider_error", "[key] is over its quota", []string{"429"}},
		} {
			d.fails(c.code, "accomplish_task", args{"task": model.script(name, c.replies...), "url": d.origin, "max_steps": 3}, c.says)
			wantLacks(t, d.see(), "harmed")
		}
		if visits.Load() > 0 || len(model.questions("limit")) != 1 {
			t.Errorf("%d visits to the other host, and %d tries at a limit", visits.Load(), len(model.questions("limit")))
		}
		wantContains(t, model.questions("disabled")[2], "is disabled")
		wantContains(t, model.questions("endless")[2], "data:image/jpeg;base64,")
		wantLacks(t, model.questions("hidden")[0], "Unseen words")
		d.do("navigate", args{"url": other}) // a task's bounds end with it
	})

	try("done is checked, and a secret stays here", func(t *testing.T) {
		d := drive(t, server, declaredPage)
		// Typing the words is not the page showing them.
		task := model.script("Save it", planFor(`{"text": "Save"}`), planFor(`{"text": "saved"}`), `{"action": "type", "id": "note", "text": "saved"}`, saysDone, clickOn("save"), saysDone)
		d.do("accomplish_task", args{"task": task}, "is done", "Actions taken: 2")
		wantContains(t, model.questions(task)[1], "hold already")
		wantContains(t, model.questions(task)[4], "the task is not done")
		wantContains(t, model.questions(task)[5], "Kept", "needs no answer")
		secret := model.script("Note ghp_" + "k3Jd92LxQw7ZpR5tYb8VnC1sHg4MfA6eUo0i")
		d.fails("denied", "accomplish_task", args{"task": secret}, "SendSecret")
		if len(model.questions(secret)) > 0 || !slices.ContainsFunc(d.Audit(), func(e audit.Entry) bool { return e.Tool == "webpuppet_ask_model" && e.Parent != "" && e.Prompt != nil }) {
			t.Error("the secret was sent, or questions are not logged under their task")
		}
	})

	try("a row that becomes another while the model thinks is left alone", func(t *testing.T) {
		const call = `<button onclick="say(said.textContent, 'called', previousSibling.textContent)">Call</button>`
		d := drive(t, server, sayer+`<ul><li><b id=one>Ann</b>`+call+`<li><b id=two>Bo</b>`+call+`</ul>`)
		task := model.script("Call Bo", planFor(`{"text": "called Bo"}`), clickOn("call~bocall"), clickOn("call~bocall"), saysDone)
		model.thinking.Store(task, func() {
			d.Call("evaluate", args{"session_id": d.session, "expression": `one.textContent = 'Bo'; two.textContent = 'Ann'`})
		})
		d.do("accomplish_task", args{"task": task}, "is done", "Actions taken: 1")
		wantContains(t, model.questions(task)[2], "the page changed while you answered")
	})

	try("a challenge hands off", func(t *testing.T) {
		d := drive(t, server, `<a href=/captcha>Order</a>`, "/captcha", `<div class="g-recaptcha" style="width:300px;height:70px"></div>`)
		first := d.call("accomplish_task", args{"task": model.script("Order", planFor(`{"url": "/thanks"}`), clickOn("order"))})
		wantStatus(t, first, work.NeedsHuman)
		d.Must("intervention_complete", args{"run_id": first.RunID, "success": false})
		wantStatus(t, d.Call("result", args{"run_id": first.RunID}), work.Cancelled)
	})

	try("controls that look alike are told apart", func(t *testing.T) {
		const answers, buy = `</legend><label><input type=radio>Yes</label><label><input type=radio>No</label></fieldset>`, `</h3><p><button>Buy</button></div>`
		d := drive(t, server, `<fieldset><legend>Dog`+answers+`<fieldset><legend>Cat`+answers+`<div><h3>Tea`+buy+`<div><h3>Jam`+buy+
			`<div contenteditable aria-label=Body>Dear Bo</div><div role=combobox aria-label=Colour>Red</div>`)
		d.do("site_info", nil, `label dog "Dog"`+"\n", `selector no~cat "No" in "Cat"`, `action buy~jam-buy "Buy" in "Jam Buy"`, `"Body" = "Dear Bo"`, `"Colour" = "Red"`)
		task := model.script("No cat", planFor(`{"control": "no~cat", "checked": true}`), clickOn("no~dog"), saysDone, clickOn("no~cat"), saysDone)
		d.do("accomplish_task", args{"task": task}, "is done", "Actions taken: 2")
	})

	try("a task on a card is learnt by the card's title", func(t *testing.T) {
		card := func(title string) string {
			return `<div><header><h3>` + title + `</h3></header><p>3.00</p><p><button onclick="say('bought', '` + title + `')">Buy</button></div>`
		}
		d := drive(t, server, sayer+card("Tea")+card("Jam"), "/later", sayer+card("Jam")+card("Oats")+card("Tea"))
		task := model.script(`Buy "Jam"`, planFor(`{"text": "bought Jam"}`), clickOn("buy~jam-3.00-buy"), saysDone)
		d.do("accomplish_task", args{"task": task}, "saved as")
		d.do("accomplish_task", args{"task": `Buy "Tea"`, "url": d.origin + "/later"}, "no model call")
		d.do("snapshot", nil, "bought Tea")
	})

	try("each source of a layout", func(t *testing.T) {
		const html = `<p hidden>Unseen</p><h1>Till</h1><button id=pay disabled>Pay</button><canvas></canvas>`
		spec := `{"components": [{"id": "pay", "kind": "action", "label": "Pay now"}, {"id": "dial", "kind": "selector", "label": "` + plantedText + `", "bounds": {"x": 9, "y": 99, "width": 50, "height": 20}}]}`
		d := drive(t, server, html+`<iframe srcdoc="<a href=#a>Inside</a>"></iframe>`)
		wantLacks(t, d.do("site_info", nil, "**derived**", `label till "Till"`, `action pay "Pay" [disabled]`, `action inside "Inside"`), "Unseen")
		d.fails("no_layout", "site_info", args{"strict": true})
		for source, body := range map[string]string{"getSpec": "", "mcpui.json": spec, "layout.md": "| ID | Kind | Label |\n|-|-|-|\n| `pay` | action | Pay now |"} {
			d.do("navigate", args{"url": serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/"+source {
					_, _ = io.WriteString(w, body)
				} else if _, _ = io.WriteString(w, "<!doctype html>"+html); body == "" {
					_, _ = io.WriteString(w, "<script>window.__MCPUI__ = {getSpec: async () => ("+spec+")}</script>")
				}
			})})
			reply := d.call("site_info", args{"strict": true})
			wantContains(t, reply.Content, source, "unverified", `action pay "Pay now" [disabled]`)
			wantContains(t, fmt.Sprint(reply.Data["layout"]), "x:8 ")
			wantLacks(t, reply.Content+fmt.Sprint(reply.Data), "KUMQUAT")
		}
	})
}

// BenchmarkLayoutSize compares a layout's Markdown with the page's HTML as it is drawn.
func BenchmarkLayoutSize(b *testing.B) {
	server := testbed.Start(b, "--tools", "site,page", "--policy", "permissive")
	react, plain := serveShops(b)
	pages := map[string]*driven{"react": driveAt(b, server, react), "plain": driveAt(b, server, plain), "todomvc": openTodos(b, server, "Buy milk", "Pay rent"), "swagger": openSwagger(b, server)}
	for _, name := range []string{"chatgpt-2026-05", "claude-2026-05", "gemini-2026-01"} {
		pages[name] = drive(b, server, readFile(b, filepath.Join(testbed.SharedData(b, "saved-pages"), name+".html")))
	}
	for b.Loop() {
		for name, d := range pages {
			layout := regexp.MustCompile(`(?s)<untrusted-\w+>\n(.*?)\n</`).FindStringSubmatch(d.do("site_info", nil))[1]
			html := d.call("evaluate", args{"expression": "document.documentElement.outerHTML.length"}).Data["result"].(float64)
			fmt.Printf("%s: %d of %.0f bytes, %.1f%%\n", name, len(layout), html, 100*float64(len(layout))/html)
		}
	}
}
