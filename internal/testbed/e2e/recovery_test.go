package e2e

import (
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

func kill(t testing.TB, bed *testbed.Bed) {
	t.Helper()
	browser := int(bed.Must("browser_status", nil).Data["pid"].(float64))
	bed.KillHost()
	if err := bed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	bed.Stop()
	testbed.Until(t, "the browser to end with its host", func() bool { return !processExists(browser) })
}

func TestRunsAreRecoveredByReadingAndNeverSentAgain(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, crashing := startSites(t)
	prompt := func(provider string) args { return args{"provider": provider, "message": "Survive this"} }
	begin := func(provider string, script sites.Script, more args) string {
		web.Script(provider, script)
		reply := startHeld(t, web, crashing, withArgs(prompt(provider), more))
		testbed.Until(t, "the conversation's address", func() bool {
			return script.NoAddress || crashing.Call("result", args{"run_id": reply.RunID, "wait_seconds": 0}).Conversation != ""
		})
		return reply.RunID
	}
	withNoAddress := heldMidway
	withNoAddress.NoAddress = true
	byID, repeated, lost := begin("claude", heldMidway, nil), begin("chatgpt", heldMidway, nil), begin("gemini", withNoAddress, nil)

	// The site never gets this one, and its conversation already ends with the same prompt.
	web.Script("grok", sites.Script{SwallowSend: true})
	asked := args{"conversation_url": web.Seed("grok", sites.Turn{Prompt: "Survive this", Answer: "Last week's answer."}), "wait_seconds": 0}
	swallowed := crashing.Call("prompt", withArgs(prompt("grok"), asked)).RunID
	testbed.Until(t, "Send to be pressed", func() bool { return web.Presses("grok").Send == 1 })

	bed := testbed.StartIn(t, crashing.Home, siteFlags(web)...)
	if joined := bed.Call("prompt", withArgs(prompt("claude"), args{"wait_seconds": 0})); joined.RunID != byID {
		t.Errorf("a second process did not join the first one's run:\n%s", joined.Content)
	}
	bed.Fails("busy", "result", args{"run_id": byID, "cancel": true})
	kill(t, crashing)
	wantContains(t, testbed.Run(t, testbed.Command(t, bed.Home, "runs", "show", byID), "").Stdout, "interrupted")

	web.Release("claude")
	recovered := bed.Call("result", args{"run_id": byID})
	wantAnswer(t, recovered, twoHalves)
	wantContains(t, recovered.Content, "Nothing was sent again")

	// This answer is still being written when its conversation is opened again.
	if again := bed.Call("prompt", withArgs(prompt("chatgpt"), args{"wait_seconds": 0})); again.RunID != repeated {
		t.Errorf("the repeated prompt did not join its run:\n%s", again.Content)
	}
	testbed.Until(t, "the first half to be read", func() bool {
		reply := bed.Call("result", args{"run_id": repeated, "wait_seconds": 0.2})
		wantStatus(t, reply, work.Running)
		return strings.Contains(reply.Progress, "characters so far")
	})
	web.Release("chatgpt")
	wantAnswer(t, bed.Call("result", args{"run_id": repeated}), twoHalves)

	wantContains(t, bed.Fails("interrupted", "result", args{"run_id": lost}).Content, "may have been sent")
	unknown := bed.Call("result", args{"run_id": swallowed})
	wantStatus(t, unknown, work.Failed)
	wantLacks(t, unknown.Content, "Last week")

	for _, provider := range []string{"claude", "chatgpt", "gemini", "grok"} {
		if presses := web.Presses(provider); presses != (sites.Presses{Send: 1}) {
			t.Errorf("controls used on %s: %+v", provider, presses)
		}
	}
}
