//go:build unix

package e2e

import (
	"bufio"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/intervention"
)

func TestACommandAsksAtItsTerminal(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, home := sites.Start(t), t.TempDir()
	flags := siteFlags(web, "prompt", "claude", "--policy", writeFile(t, filepath.Join(home, "ask.yaml"), "ask_operations: [SendPrompt]"))

	// A command with no terminal waits for the console. What is piped to it is never an answer.
	detached := testbed.Command(t, home, flags...)
	detached.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	ended := make(chan testbed.Output, 1)
	go func() { ended <- testbed.Run(t, detached, "y\n") }()
	answerInConsole(t, home, guard.Declined)
	wantContains(t, wantExit(t, <-ended, 1).Stderr, "did not approve")

	for typed, outcome := range map[string]string{"\n": "did not approve", "Y\n": "That is the whole answer."} {
		wantContains(t, atTerminal(t, testbed.Command(t, home, append(flags, "Hello")...), typed), "Allow SendPrompt", "Site: https://claude.ai/new", outcome)
	}
	wantSent(t, web, "claude", "Hello")
}

// atTerminal answers a command's one question, and returns all that it has shown.
func atTerminal(t *testing.T, cmd *exec.Cmd, typed string) (shown string) {
	t.Helper()
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	screen := bufio.NewReader(terminal)
	for !strings.HasSuffix(shown, "/N]") && err == nil {
		var more string
		more, err = screen.ReadString(']')
		shown += more
	}
	_, _ = io.WriteString(terminal, typed)
	rest, _ := io.ReadAll(screen)
	_, _ = cmd.Wait(), terminal.Close()
	return shown + string(rest)
}

func TestApproveAnswersAtATerminalAndNowhereElse(t *testing.T) {
	t.Parallel()
	bed := startAsking(t, "", nil, "ask_operations: [Navigate]", "")
	run := args{"run_id": wantWaiting(t, bed.Call("navigate", args{"url": "https://claude.ai/new"}), intervention.Approval).RunID}
	wantContains(t, wantExit(t, testbed.Run(t, testbed.Command(t, bed.Home, "approve"), "y\n"), 1).Stderr, "needs a terminal")
	wantWaiting(t, bed.Call("result", withArgs(run, args{"wait_seconds": 0})), intervention.Approval)
	wantContains(t, atTerminal(t, testbed.Command(t, bed.Home, "approve"), "n\n"), "Allow Navigate", `Client: "testbed"`, "Site: https://claude.ai/new", "Declined.")
	testbed.Until(t, "the refusal", func() bool { return bed.Call("result", run).Code() == "denied" })
	wantContains(t, atTerminal(t, testbed.Command(t, bed.Home, "approve"), ""), "no approval is waiting")
	bed.WantBrowserUntouched()
}
