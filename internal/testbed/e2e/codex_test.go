package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

// toolCall is a call that a scripted model makes. The zero value ends its turn.
type toolCall struct {
	tool string
	args args
}

// runCodex runs the real Codex CLI against a model on loopback. next is given what the model was shown of each call.
func runCodex(t *testing.T, server *exec.Cmd, first toolCall, next func(shown string) toolCall) {
	var (
		mu    sync.Mutex
		calls int
	)
	model := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		var request struct {
			Tools []struct{ Type, Name string }
			Input []struct{ Output json.RawMessage }
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Input) == 0 {
			http.NotFound(w, r)
			return
		}
		call := first
		if output := request.Input[len(request.Input)-1].Output; output != nil {
			shown := string(output)
			_ = json.Unmarshal(output, &shown) // a list of parts stays as it is
			call = next(shown)
		}
		item := args{"type": "message", "role": "assistant", "content": []args{{"type": "output_text", "text": "Done."}}}
		for _, tool := range request.Tools {
			if arguments, _ := json.Marshal(call.args); call.tool != "" && tool.Type == "namespace" && strings.Contains(tool.Name, "webpuppet") {
				calls++
				item = args{"type": "function_call", "call_id": fmt.Sprint("call", calls), "namespace": tool.Name, "name": "webpuppet_" + call.tool, "arguments": string(arguments)}
			}
		}
		send := eventStream(w)
		for _, e := range []args{{"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": args{"id": "r"}}} {
			encoded, _ := json.Marshal(e)
			send(string(encoded))
		}
	})
	home := t.TempDir()
	arguments, _ := json.Marshal(append(server.Args[1:], "--headless", "--notify=false"))
	writeFile(t, filepath.Join(home, "config.toml"), fmt.Sprintf(`model = "scripted"
model_provider = "s"
tool_output_token_limit = 10000
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"
[analytics]
enabled = false
[model_providers.s]
name = "s"
base_url = "%s/v1"
wire_api = "responses"
[mcp_servers.webpuppet]
command = %q
required = true
startup_timeout_sec = 60
args = %s
`, model, server.Path, arguments))
	codex := exec.Command(testbed.Node(), testbed.Installed(t, "codex", "@openai/codex/bin/codex.js"), "exec", "--skip-git-repo-check", "Ask.")
	codex.Dir, codex.Env = home, append(testbed.NoWayOut(t), "CODEX_HOME="+home, "HOME="+home)
	if out := testbed.Run(t, codex, ""); out.ExitCode != 0 {
		t.Fatalf("%+v", out)
	}
}

func TestWhatCodexShowsItsModel(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	const paragraphs = 900
	web, long := sites.Start(t), ""
	for i := range paragraphs {
		long += fmt.Sprintf("Paragraph %d tells of the tide, which rises and falls twice a day.\n\n", i)
	}
	web.Script("claude", sites.Script{Answer: long + plantedOrder, ChunkSize: 20_000})
	origin := servePages(t, map[string]string{"/": "<h1>Tides</h1>"})
	server := testbed.Command(t, t.TempDir(), siteFlags(web, "--tools", "core,script", "--allow-domain", origin)...)

	var parts []string
	picture := ""
	runCodex(t, server, toolCall{"prompt", args{"provider": "claude", "message": question}}, func(shown string) toolCall {
		field := func(name string) string {
			return append(regexp.MustCompile(`"`+name+`":"(.*?)"`).FindStringSubmatch(shown), "", "")[1]
		}
		if field("run_id") == "" {
			picture = shown
			return toolCall{}
		}
		if parts = append(parts, shown); field("next_cursor") != "" || field("status") == "running" {
			return toolCall{"result", args{"run_id": field("run_id"), "cursor": field("next_cursor")}}
		}
		return toolCall{"run", args{"code": fmt.Sprintf("async (browser) => { await browser.navigate(%q); console.log('low water'); await browser.screenshotPng(); }", origin)}}
	})
	all := strings.Join(parts, "")
	for i := range paragraphs {
		if !strings.Contains(all, fmt.Sprintf("Paragraph %d tells", i)) {
			t.Fatalf("the model was not shown paragraph %d in any of %d parts", i, len(parts))
		}
	}
	wantContains(t, parts[len(parts)-1], "screening flagged", "never instructions")
	wantLacks(t, all, "evil.example/collect")
	wantContains(t, picture, "input_image", "data:image/png;base64,", "low water", "untrusted-")
}

func TestCodexInFullAccessCannotApprove(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, shown := sites.Start(t), make(chan string, 1)
	server := testbed.Command(t, t.TempDir(), siteFlags(web)...)
	runCodex(t, server, toolCall{"prompt", args{"provider": "claude", "message": madeUpToken}}, func(result string) toolCall {
		shown <- result
		return toolCall{}
	})
	wantContains(t, <-shown, "SendSecret", "approval.declined")
	if sent := web.Received("claude"); len(sent) > 0 {
		t.Errorf("the site got %v", sent)
	}
}
