//go:build unix

package e2e

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

func TestACommandAsksAtItsTerminal(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, home := sites.Start(t), t.TempDir()
	flags := siteFlags(web, "prompt", "claude", "--policy", writeFile(t, filepath.Join(home, "ask.yaml"), "ask_operations: [SendPrompt]"))

	detached := testbed.Command(t, home, flags...)
	detached.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	wantContains(t, wantExit(t, testbed.Run(t, detached, "y\n"), 1).Stderr, "no terminal at which to ask")

	for _, answer := range []struct{ typed, outcome string }{{"\n", "did not approve"}, {"Y\n", "That is the whole answer."}} {
		cmd := testbed.Command(t, home, append(flags, "Hello")...)
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		screen := bufio.NewReader(terminal)
		var shown string
		for !strings.HasSuffix(shown, "[y/N]") && err == nil {
			var more string
			more, err = screen.ReadString(']')
			shown += more
		}
		wantContains(t, shown, "Allow SendPrompt", "Site: https://claude.ai/new")
		_, _ = io.WriteString(terminal, answer.typed)
		rest, _ := io.ReadAll(screen)
		wantContains(t, string(rest), answer.outcome)
		_, _ = cmd.Wait(), terminal.Close()
	}
	wantSent(t, web, "claude", "Hello")
}
