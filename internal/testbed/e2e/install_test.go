package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/install"
	"github.com/webpuppet/webpuppet/internal/testbed"
)

// awayFromClients gives a command a user's home of its own, so that it finds no real client's config.
func awayFromClients(cmd *exec.Cmd, home string) *exec.Cmd {
	cmd.Env = append(cmd.Env, "HOME="+home, "USERPROFILE="+home, "APPDATA=", "LOCALAPPDATA=", "XDG_CONFIG_HOME=",
		"CODEX_HOME=", "CLAUDE_CONFIG_DIR=", "COPILOT_HOME=", "VSCODE_PORTABLE=")
	return cmd
}

func TestTheRegisteredCommandServesWithOnlyItsOwnEnvironment(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	run := func(code int, words ...string) string {
		t.Helper()
		cmd := awayFromClients(testbed.Command(t, "data", append([]string{"install"}, words...)...), home)
		cmd.Dir = home
		out := wantExit(t, testbed.Run(t, cmd, ""), code)
		return out.Stdout + out.Stderr
	}
	wantContains(t, run(1, "emacs"), "there are vscode, claude-desktop")
	wantContains(t, run(1, "cursor", "--tools", "pag"), `no toolset "pag"`)
	wantContains(t, run(1, "claude-desktop", "--skill"), "no folder of skills")
	wantContains(t, run(0, "cursor", "--skill", "--dry-run"), "Would register", "Would write the skill")
	if written, _ := os.ReadDir(home); len(written) > 0 {
		t.Fatalf("a refusal or a dry run wrote %v", written)
	}

	writeFile(t, filepath.Join(home, "mine.yaml"), "version: 1\nextends: permissive\n")
	given := []string{"cursor", "--skill", "--policy", "mine.yaml", "--tools", "page"}
	wantContains(t, run(0, given...), "Registered", "Wrote the skill")
	wantContains(t, run(0, given...), "already registered", "skill is already")

	var config struct {
		Servers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		} `json:"mcpServers"`
	}
	text, _ := os.ReadFile(filepath.Join(home, ".cursor", "mcp.json"))
	if err := json.Unmarshal(text, &config); err != nil {
		t.Fatal(err)
	}
	entry := config.Servers["webpuppet"]
	server := exec.Command(entry.Command, entry.Args...)
	server.Dir, server.Env = t.TempDir(), []string{"GORACE=atexit_sleep_ms=0"}
	for name, value := range entry.Env {
		server.Env = append(server.Env, name+"="+value)
	}
	bed := testbed.Connect(t, filepath.Join(home, "data"), server, nil)
	wantContains(t, bed.Must("check_permission", args{"operation": "Click"}).Content, "ALLOWED")
	if len(bed.Audit()) == 0 {
		t.Error("the server does not use the home that was given")
	}
	listed, err := bed.Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	unconditional := regexp.MustCompile(`.*where the server lists them.*`).ReplaceAllString(install.Skill, "")
	for _, name := range regexp.MustCompile(`webpuppet_[a-z_]+`).FindAllString(unconditional, -1) {
		if !slices.ContainsFunc(listed.Tools, func(tool *mcp.Tool) bool { return tool.Name == name }) {
			t.Errorf("the skill names %s, which is not listed", name)
		}
	}

	wantContains(t, run(0, "cursor", "--uninstall"), "Removed webpuppet", "Removed the skill")
	if text, _ := os.ReadFile(filepath.Join(home, ".cursor", "mcp.json")); strings.Contains(string(text), "webpuppet") {
		t.Errorf("the entry is still there:\n%s", text)
	}
}
