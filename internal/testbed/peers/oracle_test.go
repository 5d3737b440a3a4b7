package peers

import (
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

var dryRun = row{"A dry run on 2,000 source files, ms", 0.5}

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
func timed(t testing.TB, cmd *exec.Cmd, dir, says string) time.Duration {
	t.Helper()
	cmd.Dir = dir
	started := time.Now()
	out := testbed.Run(t, cmd, "")
	if out.ExitCode != 0 || !strings.Contains(out.Stdout, says) {
		t.Fatalf("%s: want %q in:\n%.2000s\n%.2000s", cmd, says, out.Stdout, out.Stderr)
	}
	return time.Since(started)
}

// BenchmarkPeersOracle gives both the same dry run, one command at a time.
func BenchmarkPeersOracle(b *testing.B) {
	tree, home := sourceTree(b), b.TempDir()
	ours, theirs := figures{}, figures{}
	for b.Loop() {
		ours.add(dryRun, timed(b, testbed.Command(b, home, "prompt", "chatgpt", "Review this", "--dry-run", "--file", "src"), tree, "2000 files"))
		theirs.add(dryRun, timed(b, oracle(b, "--dry-run", "-p", "Review this", "--file", "src"), tree, "[preview]"))
	}
	ratio := ours.median(dryRun) / theirs.median(dryRun)
	fmt.Print("| Work | webpuppet-mcp | oracle | Ratio | Target |\n|---|--:|--:|--:|--:|\n")
	if fmt.Printf("| %s | %s | %s | %.3f | %g |\n", dryRun.name, shown(ours.median(dryRun)), shown(theirs.median(dryRun)), ratio, dryRun.target); ratio > dryRun.target {
		b.Errorf("%s: %.2f of oracle's; the target is %g", dryRun.name, ratio, dryRun.target)
	}
}
