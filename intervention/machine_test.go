package intervention

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
)

// model is the machine's table, written again from its description in the docs.
func model(state State, event Event) (State, bool) {
	waiting := state == WaitingForHuman || state == Resuming
	switch {
	case state == Running && event == Stop, state == Resuming && event == Refute:
		return WaitingForHuman, true
	case state == WaitingForHuman && event == Claim:
		return Resuming, true
	case state == Resuming && event == Confirm:
		return Running, true
	case waiting && event == Expire:
		return TimedOut, true
	case waiting && event == Cancel:
		return Cancelled, true
	}
	return state, false
}

var events = []Event{Stop, Claim, Confirm, Refute, Expire, Cancel}

func TestEveryStateAndEvent(t *testing.T) {
	for _, state := range []State{Running, WaitingForHuman, Resuming, TimedOut, Cancelled} {
		for _, event := range events {
			m := NewMachine(nil)
			m.state = state
			want, allowed := model(state, event)
			err := m.Fire(event)
			if got, _ := m.State(); got != want || (err == nil) != allowed {
				t.Errorf("%s on %s gave %s, %v", event, state, got, err)
			}
		}
	}
}

func TestConcurrentEventsFormOneLegalHistory(t *testing.T) {
	for seed := range uint64(200) {
		var (
			history  []Transition
			accepted [4]int
			all      sync.WaitGroup
		)
		m := NewMachine(func(step Transition) { history = append(history, step) })
		_, changed := m.State()
		for worker := range accepted {
			all.Go(func() {
				random := rand.New(rand.NewPCG(seed, uint64(worker)))
				for range 100 {
					// The last two events end the machine, so they are made rare.
					if m.Fire(events[min(random.IntN(400)/99, 4+random.IntN(2))]) == nil {
						accepted[worker]++
					}
				}
			})
		}
		all.Wait()
		steps := accepted[0] + accepted[1] + accepted[2] + accepted[3]
		if m.Fire(Cancel) == nil {
			steps++
		}
		state := Running
		for _, step := range history {
			next, allowed := model(state, step.Event)
			if !allowed || step.From != state || step.To != next {
				t.Fatalf("seed %d: %+v after %s", seed, step, state)
			}
			state = next
		}
		if now, _ := m.State(); now != state || len(history) != steps {
			t.Fatalf("seed %d: in %s after %d steps; the history has %d and ends in %s", seed, now, steps, len(history), state)
		}
		<-changed
	}
}

func TestTheDocsDrawTheTable(t *testing.T) {
	doc, err := os.ReadFile("../docs/handoff.md")
	if err != nil {
		t.Fatal(err)
	}
	arrows := strings.Count(string(doc), " --> ")
	for from, events := range transitions {
		for event, to := range events {
			if arrows--; !strings.Contains(string(doc), fmt.Sprintf("%s --> %s: %s\n", from, to, event)) {
				t.Errorf("the drawing lacks %s from %s", event, from)
			}
		}
	}
	if arrows != 0 {
		t.Errorf("the drawing has %d arrows too many", arrows)
	}
}
