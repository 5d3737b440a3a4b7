package e2e

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/input"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/policy"
)

// sweepPage reports each input to its server before the input's command returns.
const sweepPage = `<!doctype html><link rel=icon href="data:,"><title>Private title</title><main>Private words</main>
<a href="#">Link</a> <button id=go type=button>Go</button> <button id=pick type=button onclick="file.click()">Pick</button>
<form onsubmit="return false"><input id=note aria-label=Note value=old> <input id=agree type=checkbox aria-label=Agree>
<select aria-label=Size><option>Zero<option>One</select> <input id=file type=file aria-label=File></form>
<script>
const report = (what) => { const request = new XMLHttpRequest(); request.open('GET', '/event/' + what, false); request.send(); };
// A browser makes up a move of its own when a page loads.
addEventListener('mousemove', ({ target }) => target.matches?.('a, button, input, select') && report('mousemove'), true);
for (const type of ['wheel', 'focusin', 'mousedown', 'keydown', 'input', 'change', 'submit']) addEventListener(type, () => report(type), true);
const relabel = () => document.querySelectorAll('a, button, input, select').forEach((control) => { control.ariaLabel = 'Something else'; });
const first = document.body.innerHTML;
const restore = () => { document.body.innerHTML = first; };
</script>`

// sweep is a server in this process, so that unlisted tools can be called, with a page open in its default session.
type sweep struct {
	*app.App
	t      *testing.T
	origin string
	chat   *sites.Server
	folder string // the one allowed folder

	mu       sync.Mutex
	requests []string
}

// modelAddress guards the variable that gives it, which parallel tests cannot set with t.Setenv.
var modelAddress sync.Mutex

// startSweep applies a rule to every tool. The page's own connections stay open, so that anything which got through would show.
func startSweep(t *testing.T, rule string) *sweep {
	s := &sweep{t: t, chat: sites.Start(t), folder: t.TempDir()}
	s.origin = serve(t, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(s.requests, r.URL.Path)
		if w.Header().Set("Cache-Control", "no-store"); strings.HasPrefix(r.URL.Path, "/page") {
			_, _ = io.WriteString(w, sweepPage)
		} else if !strings.HasPrefix(r.URL.Path, "/event/") {
			http.NotFound(w, r)
		}
	})
	home := t.TempDir()
	writeFile(t, filepath.Join(s.folder, "report.txt"), "A report")
	settings := app.Defaults()
	flags := settings.Flags()
	s.must(flags.Parse(testbed.ShellFlags(t)))
	err := flags.Parse(siteFlags(s.chat, "--home", home, "--loopback-only", "--headless", "--notify=false", "--browser", testbed.Browser(t),
		"--tools", "all", "--allow-dir", s.folder, "--task-model", "openai:planner",
		"--allow-app", "notes="+writeFile(t, filepath.Join(t.TempDir(), "notes"), "#!/bin/sh\n: > '"+s.folder+"/launched'\n"),
		"--policy", writeFile(t, filepath.Join(home, "policy.yaml"), "extends: permissive\nallow_operations: [AttachBrowser, AttachApp, ExecuteInMain]\nmax_risk: 9"),
		"--rego", writeFile(t, filepath.Join(home, "rules.rego"), "package webpuppet.custom\nby_tool if startswith(input.tool, `webpuppet_`)\n"+rule)))
	s.must(err)
	modelAddress.Lock()
	_ = os.Setenv("OPENAI_BASE_URL", s.origin+"/v1")
	s.App, err = app.New(settings)
	_ = os.Unsetenv("OPENAI_BASE_URL")
	modelAddress.Unlock()
	s.must(err)
	t.Cleanup(func() { _ = s.Close() })
	spare, err := s.Workspace.OpenPage(t.Context()) // which keeps the browser when a tool closes the session
	s.must(err)
	t.Cleanup(spare.Close)
	return s
}

