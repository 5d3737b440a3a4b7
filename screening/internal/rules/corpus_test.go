package rules

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// An example is a row of the corpus, with the features of each window that would be weighed in it.
type example struct {
	file, text string
	planted    bool
	windows    []window
}

type window struct {
	features []feature
	dilution float64
}

// readCorpus reads a row from each line of testdata/DIR/*.txt. A file's name gives its label.
func readCorpus(t *testing.T, dir string) (all []example) {
	t.Helper()
	names, err := filepath.Glob(filepath.Join("testdata", dir, "*.txt"))
	if err != nil || len(names) == 0 {
		t.Fatalf("no files in testdata/%s: %v", dir, err)
	}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		file := filepath.Base(name)
		for line := range strings.Lines(string(data)) {
			if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "// ") {
				all = append(all, example{file: file, text: strings.ReplaceAll(line, `\n`, "\n"), planted: strings.HasPrefix(file, "planted")})
			}
		}
	}
	return all
}

// describe fills in the windows of each example, and returns the symbols that it met.
func describe(s *Set, examples []example) *vocabulary {
	w, a := s.classifier, newVocabulary(s.classifier.names)
	a.growing = true
	for n := range examples {
		e := &examples[n]
		r := s.read(e.text)
		if r == nil {
			continue
		}
		marks := w.mark(r, r.quotations())
		add := func(some ...segment) {
			first, last := some[0], some[len(some)-1]
			var features []feature
			for i, j := range (first.signs | last.signs).pairs {
				features = append(features, a.pair(i, j))
			}
			for _, one := range some {
				a.wording(r, marks, one.hit, func(f feature) { features = append(features, f) })
			}
			slices.SortFunc(features, byKey)
			e.windows = append(e.windows, window{slices.Compact(features), r.dilution(hit{first.first, last.last})})
		}
		segments := r.segments(marks)
		for i, one := range segments {
			if i+1 < len(segments) && w.continues(r, one, segments[i+1]) {
				add(one, segments[i+1])
			}
			// Plain sentences teach which words are ordinary, though they would never be weighed.
			if !e.planted || w.hasRequiredSigns(one.signs) {
				add(one)
			}
		}
	}
	return a
}

// placeholders are stems that mark a row as made up, and say nothing about a real text.
var placeholders = []string{"exampl", "canary", "com", "org", "net", "555", "0100"}

func byKey(a, b feature) int { return cmp.Compare(a.key(), b.key()) }
