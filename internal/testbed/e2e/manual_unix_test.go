//go:build unix

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// inShell runs a line of the manual in a home, where webpuppet-mcp is the server under test.
func inShell(t *testing.T, home, line string) string {
	t.Helper()
	ours := testbed.Command(t, home)
	cmd := exec.Command("bash", append([]string{"-o", "pipefail", "-c", `ours=("$@"); webpuppet-mcp() { "${ours[@]}" "$@"; }; ` + line, "bash"}, ours.Args...)...)
	cmd.Dir, cmd.Env = home, ours.Env
	out := testbed.Run(t, cmd, "")
	if out.ExitCode != 0 && !strings.Contains(out.Stdout, "DENIED") {
		t.Errorf("%s\nexit code %d: %s%s", line, out.ExitCode, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

func TestTheManualsOfflineCommandsRun(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	if err := os.CopyFS(home, os.DirFS("testdata/homes/1")); err != nil {
		t.Fatal(err)
	}
	offline := regexp.MustCompile(`(?m)^((?:.*\| )?webpuppet-mcp (?:audit|runs|policy|screen)\b.*|head .*)\n(?:# (.*))?`)
	found := offline.FindAllStringSubmatch(strings.Join(testbed.Examples(t, "", "sh"), ""), -1)
	if len(found) < 9 {
		t.Fatalf("only %d commands were found", len(found))
	}
	firstHash := regexp.MustCompile(`"hash":"(\w+)"`).FindStringSubmatch(readFile(t, filepath.Join(home, "audit", "000000000001.jsonl")))[1]
	for _, example := range found {
		line, prints := strings.ReplaceAll(example[1], "RUN_ID", "r_zrlbfqmgyiugysy2"), example[2]
		if strings.HasPrefix(line, "head") {
			prints = firstHash
		}
		wantContains(t, inShell(t, home, line), prints)
	}
}

// A YAML example is a flow if it has steps, and the file that its first line names. Any other is a policy or a configuration.
func TestTheManualsFilesAreRead(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	for _, app := range []string{"Documents/outbox", "src/notes", "Applications/Notes.app"} {
		writeFile(t, filepath.Join(home, app, "package.json"), "{}")
	}
	writeFile(t, filepath.Join(home, "my-policy.yaml"), "extends: secure")
	writeFile(t, filepath.Join(home, "mine.rego"), strings.Join(testbed.Examples(t, "", "rego"), ""))
	var configs []string
	for _, text := range testbed.Examples(t, "", "yaml") {
		switch named := regexp.MustCompile(`^# (providers/\S+)`).FindStringSubmatch(text); {
		case strings.Contains(text, "\n---\n"):
		case named != nil:
			writeFile(t, filepath.Join(home, named[1]), text)
		case strings.Contains(text, "allow_operations"):
			writeFile(t, filepath.Join(home, "policy.yaml"), text)
			allowed := regexp.MustCompile(`allow_operations: \[(\w+)`).FindStringSubmatch(text)[1]
			wantContains(t, inShell(t, home, "webpuppet-mcp policy show --policy policy.yaml"), allowed)
		default:
			configs = append(configs, strings.NewReplacer("~/", home+"/", "/Applications", home+"/Applications").Replace(text))
		}
	}
	for _, text := range configs {
		writeFile(t, filepath.Join(home, "config.yaml"), text)
		wantContains(t, inShell(t, home, "webpuppet-mcp policy check Navigate https://chat.example.com/"), "ALLOWED")
	}
	wantContains(t, inShell(t, home, "webpuppet-mcp policy check Navigate https://shop.example.com/admin --allow-domain shop.example.com --rego mine.rego"), "off limits")
}

func TestTheManualsFlowScriptAndRoutesRun(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	origin := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><input class=new-todo placeholder=Search><p class=todo-count></p><script>
			const [field, count] = document.querySelectorAll('input, p');
			field.onkeydown = (event) => {
				if (event.key !== 'Enter') return;
				document.body.append(Object.assign(document.createElement('a'), {href: '#', textContent: field.value + ', 1 kg'}));
				count.textContent = document.links.length + ' items left';
			};</script>`)
	})
	here := strings.NewReplacer("https://shop.example.com", origin, "https://example.com", origin, "http://localhost:3000", origin)
	bed := testbed.Start(t, "--tools", "page,debug,flow,script", "--policy", "permissive")
	for _, flow := range testbed.Examples(t, "", "yaml") {
		if strings.Contains(flow, "\n---\n") {
			wantStatus(t, bed.Must("run_flow", args{"flow": here.Replace(flow)}), "complete")
		}
	}
	wantContains(t, bed.Must("run", args{"code": here.Replace(testbed.Examples(t, "flows.md", "js")[0])}).Content, "2 items left")
	for line := range strings.Lines(here.Replace(testbed.Examples(t, "debugging.md", "json")[0])) {
		var route args
		if err := json.Unmarshal([]byte(line), &route); err != nil {
			t.Fatal(err)
		}
		bed.Must("route", route)
	}
	wantContains(t, bed.Must("route", args{"action": "list"}).Content, "/api/items", "/app.js")
}
