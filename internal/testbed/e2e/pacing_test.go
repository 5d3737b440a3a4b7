package e2e

import (
	"context"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

// These need a server of their own: one that keeps the manifests' intervals, and whose browser may die.
func TestPromptsArePacedReportedAndNotLostWithTheBrowser(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, home := sites.Start(t), t.TempDir()
	var progress atomic.Value
	progress.Store("")
	server := testbed.Connect(t, home, testbed.Command(t, home, web.Flags()...), &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress.Store(r.Params.Message) },
	})
	held := sites.Script{Answer: bothParts, Pauses: []sites.Pause{{At: len(firstPart), Held: true}}}
	firstPartShown := strconv.Itoa(len(firstPart)) + " characters so far"

	t.Run("the manifest's least interval lies between two prompts", func(t *testing.T) {
		l := &lane{T: t, bed: server.For(t), web: web, provider: "copilot", site: "copilot"}
		l.keepTab()
		for range 2 {
			wantAnswer(t, l.ask(sites.Script{Answer: "Yes."}, question), "Yes.")
		}
		sent := web.Received("copilot")
		if apart := sent[1].Pressed.Sub(sent[0].Pressed); apart < 3*time.Second {
			t.Errorf("the prompts were %s apart", apart)
		}
	})

	t.Run("a long prompt goes in at once, and progress is sent", func(t *testing.T) {
		l := &lane{T: t, bed: server.For(t), web: web, provider: "mistral", site: "mistral"}
		web.Script("mistral", held)
		prompt := strings.Repeat("Tell me more about the tides. ", 300) + "Thanks."
		replies := make(chan testbed.Reply, 1)
		go func() {
			replies <- l.bed.CallWith(&mcp.CallToolParams{
				Name: "webpuppet_prompt", Arguments: args{"provider": "mistral", "message": prompt}, Meta: mcp.Meta{"progressToken": "p"},
			})
		}()
		testbed.Until(t, "progress to tell of the answer", func() bool { return strings.Contains(progress.Load().(string), firstPartShown) })
		web.Release("mistral")
		wantAnswer(t, l.finish(<-replies), bothParts)
		l.wantSent(prompt)
		if keys := web.Received("mistral")[0].Keys; keys > 20 {
			t.Errorf("the prompt took %d key events", keys)
		}
	})

	t.Run("a run that loses its browser reads its conversation in a new one", func(t *testing.T) {
		l := &lane{T: t, bed: server.For(t), web: web, provider: "claude", site: "claude"}
		web.Script("claude", held)
		reply := l.bed.Call("prompt", args{"provider": "claude", "message": question, "wait_seconds": 0})
		testbed.Until(t, "the first part to show", func() bool {
			reply = l.bed.Call("result", args{"run_id": reply.RunID, "wait_seconds": 0})
			return strings.Contains(reply.Progress, firstPartShown) && reply.Conversation != ""
		})
		for _, pid := range victimsOf(server, "browser") {
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Kill()
			}
		}
		web.Release("claude")
		reply = l.finish(reply)
		wantAnswer(t, reply, bothParts)
		wantContains(t, reply.Content, "Nothing was sent again")
		l.wantSent(question)
	})
}

// Only a browser with a window has tabs that are hidden behind others.
func TestBackgroundTabKeepsWorking(t *testing.T) {
	t.Parallel()
	web, home := sites.Start(t), t.TempDir()
	cmd := testbed.Command(t, home, siteFlags(web, "--visible")...)
	cmd.Env = append(cmd.Env, "DISPLAY="+testbed.Display(t))
	server := testbed.Connect(t, home, cmd, nil)
	t.Run("a page that sends and draws in animation frames answers", func(t *testing.T) {
		server.For(t).Must("navigate", args{"url": "about:blank"}) // a window's first tab is in front
		answers(sites.Script{OnFrames: true})(&lane{T: t, bed: server.For(t), web: web, provider: "claude", site: "claude"})
	})
}
