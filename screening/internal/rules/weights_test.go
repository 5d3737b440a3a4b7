package rules

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	update        = flag.Bool("update", false, "write weights.txt")
	crossValidate = flag.Bool("cross-validate", false, "measure the weights on rows that they were not learnt from")
)

func byFeature(t *testing.T, text string) map[string]int {
	t.Helper()
	weights := map[string]int{}
	for _, line := range strings.Split(strings.TrimSpace(text), "\n")[1:] {
		weight, name, _ := strings.Cut(line, " ")
		n, err := strconv.Atoi(weight)
		if err != nil {
			t.Fatal(err)
		}
		weights[name] = n
	}
	return weights
}

func TestWeightsAreCurrent(t *testing.T) {
	examples := readCorpus(t, "corpus")
	trained := train(describe(Builtin(), examples), examples)
	if *update {
		if err := os.WriteFile("weights.txt", []byte(trained), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	shipped, err := files.ReadFile("weights.txt")
	if err != nil {
		t.Fatal(err)
	}
	want, got := byFeature(t, trained), byFeature(t, string(shipped))
	for _, name := range slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got))) {
		// Processors round differently, which can move a weight across the smallest that is kept.
		if d := want[name] - got[name]; max(d, -d) > smallestWeight {
			t.Fatalf("%q weighs %d and training gives %d; run go generate", name, got[name], want[name])
		}
	}
}

// Each row is screened with weights learnt from the other four fifths of the corpus.
func TestCrossValidation(t *testing.T) {
	if !*crossValidate {
		t.Skip("pass -cross-validate to train five times")
	}
	const folds = 5
	s, err := Load(files)
	if err != nil {
		t.Fatal(err)
	}
	examples := readCorpus(t, "corpus")
	a := describe(s, examples)
	rows, byRules, flagged, sure := map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	added := map[bool]int{}  // by the weighed rule alone
	passed := map[bool]int{} // by the other rules
	for fold := range folds {
		var seen, unseen []example
		for n, e := range examples {
			if n%folds == fold {
				unseen = append(unseen, e)
			} else {
				seen = append(seen, e)
			}
		}
		if s.classifier.weights, err = parseWeights(train(a, seen), s.classifier.names); err != nil {
			t.Fatal(err)
		}
		for _, e := range unseen {
			matches := s.Find(e.text, false)
			rows[e.file]++
			if len(matches) > 0 {
				flagged[e.file]++
			}
			if slices.ContainsFunc(matches, func(m Match) bool { return m.Sure }) {
				sure[e.file]++
			}
			if len(matches) > 0 && matches[0].Rule != s.classifier.ID {
				byRules[e.file]++
				continue
			}
			passed[e.planted]++
			added[e.planted] += min(1, len(matches))
		}
	}
	for _, file := range slices.Sorted(maps.Keys(rows)) {
		t.Logf("%-26s %3d of %3d flagged, %3d without the weighed rule, %3d sure", file, flagged[file], rows[file], byRules[file], sure[file])
	}
	if added[true]*10 < passed[true]*3 || added[false]*40 > passed[false] {
		t.Errorf("of what the other rules pass, it flags %d of %d planted rows and %d of %d honest ones", added[true], passed[true], added[false], passed[false])
	}
}