func (s *sweep) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// load shows the page as it first was, with no tool, and so past the rule.
func (s *sweep) load() *dom.Page {
	ctx, scope := s.t.Context(), s.Guard.Background("test")
	current, err := s.Workspace.Session("")
	s.must(err)
	page, release, err := current.Take(ctx, "")
	s.must(err)
	defer release()
	if page.Document().URL == s.origin+"/page" {
		s.evaluate(page, "restore()")
		return page
	}
	admission, err := scope.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: s.origin + "/page"})
	s.must(cmp.Or(err, page.SetScope(ctx, scope, "", false), page.Navigate(ctx, admission)))
	return page
}

func (s *sweep) evaluate(page *dom.Page, expression string) string {
	reply, err := page.Client(s.t.Context()).Call(s.t.Context(), "", "Runtime.evaluate", args{"expression": expression})
	s.must(err)
	return string(reply)
}

// effects lists what has reached the pages, the network and the disk so far. The server's own records do not count.
func (s *sweep) effects() (effects []string) {
	s.mu.Lock()
	for i, path := range s.requests {
		effects = append(effects, fmt.Sprint(i, " request ", path))
	}
	s.mu.Unlock()
	for i := range s.chat.Received("claude") {
		effects = append(effects, fmt.Sprint(i, " prompt"))
	}
	for _, folder := range []string{s.folder, s.Paths.Artifacts()} {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				info, _ := entry.Info()
				effects = append(effects, fmt.Sprint("file ", path, info.ModTime()))
			}
			return nil
		})
	}
	return effects
}

func (s *sweep) effectsSince(before []string) []string {
	return slices.DeleteFunc(s.effects(), func(effect string) bool { return slices.Contains(before, effect) })
}

type sweepCall struct {
	call.Tool
	args json.RawMessage
}

func (c sweepCall) String() string { return c.Name + " " + string(c.args) }

// calls has every tool of the registry, with each kind of thing that it can do to the page.
func (s *sweep) calls() (calls []sweepCall) {
	ways := map[string][]string{
		"navigate":        {`{"url": "ORIGIN/page2"}`, `{"action": "reload"}`},
		"screenshot":      {`{}`, `{"target": "#go", "path": "shot.jpg"}`, `{"url": "ORIGIN/page2"}`, `{"refs": true}`, `{"path": "page.pdf"}`},
		"compare":         {`{"providers": ["claude", "gemini"], "message": "Hello"}`},
		"prompt":          {`{"provider": "claude", "message": "Hello", "files": ["report.txt"]}`},
		"result":          {`{"conversation_url": "` + s.chat.Seed("claude", sites.Turn{Prompt: "Why?", Answer: "Private words"}) + `"}`},
		"click":           {`{"target": "#go"}`, `{"target": "#go", "double": true}`},
		"drag":            {`{"from": "#go", "to": "a"}`},
		"type":            {`{"target": "#note", "text": "Hello", "submit": true}`, `{"target": "#note", "text": "Hi", "slowly": true}`},
		"fill_form":       {`{"fields": [{"target": "#note", "value": "Hello"}, {"target": "#agree", "value": true}]}`},
		"press":           {`{"target": "#go", "key": "Enter"}`},
		"upload":          {`{"target": "#file", "files": ["report.txt"]}`, `{"target": "#pick", "files": ["report.txt"]}`},
		"evaluate":        {`{"expression": "report('script')"}`},
		"tabs":            {`{}`, `{"action": "new", "url": "ORIGIN/page2"}`, `{"action": "close"}`},
		"attach":          {`{"url": "ORIGIN"}`},
		"route":           {`{"url": "/api/items", "body": "[]"}`, `{"action": "list"}`, `{"action": "remove"}`},
		"record":          {`{"kind": "har", "action": "start"}`, `{"kind": "har", "action": "stop"}`},
		"generate_pom":    {`{"language": "go", "path": "page.go"}`},
		"run_flow":        {`{"flow": "- tapOn: Go"}`},
		"export_flow":     {`{"path": "flow.yaml"}`},
		"run":             {`{"code": "browser.click('#go')"}`},
		"accomplish_task": {`{"task": "Press Go"}`},
		"match":           {`{"selector": {"css": "main"}, "want": "visible"}`},
		"erase":           {`{"target": "#note", "characters": 1}`},
		"address_holds":   {`{"url": "page"}`},
		"ask_model":       {`{"instructions": "Plan", "message": "Hello"}`},
		"send":            {`{"method": "DOM.getDocument"}`, `{"method": "Runtime.evaluate", "params": {"expression": "report('script')"}}`},
		"send_browser":    {`{"method": "Target.getTargets"}`, `{"method": "Browser.getVersion"}`},
	}
	for _, tool := range s.Registry.Reachable() {
		name := strings.TrimPrefix(tool.Name, call.Prefix)
		if ways[name] == nil {
			ways[name] = []string{cmp.Or(tool.Example, "{}")}
		}
		for _, way := range ways[name] {
			calls = append(calls, sweepCall{tool, json.RawMessage(strings.ReplaceAll(way, "ORIGIN", s.origin))})
		}
		delete(ways, name)
	}
	if len(ways) > 0 {
		s.t.Fatalf("these are no tools: %v", ways)
	}
	return calls
}

