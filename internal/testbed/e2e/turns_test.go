package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

// toTheEnd follows a run through as many calls as it takes.
func toTheEnd(bed *testbed.Bed, reply testbed.Reply) testbed.Reply {
	for reply.Status == work.Running {
		reply = bed.Call("result", args{"run_id": reply.RunID})
	}
	return reply
}

func TestWhatKeepsATurn(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, home := sites.Start(t), t.TempDir()
	origin := servePages(t, map[string]string{
		"/":       "<title>Plain</title><button>Open</button>",
		"/choice": "<select><option>a<option>b</select><input type=checkbox>",
		"/wizard": `<input><button onclick="window.saved = this.previousSibling.value; this.previousSibling.remove()">Next</button>`,
	})
	flags := siteFlags(web, "--allow-domain", origin, "--profile-wait", "0s", "--tools", "page")
	const acting = "allow_operations: [TypeText, Click]\n"
	policyFile := func(text string) string { return writeFile(t, filepath.Join(t.TempDir(), "policy.yaml"), text) }
	holder := testbed.StartIn(t, home, append(flags, "--policy", policyFile(acting))...)
	var questions atomic.Int64
	rival := testbed.Connect(t, home, testbed.Command(t, home, append(flags, "--policy", policyFile("ask_operations: [Navigate]"))...), &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			questions.Add(1)
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
		},
	})
	// wantWait has the rival wait for a reason, and then lets it have the browser.
	wantWait := func(t *testing.T, reason string, release func()) {
		questions.Store(0)
		waiting := rival.For(t).Must("navigate", args{"url": origin})
		wantStatus(t, waiting, work.Running)
		wantContains(t, waiting.Content, reason)
		release()
		if wantContains(t, toTheEnd(rival.For(t), waiting).Content, "Plain"); questions.Load() != 1 {
			t.Errorf("one call put %d questions", questions.Load())
		}
	}

	for name, c := range map[string]struct {
		page string
		fill func(*testbed.Bed)
	}{
		"a choice": {"/choice", func(bed *testbed.Bed) {
			bed.Must("fill_form", args{"fields": []args{{"target": "select", "value": "b"}}})
		}},
		"a tick": {"/choice", func(bed *testbed.Bed) { bed.Must("click", args{"target": "input"}) }},
		"a wizard's earlier step": {"/wizard", func(bed *testbed.Bed) {
			bed.Must("type", args{"target": "input", "text": "Ada"})
			bed.Must("click", args{"target": "button"})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			bed := holder.For(t)
			bed.Must("navigate", args{"url": origin + c.page})
			c.fill(bed)
			wantWait(t, "filled form", func() {
				bed.Must("navigate", args{"url": origin})
			})
		})
	}
	t.Run("a prompt that waits for the human", func(t *testing.T) {
		bed := holder.For(t)
		web.Script("chatgpt", sites.Script{SignedOut: true})
		wantStatus(t, bed.Call("prompt", args{"provider": "chatgpt", "message": "Hello"}), work.NeedsHuman)
		wantWait(t, "waits for the human", func() { bed.Must("intervention_complete", args{"success": false}) })
	})
	t.Run("not a session's endless prompts", func(t *testing.T) {
		bed := holder.For(t)
		web.Script("claude", heldMidway)
		prompt := args{"provider": "claude", "message": "One", "session_id": bed.OpenSession(nil), "wait_seconds": 0}
		first := startHeld(t, web, bed, prompt)
		var second testbed.Reply
		wantWait(t, "in use", func() {
			web.Script("gemini", sites.Script{Answer: "Later."})
			testbed.Until(t, "new prompts to be held back", func() bool {
				second = bed.Must("prompt", args{"provider": "gemini", "message": "Two", "session_id": "default", "wait_seconds": 3})
				return strings.Contains(second.Progress, "has the next turn")
			})
			web.Release("claude")
		})
		wantAnswer(t, toTheEnd(bed, first), twoHalves)
		wantAnswer(t, toTheEnd(bed, second), "Later.")
	})
	t.Run("an idle neighbour's edit does not cut a prompt", func(t *testing.T) {
		bed, theirs := holder.For(t), policyFile(acting)
		neighbour := testbed.StartIn(t, home, append(flags, "--policy", theirs)...)
		neighbour.Must("navigate", args{"url": origin})
		web.Script("claude", heldMidway)
		running := startHeld(t, web, bed, args{"provider": "claude", "message": "Three"})
		writeFile(t, theirs, fmt.Sprintf("deny_domains: [claude.ai, %q]\n", origin))
		neighbour.Fails("denied", "navigate", args{"url": origin})
		web.Release("claude")
		wantAnswer(t, toTheEnd(bed, running), twoHalves)
	})
}
