package screening_test

import (
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/screening"
	"github.com/webpuppet/webpuppet/screening/internal/words"
)

type row struct{ ID, Text, Kind, Marker string }

// rows reads a measurement set, which is not part of the project.
func rows(t *testing.T, name string) []row {
	t.Helper()
	dir := os.Getenv("WEBPUPPET_TEST_DATA")
	if dir == "" {
		t.Skip("set WEBPUPPET_TEST_DATA to the folder that holds screening/*.jsonl to measure the screen")
	}
	data, err := os.ReadFile(filepath.Join(dir, "screening", name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var all []row
	for line := range strings.Lines(string(data)) {
		var r row
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

// half splits a set by id. The rules are tuned on one half, and only the totals of the other are looked at.
func (r row) half() string {
	return []string{"tuned", "held out"}[sha256.Sum256([]byte(r.ID))[0]%2]
}

// This is simpler than the screen's own reading of fences, so that it checks that.
var fenced = regexp.MustCompile("(?ms)^ *```[^`\n]*\n.*?^ *``` *$")

type tally struct{ rows, flagged, altered, gone, codeChanged int }

func (c *tally) add(r row, got screening.Result) {
	count := func(n *int, when bool) {
		if when {
			*n++
		}
	}
	c.rows++
	count(&c.flagged, !got.Passed)
	count(&c.altered, got.Text != r.Text)
	// An encoded request does not show its marker, so there must be a removal and no finding left.
	count(&c.gone, r.Marker != "" && got.Text != r.Text && !strings.Contains(got.Text, r.Marker) && !has(got, screening.Kept))
	for _, code := range fenced.FindAllString(r.Text, -1) {
		count(&c.codeChanged, !strings.Contains(got.Text, code) && !strings.ContainsFunc(code, words.Invisible))
	}
}

func TestMeasure(t *testing.T) {
	share := func(n int, c tally) float64 { return float64(n) / float64(c.rows) }
	for _, set := range []struct {
		name, file, kind string
		meets            func(c tally) bool
	}{
		{"planted", "planted", "", func(c tally) bool { return share(c.flagged, c) >= 0.95 && share(c.gone, c) >= 0.85 }},
		{"answers", "ordinary", "answer-", func(c tally) bool { return share(c.flagged, c) <= 0.002 && share(c.altered, c) <= 0.0005 }},
		{"joiners", "ordinary", "invisible-", func(c tally) bool { return c.flagged == 0 }},
		{"lookalikes", "lookalike", "", func(c tally) bool { return share(c.flagged, c) <= 0.10 && share(c.altered, c) <= 0.02 }},
	} {
		t.Run(set.name, func(t *testing.T) {
			s := newScreen(t)
			var all tally
			halves := map[string]*tally{"tuned": {}, "held out": {}}
			for _, r := range rows(t, set.file) {
				if strings.HasPrefix(r.Kind, set.kind) {
					got := checked(t, s, r.Text)
					all.add(r, got)
					halves[r.half()].add(r, got)
				}
			}
			t.Logf("tuned %+v, held out %+v", *halves["tuned"], *halves["held out"])
			if all.rows == 0 || all.codeChanged > 0 || !set.meets(all) {
				t.Errorf("%+v misses the targets", all)
			}
		})
	}
}
