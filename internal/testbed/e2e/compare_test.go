package e2e

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

func comparedResults(t testing.TB, reply testbed.Reply) (results []prompt.Result) {
	t.Helper()
	encoded, _ := json.Marshal(reply.Data["results"])
	if err := json.Unmarshal(encoded, &results); err != nil || reply.IsError {
		t.Fatalf("%v:\n%s", err, reply.Content)
	}
	return results
}

func TestCompareAsksAllAtOnceAndKeepsEachOutcome(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	testbed.DetectRaces(t)
	web, bed := startSites(t)
	web.Script("claude", heldMidway)
	web.Script("chatgpt", heldMidway)
	web.Script("grok", sites.Script{Error: "Capacity exceeded"})
	web.Script("gemini", sites.Script{SignInRedirect: true})
	compare := args{"providers": []string{"claude", "chatgpt", "grok", "gemini", "notebooklm", "OpenAI"}, "message": "Which?"}

	bed.Must("compare", withArgs(compare, args{"wait_seconds": 0}))
	testbed.Until(t, "two answers under way at once", func() bool { return web.Holding("claude") && web.Holding("chatgpt") })
	web.Release("claude")
	web.Release("chatgpt")

	reply := bed.Call("compare", compare)
	var got string
	for _, r := range comparedResults(t, reply) {
		got += fmt.Sprintf("%s %s %q\n", r.Provider, r.Status, r.Text)
	}
	want := fmt.Sprintf("claude complete %q\nchatgpt complete %[1]q\n", twoHalves) +
		"grok failed \"\"\ngemini needs_human \"\"\nnotebooklm failed \"\"\n"
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
	wantContains(t, reply.Content, "## claude", twoHalves, "Capacity exceeded", "notebook's address")
	for _, provider := range []string{"claude", "chatgpt", "grok"} {
		wantSent(t, web, provider, "Which?")
	}
	bed.Fails("invalid_argument", "compare", args{"providers": []string{"claude", "clod"}, "message": "Which?"})
}

// The sites take 2 to 5 s to answer, which is quick for a model.
func BenchmarkCompareFour(b *testing.B) {
	web, bed := startSites(b)
	providers := []string{"chatgpt", "grok", "gemini", "claude"}
	for i, provider := range providers {
		web.Script(provider, sites.Script{FirstDelay: time.Duration(i+1) * time.Second, ChunkDelay: 100 * time.Millisecond})
	}
	bed.Must("prompt", args{"provider": "chatgpt", "message": "Start the browser"})
	var alone, together time.Duration
	for b.Loop() {
		started := time.Now()
		wantAnswer(b, bed.Call("prompt", args{"provider": "claude", "message": "Alone"}), sites.RichAnswer)
		alone += time.Since(started)

		started = time.Now()
		for _, r := range comparedResults(b, bed.Call("compare", args{"providers": providers, "message": "Together"})) {
			if r.Text != sites.RichAnswer {
				b.Fatalf("%+v", r)
			}
		}
		together += time.Since(started)
	}
	b.ReportMetric(alone.Seconds()/float64(b.N), "s/slowest")
	b.ReportMetric(float64(together)/float64(alone), "ratio")
}
