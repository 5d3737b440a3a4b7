package peers

import (
	"cmp"
	"fmt"
	"go/build"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/jsontext"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

// The pages are two of Go's own documents, which nothing here was tuned to, under a form to act on.
const form = `<!doctype html><meta charset=utf-8><title>Notes</title><link rel=icon href="data:,"><main>
<p><button id=add onclick="out.append(' Added')">Add</button> <label>Note <input id=note></label>
<label>Size <select id=size><option>Small<option>Large</select></label> <label>File <input id=file type=file></label>
<button id=ask onclick="out.append(confirm('Sure?'))">Ask</button> <b id=bean draggable=true>Bean</b>
<p id=out ondragover="return false" ondrop="out.append(' Dropped')">Log:</p><script>console.log('Ready')</script>`

// input is one size of work.
type input struct{ page, file, pdf, message string }

// feature is a call, with words that its result must have.
type feature struct {
	name, tool, says string
	args             args
	// before is called first and after last, and neither is timed.
	before, after *request
	// lacks names an interface that does not have it.
	lacks string
	// command does the same at a terminal, with the message on stdin, where the feature has one of its own.
	command []string
}

// features takes the address of a running browser.
func (in input) features(running string) []feature {
	closing, launching := &request{"session_close", args{"session_id": "default"}}, &request{"electron_launch", args{"app": "notes"}}
	return []feature{
		{name: "navigate", args: args{"url": in.page}, says: "HTTP 200"},
		{name: "snapshot", says: "Note"},
		{name: "snapshot with `find`", tool: "snapshot", args: args{"find": "channel"}, says: "channel"},
		{name: "extract", says: "Log:"},
		{name: "extract of a PDF", tool: "extract", says: "Log:", before: &request{"navigate", args{"url": in.pdf}}},
		{name: "screenshot", says: "creenshot"},
		{name: "screenshot with `refs`", tool: "screenshot", args: args{"refs": true}, says: "refs"},
		{name: "screenshot as a PDF", tool: "screenshot", args: args{"format": "pdf"}, says: "as a PDF"},
		{name: "click", args: args{"target": "#add"}, says: "Added"},
		{name: "hover", args: args{"target": "#note"}, says: "Hovered"},
		{name: "drag", args: args{"from": "#bean", "to": "#out"}, says: "Dropped"},
		{name: "scroll", args: args{"direction": "down"}, says: "Scrolled"},
		{name: "type", args: args{"target": "#note", "text": "rye"}, says: "rye"},
		{name: "fill_form", args: args{"fields": []args{{"target": "#note", "value": "rye"}, {"target": "#size", "value": "Large"}}}, says: "Large"},
		{name: "select", args: args{"target": "#size", "values": []string{"Large"}}, says: "Large"},
		{name: "press", args: args{"target": "#note", "key": "x"}, says: ": x"},
		{name: "upload", args: args{"target": "#file", "files": []string{in.file}}, says: filepath.Base(in.file)},
		{name: "dialog", args: args{"accept": true}, says: "true", before: &request{"click", args{"target": "#ask"}}},
		{name: "wait_for", args: args{"text": "Log:"}, says: "holds"},
		{name: "tabs", args: args{"action": "list"}, says: "Notes"},
		{name: "resize", args: args{"width": 900, "height": 700}, says: "900"},
		{name: "emulate", args: args{"device": "pixel"}, says: "pixel", after: &request{"emulate", args{"device": "none"}}},
		{name: "evaluate", args: args{"expression": "document.title"}, says: "Notes"},
		{name: "console", says: "Ready"},
		{name: "network", says: "200"},
		{name: "route", args: args{"url": "/made", "body": "Hello"}, says: "made"},
		{name: "record a HAR", tool: "record", args: args{"kind": "har", "action": "stop"}, says: ".har", before: &request{"record", args{"kind": "har", "action": "start"}}},
		{name: "performance", says: "ms"},
		{name: "audit_accessibility", says: "lang"},
		{name: "generate_pom", args: args{"language": "typescript"}, says: "class"},
		{name: "site_info", says: "Note"},
		{name: "accomplish_task", args: args{"task": "Press Add", "url": in.page}, says: "Pressed", lacks: "Flow", after: closing,
			command: []string{"task", "Press Add", "--url", in.page}},
		{name: "export_flow", says: "tapOn", before: &request{"click", args{"target": "#add"}}, after: closing},
		{name: "browser_status", says: "Chrom"},
		{name: "attach", args: args{"url": running}, says: "blank tab", after: closing},
		{name: "electron_launch", args: launching.args, says: "Notes", after: closing},
		{name: "electron_eval_main", args: args{"expression": "1000 + 234"}, says: "1234", before: launching, after: closing},
		{name: "prompt", args: args{"provider": "claude", "message": in.message}, says: "tides", command: []string{"prompt", "claude"}},
		{name: "prompt with `dry_run`", tool: "prompt", args: args{"provider": "claude", "message": "Review this", "files": []string{in.file}, "dry_run": true}, says: "tokens",
			command: []string{"prompt", "claude", "--dry-run", "--file", in.file}},
		{name: "compare", args: args{"providers": []string{"claude", "mistral"}, "message": in.message}, says: "tides", command: []string{"compare", "claude,mistral"}},
		{name: "history", args: args{"query": "tides"}, says: "tides", command: []string{"runs", "search", "tides"}},
	}
}

// way is an interface by which an agent calls a tool.
type way struct {
	name string
	bed  *testbed.Bed
	wrap func(tool string, given args) (string, args)
}

func directly(tool string, given args) (string, args) { return tool, given }

func inFlow(tool string, given args) (string, args) {
	return "run_flow", args{"flow": fmt.Sprintf("- call: {tool: %s, args: %s, as: GOT}", tool, jsontext.Encode(given))}
}

func inScript(tool string, given args) (string, args) {
	return "run", args{"code": fmt.Sprintf("async (browser) => JSON.stringify(await browser.call(%q, %s)).slice(0, 5000)", tool, jsontext.Encode(given))}
}

func (w way) time(b *testing.B, f feature, page string) time.Duration {
	w.bed.Must("navigate", args{"url": page})
	if f.before != nil {
		w.bed.Must(f.before.tool, f.before.args)
	}
	if f.after != nil {
		defer w.bed.Must(f.after.tool, f.after.args)
	}
	given := args{}
	maps.Copy(given, f.args)
	tool, wrapped := w.wrap(cmp.Or(f.tool, f.name), given)
	started := time.Now()
	result, err := w.bed.Session.CallTool(b.Context(), testbed.Params(tool, wrapped))
	took, shown := time.Since(started), string(jsontext.Encode(result))
	if err != nil || result.IsError || !strings.Contains(shown, f.says) && !strings.Contains(shown, "outputs are too long") {
		b.Errorf("%s by %s: want %q in:\n%.600s %v", f.name, w.name, f.says, shown, err)
	}
	return took
}

func serveDocument(b *testing.B, name string) (address, path string) {
	path = filepath.Join(build.Default.GOROOT, "doc", name)
	document, err := os.ReadFile(path)
	if err != nil {
		b.Skip(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, form+string(document)) }))
	b.Cleanup(server.Close)
	return server.URL, path
}

