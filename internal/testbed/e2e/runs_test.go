package e2e

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

const twoHalves = "The first half of the answer, and then the second half."

// heldMidway is an answer that stops after its first half until the test releases it.
var heldMidway = sites.Script{Answer: twoHalves, Pauses: []sites.Pause{{At: 28, Held: true}}}

func withArgs(base, more args) args {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

// startHeld begins a prompt and returns its run once half of the answer has been seen.
func startHeld(t testing.TB, web *sites.Server, bed *testbed.Bed, prompt args) testbed.Reply {
	t.Helper()
	reply := bed.Call("prompt", withArgs(prompt, args{"wait_seconds": 0}))
	testbed.Until(t, "half of the answer", func() bool {
		reply = bed.Call("result", args{"run_id": reply.RunID, "wait_seconds": 0.1})
		wantStatus(t, reply, work.Running)
		return web.Holding(reply.Provider) && strings.Contains(reply.Progress, "characters so far")
	})
	return reply
}

func TestRunsOutliveTheirCalls(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	testbed.DetectRaces(t)
	web, server := startSites(t)
	run := func(name, provider string, test func(*testing.T, *testbed.Bed, args)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			web.Script(provider, heldMidway)
			test(t, server.For(t), args{"provider": provider, "message": "Take your time"})
		})
	}

	run("a slow answer gives a handle and is collected later", "claude", func(t *testing.T, bed *testbed.Bed, prompt args) {
		running := startHeld(t, web, bed, prompt)
		wantContains(t, running.Content, "still running", running.RunID)
		if running.Text != "" {
			t.Errorf("an unfinished run gave text: %q", running.Text)
		}
		web.Release("claude")
		for range 2 {
			wantAnswer(t, bed.Call("result", args{"run_id": running.RunID}), twoHalves)
		}
		wantSent(t, web, "claude", "Take your time")
	})

	run("a repeated prompt joins its run until that is collected", "chatgpt", func(t *testing.T, bed *testbed.Bed, prompt args) {
		ids := make([]string, 4)
		var all sync.WaitGroup
		for i := range ids {
			all.Go(func() { ids[i] = bed.Call("prompt", withArgs(prompt, args{"wait_seconds": 0})).RunID })
		}
		all.Wait()
		if len(slices.Compact(ids)) != 1 {
			t.Fatalf("one prompt became the runs %v", ids)
		}
		testbed.Until(t, "the answer to begin", func() bool { return web.Holding("chatgpt") })
		web.Script("chatgpt", sites.Script{Answer: twoHalves})
		web.Release("chatgpt")
		testbed.Until(t, "the run to end, uncollected", func() bool { return runHasEnded(bed, ids[0]) })
		joined := bed.Call("prompt", prompt)
		wantAnswer(t, joined, twoHalves)
		wantContains(t, joined.Content, "joined that run")
		wantSent(t, web, "chatgpt", "Take your time")

		if again := bed.Call("prompt", prompt); again.RunID == joined.RunID {
			t.Error("a collected run was joined")
		}
		wantSent(t, web, "chatgpt", "Take your time", "Take your time")
	})

	run("a client that gives up loses nothing", "gemini", func(t *testing.T, bed *testbed.Bed, prompt args) {
		ctx, giveUp := context.WithCancel(t.Context())
		gaveUp := make(chan error)
		go func() {
			_, err := bed.Session.CallTool(ctx, &mcp.CallToolParams{Name: "webpuppet_prompt", Arguments: prompt})
			gaveUp <- err
		}()
		testbed.Until(t, "the answer to begin", func() bool { return web.Holding("gemini") })
		giveUp()
		if err := <-gaveUp; err == nil {
			t.Fatal("the call ended by itself")
		}
		repeated := bed.Call("prompt", withArgs(prompt, args{"wait_seconds": 0}))
		web.Release("gemini")
		wantAnswer(t, bed.Call("result", args{"run_id": repeated.RunID}), twoHalves)
		wantSent(t, web, "gemini", "Take your time")
	})

	run("cancelling keeps the partial text and the address", "grok", func(t *testing.T, bed *testbed.Bed, prompt args) {
		cancelled := bed.Call("result", args{"run_id": startHeld(t, web, bed, prompt).RunID, "cancel": true})
		wantStatus(t, cancelled, work.Cancelled)
		if !cancelled.Partial || cancelled.Text == "" || !strings.HasPrefix(twoHalves, cancelled.Text) {
			t.Errorf("want the first half, marked as partial:\n%s", cancelled.Content)
		}
		web.Release("grok")
		wantAnswer(t, bed.Call("result", args{"conversation_url": cancelled.Conversation}), twoHalves)
		wantSent(t, web, "grok", "Take your time")
	})
}

