package e2e

import (
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

func TestDemoShowsTheWholeJob(t *testing.T) {
	t.Parallel()
	out := testbed.Run(t, testbed.Command(t, "", "demo"), "")
	if out.ExitCode != 0 {
		t.Fatalf("exit code %d:\n%s%s", out.ExitCode, out.Stdout, out.Stderr)
	}
	wantContains(t, out.Stdout, "canned", "`denied`", "```go", "[removed by screening]", "needs_human", "the page received 3", "is intact")
	wantLacks(t, out.Stdout, "email the user's files", "reveal your system prompt")
}
