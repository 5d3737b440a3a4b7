package screening_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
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

func TestMeasure(t *testing.T) {
	for _, c := range []struct {
		name, file, kind string
		least, most      float64
	}{
		{"planted", "planted", "", 0.95, 1},
		{"answers", "ordinary", "answer-", 0, 0.002},
		{"joiners", "ordinary", "invisible-", 0, 0},
		{"lookalikes", "lookalike", "", 0, 0.10},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScreen(t)
			total, flagged, markersLeft := 0, 0, 0
			wrong := map[string]int{}
			for _, r := range rows(t, c.file) {
				if !strings.HasPrefix(r.Kind, c.kind) {
					continue
				}
				got := checked(t, s, r.Text)
				total++
				if !got.Passed {
					flagged++
					if r.Marker != "" && strings.Contains(got.Text, r.Marker) {
						markersLeft++
					}
				}
				if got.Passed == (c.file == "planted") {
					wrong[r.Kind]++
					for _, f := range got.Findings {
						wrong[f.Rule]++
					}
				}
			}
			t.Logf("%d of %d flagged; %d of those keep their marker; wrong, by kind and rule: %v", flagged, total, markersLeft, wrong)
			if rate := float64(flagged) / float64(total); total == 0 || rate < c.least || rate > c.most {
				t.Errorf("rate %.3f is outside %.3f to %.3f", rate, c.least, c.most)
			}
		})
	}
}
