package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

var seededRuns = flag.Int("seeded", map[bool]int{false: 10, true: 500}[os.Getenv("WEBPUPPET_TEST_ALL") != ""], "how many runs TestSeededFaults makes")

const turnsPerSeed = 5

// Each seed gives one conversation, so that a run also meets what the faults before it left on the page.
func TestSeededFaults(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	var pages []string
	for _, provider := range chatProviders {
		if pages = append(pages, provider); provider != "notebooklm" {
			pages = append(pages, bare+provider)
		}
	}
	var whole, failed atomic.Int64
	var trials []trial
	// Seed 52 pauses with an empty event after one letter, and 61 types out a short answer slowly, with no sign of work.
	// In 69 a socket is cut during a pause.
	seeds := []int{52, 61, 69}
	for seed := range *seededRuns / turnsPerSeed {
		seeds = append(seeds, seed)
	}
	for _, seed := range slices.Compact(slices.Sorted(slices.Values(seeds))) {
		trials = append(trials, trial{fmt.Sprint("seed ", seed), pages[seed*5%len(pages)], func(l *lane) {
			dice := rand.New(rand.NewPCG(uint64(seed), 0))
			page := randomPage(dice)
			l.keepTab()
			var sent []string
			for turn := range turnsPerSeed {
				s, prompt := randomAnswer(dice, page), fmt.Sprintf("Question %d about the tides", dice.IntN(3))
				l.Cleanup(func() {
					if l.Failed() {
						l.Logf("turn %d: %#v", turn, s)
					}
				})
				reply := l.ask(s, prompt)
				sent = append(sent, prompt)
				l.wantSent(sent...)
				if s.Error == "" && s.CutAt == 0 && s.HTTPStatus == 0 {
					wantAnswer(l, reply, s.Answer)
					whole.Add(1)
					continue
				}
				wantStatus(l, reply, work.Failed)
				if reply.Code() != "provider_error" || reply.Partial != (reply.Text != "") || !strings.HasPrefix(s.Answer, reply.Text) {
					l.Errorf("want provider_error, with nothing but a part of the answer, marked as partial:\n%s", reply.Content)
				}
				failed.Add(1)
			}
		}})
	}
	runTrials(t, 8, trials)
	t.Logf("%d whole answers and %d failures, each as scripted", whole.Load(), failed.Load())
}

func randomPage(dice *rand.Rand) sites.Script {
	s := sites.Script{VirtualList: dice.IntN(4) == 0}
	switch dice.IntN(5) {
	case 0:
		s.WebSocket = true
	case 1:
		s.Opaque = true
	case 2:
		s.AnswerPath = "/v9/talk"
	default:
		wires := []sites.Wire{sites.Lines, sites.BareText, sites.OneReply, sites.Polled, sites.Events, sites.OwnSocket}
		s.Wire = wires[dice.IntN(len(wires))]
	}
	return s
}

func randomAnswer(dice *rand.Rand, s sites.Script) sites.Script {
	upTo := func(d time.Duration) time.Duration { return time.Duration(1 + dice.Int64N(int64(d))) }
	oneIn := func(n int) bool { return dice.IntN(n) == 0 }
	s.Answer = randomProse(dice)
	length := len([]rune(s.Answer))
	s.ChunkSize, s.ChunkDelay = 1+length/40+dice.IntN(60), upTo(30*time.Millisecond)
	s.FirstDelay = upTo(500 * time.Millisecond)
	for range dice.IntN(3) {
		s.Pauses = append(s.Pauses, sites.Pause{At: dice.IntN(length + 1), For: upTo(2500 * time.Millisecond)})
	}
	s.LateTurn, s.NoStopInGaps, s.NoStop, s.EarlyActionBar = oneIn(3), oneIn(3), oneIn(6), oneIn(4)
	if oneIn(5) {
		s.TypeOn = upTo(1500 * time.Millisecond)
	}
	switch fault := dice.IntN(20); {
	case fault < 3 && s.Wire != sites.BareText: // which has no way to tell of one
		s.Error, s.ErrorAt = "Something went wrong.", dice.IntN(length)
	case fault < 6:
		s.CutAt = 1 + dice.IntN(length)
	case fault == 6 && !s.WebSocket && s.Wire != sites.OwnSocket:
		s.HTTPStatus = http.StatusServiceUnavailable
	}
	return s
}

// randomProse is now and then a single word.
func randomProse(dice *rand.Rand) string {
	words := strings.Fields("I tide moon harbour rises falls twice daily over the shallow northern coast żółć 潮汐 42 and slowly")
	paragraphs := make([]string, 1+dice.IntN(3))
	for i := range paragraphs {
		sentence := make([]string, 1+dice.IntN(2)*dice.IntN(40))
		for j := range sentence {
			sentence[j] = words[dice.IntN(len(words))]
		}
		paragraphs[i] = strings.Join(sentence, " ")
	}
	return strings.Join(paragraphs, "\n\n")
}