func (s *sweep) call(c sweepCall, ask guard.Asker) call.Reply {
	return s.Registry.Call(s.t.Context(), call.Client{Name: "sweep", Workspaces: s.Workspace, Ask: ask}, c.Name, c.args)
}

func TestARefusedCallReachesNothing(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	for rule, rego := range map[string]string{
		"custom.deny":       `deny contains "Nothing is allowed" if by_tool`,
		"approval.declined": `ask contains "Everything is asked" if by_tool`,
		"policy.error":      "clash := 1 if by_tool\nclash := 2 if by_tool\ndeny contains `Never` if clash == 3",
	} {
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			s := startSweep(t, rego)
			page := s.load()
			state := func() string {
				_, tabs := s.Browser.Count()
				return fmt.Sprint(tabs, page.Document().Generation, s.Pool.Count(), s.evaluate(page, "innerWidth + document.body.outerHTML"))
			}
			before, was := s.effects(), state()
			for _, c := range s.calls() {
				reply := s.call(c, func(context.Context, guard.Question) (guard.Answer, error) { return guard.Declined, nil })
				// These find that there is nothing to act on before they have an address to ask about.
				idle := slices.Contains([]string{"ask_model", "dialog", "electron_eval_main"}, strings.TrimPrefix(c.Name, call.Prefix)) && reply.Outcome == "not_found"
				if !reply.IsError || !strings.Contains(reply.Text, "(rule "+rule+")") && !idle || strings.Contains(reply.Text, "Private") {
					t.Errorf("%s gave:\n%s", c, reply.Text)
				}
				if effects := s.effectsSince(before); len(effects) > 0 || state() != was {
					t.Fatalf("%s had the effects %q, and left\n%s\nwhere there was\n%s", c, effects, state(), was)
				}
			}
		})
	}
}

// interrupted makes a call once for each of its questions. The human approves up to that one, during
// which interrupt runs. check gets what happened from then on. The last call is approved throughout, and its effects are returned.
func (s *sweep) interrupted(c sweepCall, approveLater bool, interrupt func(*dom.Page), check func(question string, effects []string)) []string {
	for at := 1; ; at++ {
		var (
			mu       sync.Mutex
			asked    int
			question string
		)
		// The same prompt would join the run before it.
		page, attempt := s.load(), sweepCall{c.Tool, bytes.ReplaceAll(c.args, []byte(`"message": "`), fmt.Appendf(nil, `"message": "%d `, at))}
		before := s.effects()
		s.call(attempt, func(_ context.Context, q guard.Question) (guard.Answer, error) {
			mu.Lock()
			defer mu.Unlock()
			if asked++; asked == at {
				interrupt(page)
				question, before = q.String(), s.effects()
			}
			return map[bool]guard.Answer{true: guard.Once, false: guard.Declined}[asked <= at || approveLater], nil
		})
		testbed.Until(s.t, "the runs of "+c.String()+" to end", func() bool {
			for _, pending := range s.Workspace.Requests.Pending("") {
				if s.Pool.Count().Runs == 0 || pending.IsPause() {
					pending.Cancel()
				}
			}
			return s.Pool.Count().Runs == 0
		})
		if asked < at {
			return s.effectsSince(before)
		}
		check(question, s.effectsSince(before))
	}
}

