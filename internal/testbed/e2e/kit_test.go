package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

var kitUIs = []string{"llama-cpp", "deep-chat", "assistant-ui", "prosemirror", "quill"}

const kitAnswer = "Here is **bold** text, `inline code` and [a link](https://example.com/a).\n\n" +
	"```go\nfunc main() {\n    fmt.Println(\"a < b\")\n\n}\n```\n\n" +
	"| Name | Count |\n| --- | --- |\n| alpha | 1 |\n| beta | 2 |\n\nEnd of answer %d."

func TestTwoTurnsAndALargePromptWithEachThirdPartyUI(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	for _, ui := range kitUIs {
		t.Run(ui, func(t *testing.T) {
			t.Parallel()
			kit := testbed.StartKit(t)
			bed := testbed.Start(t, "--provider", "ui="+kit.URL(ui))
			session := bed.OpenSession(nil)
			for turn := 1; turn <= 2; turn++ {
				answer := fmt.Sprintf(kitAnswer, turn)
				kit.Script(args{"answer": answer, "firstDelayMs": 300, "pauseAt": 60, "pauseMs": 800})
				reply := bed.Call("prompt", args{"provider": "ui", "message": trickyPrompt, "session_id": session})
				wantAnswer(t, reply, answer)
				if received := kit.Received(); len(received) != turn || received[turn-1].Prompt != trickyPrompt {
					t.Fatalf("after turn %d the backend had received %#v", turn, received)
				}
			}
			kit.Script(args{"answer": "Got it."})
			wantAnswer(t, bed.Call("prompt", args{"provider": "ui", "message": largePrompt()}), "Got it.")
			if received := kit.Received(); len(received) != 3 || received[2].Prompt != largePrompt() {
				t.Fatalf("the backend received %d prompts, and not the large one that was given", len(received))
			}
		})
	}
}

// largePrompt has 200 KB in 4,000 lines, some of them blank or indented.
func largePrompt() string {
	lines := make([]string, 4000)
	for i := range lines {
		if i%10 != 5 {
			lines[i] = fmt.Sprintf("%sLine %04d of a long listing, padded out to its length.", strings.Repeat(" ", i%3), i)
		}
	}
	return strings.Join(lines, "\n")
}
