package peers

import (
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

var (
	dryRun    = row{"A dry run on 2,000 source files, ms", 0.5}
	addedTime = row{"Time added to a prompt, ms", 0.06}
)

func oracle(t testing.TB, words ...string) *exec.Cmd {
	node := filepath.Join(testbed.Root(), ".cache", "node-24", "bin", "node")
	cmd := exec.Command(node, append([]string{testbed.Installed(t, "oracle", "@steipete/oracle/dist/bin/oracle-cli.js"), "--engine", "browser", "-m", "gpt-5.5"}, words...)...)
	cmd.Env = append(testbed.NoWayOut(t), "HOME="+t.TempDir(), "NODE_USE_ENV_PROXY=1")
	return cmd
}

var skippedByOracle = regexp.MustCompile(`/(build|dist|coverage|tmp)/`)

// sourceTree copies the first 2,000 files of Go's own source that have less than 20 KB.
func sourceTree(t testing.TB) string {
	root, source, count := t.TempDir(), os.DirFS(build.Default.GOROOT), 0
	_ = fs.WalkDir(source, "src", func(name string, _ fs.DirEntry, _ error) error {
		if data, _ := fs.ReadFile(source, name); strings.HasSuffix(name, ".go") && len(data) < 20_000 && !strings.Contains(name, "testdata") && !skippedByOracle.MatchString(name) {
			_ = os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o700)
			if err := os.WriteFile(filepath.Join(root, name), data, 0o600); err != nil {
				t.Fatal(err)
			} else if count++; count == 2000 {
				return fs.SkipAll
			}
		}
		return nil
	})
	return root
}

// timed runs a command that must succeed and say something.
func timed(t testing.TB, cmd *exec.Cmd, stdin, says string) time.Duration {
	t.Helper()
	started := time.Now()
	out := testbed.Run(t, cmd, stdin)
	if out.ExitCode != 0 || !strings.Contains(out.Stdout, says) {
		t.Fatalf("%s: want %q in:\n%.2000s\n%.2000s", cmd, says, out.Stdout, out.Stderr)
	}
	return time.Since(started)
}

// BenchmarkPeersOracle gives both one command at a time. For a prompt each has a browser running already.
func BenchmarkPeersOracle(b *testing.B) {
	const answer = "Springs follow the full moon."
	tree, web, home := sourceTree(b), sites.Start(b), b.TempDir()
	web.Script("chatgpt", sites.Script{Layout: sites.Earlier, Answer: answer, FirstDelay: 2 * time.Second})
	browser := testbed.StartRunning(b, web.BrowserFlags()...)
	flags := append(web.Flags(), "--min-interval", "0s")
	testbed.StartIn(b, home, flags...).Must("prompt", testbed.Args{"provider": "chatgpt", "message": "Start the browser"})
	ours, theirs := figures{}, figures{}
	b.Chdir(tree)
	added := func(cmd *exec.Cmd) time.Duration {
		took := timed(b, cmd, "", answer)
		last := slices.MaxFunc(web.Received("chatgpt"), func(x, y sites.Prompt) int { return x.Time.Compare(y.Time) })
		return took - last.LastChange.Sub(last.Pressed)
	}
	for round := 0; b.Loop(); round++ {
		message := fmt.Sprint("Question ", round)
		ours.add(dryRun, timed(b, testbed.Command(b, home, "prompt", "chatgpt", message, "--dry-run", "--file", "src"), "", "2000 files"))
		theirs.add(dryRun, timed(b, oracle(b, "--dry-run", "-p", message, "--file", "src"), "", "[preview]"))
		ours.add(addedTime, added(testbed.Command(b, home, append(flags, "prompt", "chatgpt", message)...)))
		theirs.add(addedTime, added(oracle(b, "--remote-chrome", strings.TrimPrefix(browser.Endpoint, "http://"), "--browser-model-strategy", "ignore",
			"--browser-archive", "never", "--browser-no-cookie-sync", "--no-notify", "--wait", "-p", message)))
	}
	fmt.Print("| Work | webpuppet-mcp | oracle | Ratio | Target |\n|---|--:|--:|--:|--:|\n")
	for _, r := range []row{dryRun, addedTime} {
		ratio := ours.median(r) / theirs.median(r)
		if fmt.Printf("| %s | %s | %s | %.3f | %g |\n", r.name, shown(ours.median(r)), shown(theirs.median(r)), ratio, r.target); ratio > r.target {
			b.Errorf("%s: %.2f of oracle's; the target is %g", r.name, ratio, r.target)
		}
	}
}
