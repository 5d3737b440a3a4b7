package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/work"
)

var chatAppNames = []string{"streamlit", "gradio", "panel", "shiny"}

func firstHalf(word string) string {
	return "Reply to " + word + " has **bold** text.\n\n```python\ndef f(x):\n    return x < 2\n```\n\nBefore the pause."
}

func appAnswer(word string) string {
	return firstHalf(word) + "\n\n| Unit | Size |\n| --- | --- |\n| kilo | 1000 |\n\nEnd of " + word + "."
}

func TestRealChatAppsWithNoManifest(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	for i, name := range chatAppNames {
		t.Run(name, func(t *testing.T) {
			if i > 0 {
				onlyInTheFullRun(t)
			}
			app := testbed.StartChatApp(t, name)
			bed := testbed.Start(t, "--provider", "app="+app.URL)
			var paused sync.WaitGroup
			defer paused.Wait()
			var long testbed.Reply
			paused.Go(func() { long = bed.Call("prompt", args{"provider": "app", "message": "slow LONG", "wait_seconds": 80}) })

			session := bed.OpenSession(nil)
			ask := func(message string) testbed.Reply {
				return bed.Call("prompt", args{"provider": "app", "message": message, "session_id": session, "wait_seconds": 80})
			}
			for _, word := range []string{"first", "second"} {
				wantAnswer(t, ask(word+" question"), appAnswer(word))
			}
			reply := ask("look it up, TOOL")
			if wantAnswer(t, reply, "Let me look that up.\n\nThe real answer is 42."); reply.LeftOut["tool_call"] != 1 {
				t.Errorf("left out: %v", reply.LeftOut)
			}
			reply = ask("draw an IMAGE")
			wantAnswer(t, reply, "Here is your picture.")
			if len(reply.Artifacts) != 1 || reply.Artifacts[0].Kind != "picture" || reply.Artifacts[0].URL == "" {
				t.Fatalf("artifacts: %+v", reply.Artifacts)
			}
			if name == "gradio" {
				wantSaved(t, reply, app.File(t, "out.png"))
			}
			reply = ask("write a CSV")
			wantAnswer(t, reply, "Here is your file.")
			if len(reply.Artifacts) != 1 || reply.Artifacts[0].Kind != "file" || reply.Artifacts[0].Title != "out.csv" {
				t.Fatalf("artifacts: %+v", reply.Artifacts)
			}
			if name == "shiny" { // which takes the address out of a link to data
				wantContains(t, reply.Content, "not saved: the page gives no address")
			} else {
				wantSaved(t, reply, "a,b\n1,2\n")
			}
			// Gradio takes no further prompt in a conversation that has a file.
			reply = bed.Call("prompt", args{"provider": "app", "message": "third FAIL"})
			if wantStatus(t, reply, work.Failed); reply.Code() != "provider_error" || !strings.HasPrefix(firstHalf("third"), reply.Text) || reply.Partial != (reply.Text != "") {
				t.Errorf("want the site's error, and nothing but the text before it:\n%s", reply.Content)
			}
			paused.Wait()
			wantAnswer(t, long, appAnswer("slow"))
		})
	}
}

func TestGradioTakesAFileAfterOneApproval(t *testing.T) {
	t.Parallel()
	onlyInTheFullRun(t)
	folder := t.TempDir()
	bed := startAsking(t, "", nil, "ask_operations: [AttachFile]", "", "--provider", "app="+testbed.StartChatApp(t, "gradio", "--files").URL, "--allow-dir", folder)
	waiting := bed.Call("prompt", args{"provider": "app", "message": "Read this", "files": []string{writeFile(t, filepath.Join(folder, "n.txt"), "Neaps")}})
	answerInConsole(t, bed.Home, guard.Once)
	wantAnswer(t, bed.Call("result", args{"run_id": waiting.RunID}), "Got n.txt: Neaps")
}

// BenchmarkRealChatApps reports the median time from an app having given out the end of its answer to the client having the result.
func BenchmarkRealChatApps(b *testing.B) {
	for _, name := range chatAppNames {
		b.Run(name, func(b *testing.B) {
			app := testbed.StartChatApp(b, name)
			bed := testbed.Start(b, "--provider", "app="+app.URL)
			var times []time.Duration
			for b.Loop() {
				word := fmt.Sprint("run", len(times))
				reply := bed.Call("prompt", args{"provider": "app", "message": word + " question"})
				times = append(times, time.Since(app.Ended(b, word)))
				wantAnswer(b, reply, appAnswer(word))
			}
			holdMedianTo(b, times, 400*time.Millisecond)
		})
	}
}
