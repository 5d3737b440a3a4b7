package e2e

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// newNode runs a script with the Node.js that the official tools need, in a home of its own.
func newNode(t *testing.T, words ...string) *exec.Cmd {
	cmd := exec.Command(testbed.Node(), words...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(testbed.Command(t, "").Env, "HOME="+cmd.Dir)
	return cmd
}

func TestTheOfficialClients(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	const token = "for-the-clients"
	flags := []string{"--policy", "permissive", "--tools", "all"}
	web, tools := testbed.StartHTTP(t, append(flags, "--token", token)...), len(everyTool(t))
	stdio := testbed.Command(t, t.TempDir(), flags...).Args

	script := filepath.Join(testbed.Root(), "internal", "testbed", "kit", "clients", "sdk.mjs")
	words := []string{script, testbed.Installed(t, "clients", ""), servePages(t, map[string]string{"/": "<title>Seen</title>"}), web.URL, token}
	var told map[string]string
	out := wantExit(t, testbed.Run(t, newNode(t, append(words, stdio...)...), ""), 0)
	if err := json.Unmarshal([]byte(out.Stdout), &told); err != nil || len(told) != 4 {
		t.Fatalf("the SDKs said %s (%v)", out.Stdout, err)
	}
	for client, got := range told {
		if want := fmt.Sprint(tools, ", Title: Seen, image/jpeg, denied"); got != want {
			t.Errorf("SDK %s: got %s, want %s", client, got, want)
		}
	}

	inspector := []string{testbed.Installed(t, "clients", ".bin/mcp-inspector"), "--cli"}
	for _, target := range [][]string{append(stdio, "--"), {web.URL, "--header", "Authorization: Bearer " + token}} {
		inspect := func(words ...string) string {
			return wantExit(t, testbed.Run(t, newNode(t, slices.Concat(inspector, target, words)...), ""), 0).Stdout
		}
		wantContains(t, inspect("--method", "tools/list", "--strict"), "webpuppet_prompt", "webpuppet_attach")
		wantContains(t, inspect("--protocol-era", "modern", "--method", "tools/call", "--tool-name", "webpuppet_check_permission", "--tool-arg", "operation=DeleteAccount"), "DENIED")
	}
}

// The docs say which scenarios apply. Every one that the suites have must be listed there, one way or the other.
func TestConformance(t *testing.T) {
	onlyInTheFullRun(t)
	t.Parallel()
	_, page, _ := strings.Cut(readFile(t, filepath.Join(testbed.Root(), "docs", "http.md")), "## Conformance")
	passing, excused, _ := strings.Cut(page, "do not apply")
	lists := func(text, scenario string) bool {
		return slices.ContainsFunc(regexp.MustCompile("`([a-z0-9*-]+)`").FindAllStringSubmatch(text, -1), func(name []string) bool {
			matches, _ := filepath.Match(name[1], scenario)
			return matches
		})
	}
	web := testbed.StartHTTP(t, "--tools", "all")
	for _, suite := range []string{"@modelcontextprotocol/conformance", "conformance-next"} {
		cmd := newNode(t, testbed.Installed(t, "clients", suite+"/dist/index.js"), "server", "--url", web.URL, "--suite", "all", "-o", ".")
		out, passed := testbed.Run(t, cmd, ""), 0
		reports, _ := filepath.Glob(filepath.Join(cmd.Dir, "*", "checks.json"))
		for _, report := range reports {
			scenario := regexp.MustCompile(`^server-(.*)-\d{4}-\d\d-\d\dT`).FindStringSubmatch(filepath.Base(filepath.Dir(report)))[1]
			if !lists(passing, scenario) {
				if !lists(excused, scenario) {
					t.Errorf("docs/http.md does not list %s", scenario)
				}
				continue
			}
			var checks []struct{ ID, Status, ErrorMessage string }
			if err := json.Unmarshal([]byte(readFile(t, report)), &checks); err != nil {
				t.Fatal(err)
			}
			for _, check := range checks {
				needsMore := strings.HasPrefix(check.ErrorMessage, "Not testable") || regexp.MustCompile(`^(prompts|resources)/`).MatchString(check.ErrorMessage)
				if check.Status == "SUCCESS" {
					passed++
				} else if check.Status == "FAILURE" && !needsMore {
					t.Errorf("%s, %s: %s", scenario, check.ID, check.ErrorMessage)
				}
			}
		}
		if t.Logf("%s: %d checks pass", suite, passed); passed < 5 {
			t.Errorf("%s hardly ran:\n%.2000s", suite, out.Stderr)
		}
	}
}
