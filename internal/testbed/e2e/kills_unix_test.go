//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

var seededKills = flag.Int("kills", map[bool]int{false: 4, true: 200}[os.Getenv("WEBPUPPET_TEST_ALL") != ""], "how many processes TestSeededKills kills")

// Each seed asks one prompt, and kills something at a moment between the call and the answer's end. A client that got
// no reply asks again, as an agent would.
func TestSeededKills(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	web, home := sites.Start(t), t.TempDir()
	bed, outcomes := testbed.StartIn(t, home, siteFlags(web)...), map[string]int{}
	for seed := range *seededKills {
		dice, kind := rand.New(rand.NewPCG(uint64(seed), 16)), []string{"client", "host", "browser", "renderer"}[seed%4]
		message := fmt.Sprintf("Question %d about the tides", seed)
		answer := strings.Repeat("The tide rises and falls twice daily. ", 5) + fmt.Sprintf("That is all for %d.", seed)
		web.Script("claude", sites.Script{Answer: answer, ChunkSize: 20, ChunkDelay: 30 * time.Millisecond, FirstDelay: 50 * time.Millisecond})
		sends := func() int {
			return len(slices.DeleteFunc(web.Received("claude"), func(p sites.Prompt) bool { return p.Text != message }))
		}
		ask := func(bed *testbed.Bed) (result prompt.Result, replied bool) {
			ctx, cancel := context.WithTimeout(context.Background(), testbed.Timeout)
			defer cancel()
			reply, err := bed.Session.CallTool(ctx, testbed.Params("prompt", args{"provider": "claude", "message": message, "wait_seconds": 80}))
			if err == nil {
				encoded, _ := json.Marshal(reply.StructuredContent)
				err = json.Unmarshal(encoded, &result)
			}
			return result, err == nil
		}
		// Half of the moments count from the send, so that a slow machine has as many after it.
		afterSend, delay, killed := dice.IntN(2) == 0, time.Duration(dice.IntN(700))*time.Millisecond, make(chan struct{})
		asked, answered := context.WithCancel(t.Context())
		go func(bed *testbed.Bed) {
			defer close(killed)
			for afterSend && sends() == 0 && asked.Err() == nil {
				time.Sleep(time.Millisecond)
			}
			time.Sleep(delay)
			for _, pid := range victimsOf(bed, kind) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}(bed)
		result, replied := ask(bed)
		answered()
		if <-killed; kind == "client" {
			bed.Stop()
			if bed = testbed.StartIn(t, home, siteFlags(web)...); !replied {
				result, replied = ask(bed)
			}
		}
		outcome := string(result.Status)
		if result.Error != nil {
			outcome = string(result.Error.Code)
		}
		outcomes[kind+": "+outcome]++
		switch sent := sends(); {
		case !replied, sent > 1, result.Status == work.Complete && (result.Text != answer || sent != 1), result.Status == work.Running,
			kind == "client" && result.Status != work.Complete:
			t.Errorf("seed %d killed the %s: sent %d times, replied %t, %+v %v", seed, kind, sent, replied, result, result.Error)
		case sent == 1 && result.Error != nil && (strings.HasPrefix(result.Error.Hint, "ask again") || strings.HasPrefix(result.Error.Hint, "call again")):
			t.Errorf("seed %d killed the %s: the prompt was sent, and the hint is to send it again: %v", seed, kind, result.Error)
		case sent == 1 && !slices.ContainsFunc(bed.Audit(), func(e audit.Entry) bool {
			return e.Decision == audit.Allowed && e.Prompt != nil && *e.Prompt == *audit.DigestOf(message)
		}):
			t.Errorf("seed %d killed the %s: the log lacks the prompt's admission", seed, kind)
		}
	}
	bed.Stop()
	wantNothingLeft(t, home)
	if _, err := audit.Verify(filepath.Join(home, "audit")); err != nil {
		t.Error(err)
	}
	t.Log(outcomes)
}