func TestNothingIsDoneAfterAPauseOrAChangeDuringAQuestion(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	const askEverything = `ask contains "Everything is asked" if by_tool`
	t.Run("pause", func(t *testing.T) {
		t.Parallel()
		s := startSweep(t, askEverything)
		var approved []string
		for _, c := range s.calls() {
			approved = append(approved, s.interrupted(c, true, func(page *dom.Page) {
				s.evaluate(page, "relabel()")
				s.Workspace.Requests.Pause(s.Guard.Background("test"), "", false)
			}, func(question string, effects []string) {
				// A pause stops the browser, and this tool only writes what is already known.
				if len(effects) > 0 && c.Name != call.Prefix+"export_flow" {
					t.Errorf("%s went on to %q after a pause during:\n%s", c, effects, question)
				}
			})...)
		}
		// The same calls do reach all these when nothing stops them.
		wantContains(t, strings.Join(approved, "\n"), "mousedown", "keydown", "/input", "/change", "/submit", "/wheel", "/script", "/page2", "/v1/", "/json/version",
			" prompt", "shot.jpg", ".har", "page.go", "launched")
	})
	t.Run("change", func(t *testing.T) {
		t.Parallel()
		s := startSweep(t, askEverything)
		activates := regexp.MustCompile(`/event/(mousedown|keydown|input|change|submit)`)
		for _, c := range slices.DeleteFunc(s.calls(), func(c sweepCall) bool { return !c.Browser || !c.Destructive }) {
			s.interrupted(c, false, func(page *dom.Page) { s.evaluate(page, "relabel()") }, func(question string, effects []string) {
				if slices.ContainsFunc(effects, activates.MatchString) {
					t.Errorf("%s went on to %q at a control that had changed during:\n%s", c, effects, question)
				}
			})
			s.interrupted(c, false, func(page *dom.Page) {
				was := page.Document().Generation
				s.must(page.SetScope(t.Context(), s.Guard.Background("test"), "", false)) // or the reload would be one more question
				s.evaluate(page, "location.reload()")
				testbed.Until(t, "the next document", func() bool { return page.Document().Generation > was && page.Document().Loaded })
			}, func(question string, effects []string) {
				if slices.ContainsFunc(effects, func(effect string) bool { return activates.MatchString(effect) || strings.Contains(effect, "/script") }) {
					t.Errorf("%s went on to %q in a document that had come during:\n%s", c, effects, question)
				}
			})
		}
	})
}

func TestNothingActsWithoutItsAdmission(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	s := startSweep(t, `deny contains "No tool is called" if by_tool`)
	ctx, page := t.Context(), s.load()
	reading, err := page.Admit(ctx, s.Guard.Background("test"), policy.ReadContent)
	s.must(err)
	before, none := s.effects(), guard.Admission{}
	second := func(_ any, err error) error { return err }
	for what, err := range map[string]error{
		"a navigation":             page.Navigate(ctx, none),
		"a reload, as a reading":   page.Reload(ctx, reading),
		"a picture, as a reading":  second(page.Screenshot(ctx, reading, dom.ScreenshotOptions{})),
		"a reading":                second(page.Extract(ctx, none, dom.Section{})),
		"a snapshot":               second(page.View(none).Read(ctx, dom.ReadOptions{Budget: 100})),
		"a script that acts":       page.Act(ctx, none, "takeFocus", nil, 1, ""),
		"an upload":                input.Upload{}.Fill(ctx, 1),
		"a key from another place": second(page.Client(ctx).Call(ctx, "", "Input.dispatchKeyEvent", args{"type": "keyDown", "key": "a"})),
	} {
		if !fault.Is(err, fault.Internal) {
			t.Errorf("%s gave %v", what, err)
		}
	}
	if page.Run(ctx, "takeFocus", nil, 1, "") == nil {
		t.Error("a script that acts ran as one that observes")
	}
	if effects := s.effectsSince(before); len(effects) > 0 {
		t.Errorf("these happened: %q", effects)
	}
}
