package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %.80q (%v)", path, got, err)
	}
}

func TestNoToolReplacesTheOwnersFiles(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	home, origin := t.TempDir(), servePages(t, map[string]string{"/": "<title>Shop</title><button>Save</button>"})
	in := func(name string) string { return filepath.Join(home, name) }
	loaded := map[string]string{
		"policy.yaml": "extends: permissive", "artifacts/rules.yaml": "package webpuppet.custom\ndeny contains \"No\" if input.risk > 9",
		"words.yaml": "version: 1", "sites/shop.example/task.yaml": "- tapOn: Save",
	}
	for name, text := range loaded {
		writeFile(t, in(name), text)
	}
	bed := testbed.Connect(t, home, testbed.Command(t, home, "--tools", "core,page,flow,debug", "--allow-dir", home,
		"--policy", in("policy.yaml"), "--rego", in("artifacts/rules.yaml"), "--screening", in("words.yaml"), "--log-file", in("log.yaml")), nil)
	bed.Must("navigate", args{"url": origin})

	t.Run("what the server loads is closed", func(t *testing.T) {
		bed := bed.For(t)
		for _, name := range []string{"policy.yaml", "Policy.yaml", "artifacts/rules.yaml", "words.yaml", "screening.yaml", "sites/shop.example/task.yaml", "log.yaml"} {
			wantContains(t, bed.Fails("denied", "export_flow", args{"path": in(name), "overwrite": true}).Content, "own files")
			wantContains(t, bed.Fails("denied", "upload", args{"target": "button", "files": []string{in(name)}}).Content, "own files")
		}
		for name, text := range loaded {
			wantFile(t, in(name), text)
		}
	})
	t.Run("another file is replaced only with overwrite", func(t *testing.T) {
		bed := bed.For(t)
		bed.Must("record", args{"kind": "har", "action": "start"})
		for _, c := range []struct {
			tool, file string
			args       args
		}{
			{"export_flow", "mine.yaml", nil}, {"screenshot", "mine.png", nil},
			{"generate_pom", "mine.ts", args{"language": "typescript"}}, {"record", "mine.har", args{"kind": "har", "action": "stop"}},
		} {
			path := writeFile(t, in(c.file), "mine")
			wantContains(t, bed.Fails("invalid_argument", c.tool, withArgs(args{"path": path}, c.args)).Content, "already exists", "overwrite")
			wantFile(t, path, "mine")
			bed.Must(c.tool, withArgs(args{"path": path, "overwrite": true}, c.args))
			if now, _ := os.ReadFile(path); len(now) <= len("mine") {
				t.Errorf("%s left %q", c.tool, now)
			}
		}
		for range 2 {
			bed.Must("screenshot", args{"path": "again.png"})
		}
		bed.Fails("invalid_argument", "run_flow", args{"target": origin, "flow": fmt.Sprintf("- takeScreenshot: %q", in("mine.png"))})
		bed.Must("run_flow", args{"target": origin, "flow": fmt.Sprintf("- takeScreenshot: {path: %q, overwrite: true}", in("mine.png"))})
	})
	t.Run("a file that comes during a recording is kept", func(t *testing.T) {
		bed := bed.For(t)
		bed.Must("record", args{"kind": "har", "action": "start", "path": in("late.har")})
		writeFile(t, in("late.har"), "mine")
		wantContains(t, bed.Fails("invalid_argument", "record", args{"kind": "har", "action": "stop"}).Content, "already exists")
		wantFile(t, in("late.har"), "mine")
		bed.Must("record", args{"kind": "har", "action": "stop", "path": in("other.har")})
	})
}