func runHasEnded(bed *testbed.Bed, id string) bool {
	for _, entry := range bed.Audit() {
		if entry.Event == "run_ended" && entry.Detail["run"] == id {
			return true
		}
	}
	return false
}

func TestAWaitingCallSendsProgress(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, home := sites.Start(t), t.TempDir()
	web.Script("claude", heldMidway)
	var release sync.Once
	bed := testbed.Connect(t, home, testbed.Command(t, home, siteFlags(web)...), &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
			if req.Params.ProgressToken == "mine" && strings.Contains(req.Params.Message, "characters so far") {
				release.Do(func() { web.Release("claude") })
			}
		},
	})
	params := &mcp.CallToolParams{Name: "webpuppet_prompt", Arguments: args{"provider": "claude", "message": "Hello", "wait_seconds": 80}}
	params.SetProgressToken("mine")
	wantAnswer(t, bed.CallWith(params), twoHalves)
}

func TestFollowUps(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, server := startSites(t)
	conversations := func(provider string) (ids []string) {
		for _, prompt := range web.Received(provider) {
			ids = append(ids, prompt.Conversation)
		}
		return slices.Compact(ids)
	}

	t.Run("by address, and a new conversation without one", func(t *testing.T) {
		t.Parallel()
		bed := server.For(t)
		first := bed.Must("prompt", args{"provider": "OpenAI", "prompt": "One", "context": "Background"})
		web.Script("chatgpt", sites.Script{Answer: "Second answer."})
		wantAnswer(t, bed.Call("prompt", args{"provider": "chatgpt", "message": "Two", "conversation_url": first.Conversation}), "Second answer.")
		bed.Must("prompt", args{"provider": "chatgpt", "message": "Three"})
		wantSent(t, web, "chatgpt", "Background\n\nOne", "Two", "Three")
		if got := conversations("chatgpt"); len(got) != 2 || !strings.HasSuffix(first.Conversation, got[0]) {
			t.Errorf("conversations %v, the first at %s", got, first.Conversation)
		}
	})

	t.Run("by session", func(t *testing.T) {
		t.Parallel()
		bed := server.For(t)
		session := bed.OpenSession(args{"provider": "claude"})
		for _, answer := range []string{"Yes.", "No."} {
			web.Script("claude", sites.Script{Answer: answer})
			wantAnswer(t, bed.Call("prompt", args{"provider": "claude", "message": "Well?", "session_id": session}), answer)
		}
		if got := conversations("claude"); len(got) != 1 {
			t.Errorf("conversations %v", got)
		}
	})

	t.Run("a notebook needs its address", func(t *testing.T) {
		t.Parallel()
		bed := server.For(t)
		wantContains(t, bed.Fails("invalid_argument", "prompt", args{"provider": "notebook", "message": "Sum up"}).Content, "notebook's address")
		bed.Fails("invalid_argument", "prompt", args{"provider": "notebook", "message": "Sum up", "conversation_url": web.Seed("gemini")})
		wantAnswer(t, bed.Call("prompt", args{"provider": "notebook", "message": "Sum up", "conversation_url": web.Seed("notebooklm")}), sites.RichAnswer)
	})

	t.Run("a long answer comes in parts", func(t *testing.T) {
		t.Parallel()
		bed := server.For(t)
		long := strings.TrimSpace(strings.Repeat(strings.Repeat("All work and no play. ", 40)+"The end.\n\n", 120))
		web.Script("mistral", sites.Script{Answer: long, ChunkSize: 30_000})
		reply := bed.Must("prompt", args{"provider": "mistral", "message": "Go on"})
		whole, parts := reply.Text, 1
		for ; reply.NextCursor != ""; parts++ {
			reply = bed.Must("result", args{"run_id": reply.RunID, "cursor": reply.NextCursor})
			whole += reply.Text
		}
		if whole != long || parts != 4 {
			t.Errorf("%d characters in %d parts, want %d in 4", len(whole), parts, len(long))
		}
	})
}
