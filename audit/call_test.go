package audit

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestReadBackwardIsReadInReverse(t *testing.T) {
	dir := t.TempDir()
	l := openSmall(t, dir)
	fill(t, l, 200)
	for range 40 { // these straddle the blocks in which a file is read
		must(t, l.Append(Entry{Kind: KindEvent, Files: slices.Repeat([]File{{Path: strings.Repeat("x", 400)}}, 40)}))
	}
	var got []Entry
	for e, err := range ReadBackward(dir) {
		must(t, err)
		got = append(got, e)
	}
	if slices.Reverse(got); len(got) != 240 || !reflect.DeepEqual(got, entries(t, dir)) {
		t.Errorf("the %d entries differ from those read forward", len(got))
	}
}

func TestCallsAreTheSameFromBothEnds(t *testing.T) {
	dir := t.TempDir()
	l, err := Open(dir)
	must(t, err)
	defer func() { _ = l.Close() }()
	sent, saved := []File{{Path: "/a.csv"}}, []File{{Path: "/b.pdf"}}
	log := func(call string, e Entry) {
		e.Call, e.Client, e.Tool = call, "editor", "webpuppet_prompt"
		must(t, l.Append(e))
	}
	want := map[string]string{"run": "a.example complete 1 1", "refused": "c.example denied 0 0", "open": "d.example  0 0"}
	log("run", Entry{Kind: KindDecision, Decision: Allowed, URL: "https://a.example/", Files: sent})
	log("refused", Entry{Kind: KindDecision, Decision: Allowed, URL: "https://b.example/"})
	log("refused", Entry{Kind: KindDecision, Decision: Denied, URL: "https://c.example/", Files: sent})
	log("run", Entry{Kind: KindOutcome, Outcome: "running", Detail: map[string]string{"run": "r_1"}})
	log("refused", Entry{Kind: KindOutcome, Outcome: "denied"})
	log("refused", Entry{Kind: KindEvent, Event: "live_view_opened"})
	log("refused", Entry{Kind: KindDecision, Decision: Allowed, URL: "https://b.example/"})
	for i := range 2500 {
		log(fmt.Sprint(i), Entry{Kind: KindOutcome, Outcome: "ok"})
		want[fmt.Sprint(i)] = " ok 0 0"
	}
	log("run", Entry{Kind: KindEvent, Event: EventFileSaved, Files: saved, Duration: 1 << 40})
	log("run", Entry{Kind: KindEvent, Event: "run", Outcome: "complete", Duration: 1 << 40, Detail: map[string]string{"run": "r_1"}})
	log("open", Entry{Kind: KindDecision, Decision: Allowed, URL: "https://d.example/"})

	var forward, backward []Call
	for c, err := range Calls(Read(dir)) {
		must(t, err)
		forward = append(forward, c)
	}
	for calls, err := range NewestCalls(ReadBackward(dir)) {
		must(t, err)
		backward = append(backward, calls...)
	}
	for _, calls := range [][]Call{forward, backward} {
		if len(calls) != len(want) {
			t.Fatalf("%d calls, want %d", len(calls), len(want))
		}
		for _, c := range calls {
			if got := fmt.Sprint(c.Site, " ", c.Outcome, " ", len(c.Sent), " ", len(c.Saved)); got != want[c.ID] {
				t.Errorf("%s: got %q, want %q", c.ID, got, want[c.ID])
			}
		}
	}
}