// serveModel answers at once, with one reply that is both the plan and its only step.
func serveModel(b *testing.B) string {
	const plan, done = `{"steps": ["press"], "success": [{"text": ": Added"}], "action": "click", "id": "add"}`, `{"action": "done", "summary": "Pressed"}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked, _ := io.ReadAll(r.Body)
		reply := map[bool]string{false: plan, true: done}[strings.Contains(string(asked), "Log: Added")]
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(jsontext.Encode(args{"choices": []args{{"message": args{"role": "assistant", "content": reply}}}}))
	}))
	b.Cleanup(server.Close)
	return server.URL
}

// servePrint has the server print a page into a folder, and serves that file.
func servePrint(b *testing.B, bed *testbed.Bed, page, path string) string {
	bed.Must("navigate", args{"url": page})
	bed.Must("screenshot", args{"path": path})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) }))
	b.Cleanup(server.Close)
	return server.URL
}

// BenchmarkInterfaces prints the median time of each feature through each interface, on a small input and a large one.
func BenchmarkInterfaces(b *testing.B) {
	web, home := sites.Start(b), b.TempDir()
	for _, provider := range []string{"claude", "mistral"} {
		web.Script(provider, sites.Script{Answer: "Spring tides follow the full moon."})
	}
	inputs := []input{{message: "When are the tides highest?"}, {message: strings.Repeat("A line about the harbour, for a long prompt.\n", 2300) + "Why?"}}
	inputs[0].page, inputs[0].file = serveDocument(b, "go_mem.html")
	inputs[1].page, inputs[1].file = serveDocument(b, "go_spec.html")
	policy := filepath.Join(b.TempDir(), "policy.yaml")
	if err := os.WriteFile(policy, []byte("extends: permissive\nallow_operations: [AttachBrowser, ExecuteInMain]\nmax_risk: 9\nallow_pairs: [{from: '*', to: '*'}]"), 0o600); err != nil {
		b.Fatal(err)
	}
	flags := append(web.Flags(), "--min-interval", "0s", "--policy", policy, "--tools", "all", "--allow-dir", filepath.Dir(inputs[0].file))
	project, _ := testbed.ElectronProject(b)
	prints, running := b.TempDir(), testbed.StartRunning(b).Endpoint
	flags = append(flags, "--allow-dir", prints, "--allow-app", "notes="+project, "--task-model", "openai:scripted")
	b.Setenv("OPENAI_BASE_URL", serveModel(b))
	b.Setenv("OPENAI_API_KEY", "")
	stdio := testbed.StartIn(b, home, flags...)
	for i, in := range inputs {
		inputs[i].pdf = servePrint(b, stdio, in.page, filepath.Join(prints, fmt.Sprint(i, ".pdf")))
	}
	ways := []way{
		{"stdio", stdio, directly}, {"HTTP", testbed.StartHTTP(b, flags...).Client("bench", "2025-06-18", nil), directly},
		{"Flow", stdio, inFlow}, {"Script", stdio, inScript},
	}
	measured := []figures{{}, {}}
	for b.Loop() {
		for size, in := range inputs {
			for _, f := range in.features(running) {
				for _, w := range ways {
					if w.name != f.lacks {
						measured[size].add(row{name: f.name + w.name}, w.time(b, f, in.page))
					}
				}
				if f.command != nil {
					cmd := testbed.Command(b, home, slices.Concat(flags, f.command)...)
					measured[size].add(row{name: f.name + "Command"}, timed(b, cmd, in.message, f.says))
				}
			}
		}
	}
	fmt.Print("| Feature | stdio | HTTP | Flow | Script | Command |\n|---|--:|--:|--:|--:|--:|\n")
	for _, f := range inputs[0].features(running) {
		fmt.Print("| ", f.name, " |")
		for _, name := range []string{"stdio", "HTTP", "Flow", "Script", "Command"} {
			if r := (row{name: f.name + name}); len(measured[0][r]) > 0 {
				fmt.Print(" ", shown(measured[0].median(r)), "; ", shown(measured[1].median(r)))
			}
			fmt.Print(" |")
		}
		fmt.Println()
	}
}
