package ending

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/traffic"
)

// recording is what was observed of a real app, with a pause of 15 s half-way through its answer.
type recording struct {
	Prompt  string
	Streams []traffic.Stream
	// Steps has the observations that differ from the one before.
	Steps []struct {
		Millis  int
		Page    Page
		Streams [][5]int // each one's index, length, chunks, status, and 1 if it is open
	}
}

const tick = 40 * time.Millisecond

var epoch = time.Unix(1_700_000_000, 0)

// replay observes a recording every tick, and never goes past lastStep.
func (r recording) replay(lastStep int, limit time.Duration) (v Verdict, elapsed time.Duration) {
	judge, responses := NewJudge(Exchange{Prompt: r.Prompt}), make([]traffic.Stream, len(r.Streams))
	for step := 0; elapsed < limit && v.Outcome == Waiting; elapsed += max(tick, judge.Quiet/10) {
		for step < lastStep && time.Duration(r.Steps[step+1].Millis)*time.Millisecond <= elapsed {
			step++
		}
		o := Observation{At: epoch.Add(elapsed), Page: r.Steps[step].Page}
		for _, state := range r.Steps[step].Streams {
			f, was := r.Streams[state[0]], responses[state[0]]
			f.ID, f.Data, f.Chunks, f.Status, f.Open = fmt.Sprint(state[0]), f.Data[:state[1]], state[2], state[3], state[4] == 1
			f.Began, f.LastData, f.Ended = was.Began, was.LastData, was.Ended
			for at, now := range map[*time.Time]bool{&f.Began: was.ID == "", &f.LastData: f.Chunks != was.Chunks, &f.Ended: !f.Open && was.Ended.IsZero()} {
				if now {
					*at = o.At
				}
			}
			responses[state[0]], o.Streams = f, append(o.Streams, f)
		}
		v = judge.Observe(o)
	}
	return v, elapsed
}

func TestRecordedApps(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.json")
	if len(files) == 0 {
		t.Fatal("there are no recordings")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			var r recording
			data, err := os.ReadFile(file)
			if err != nil || json.Unmarshal(data, &r) != nil {
				t.Fatal("it cannot be read", err)
			}
			last := len(r.Steps) - 1
			lastText := last
			for r.Steps[lastText-1].Page.Digest == r.Steps[last].Page.Digest {
				lastText--
			}
			rendered := time.Duration(r.Steps[lastText].Millis) * time.Millisecond
			if v, at := r.replay(last, time.Minute); v.Outcome != Whole || at < rendered || at > rendered+time.Second {
				t.Errorf("got %+v at %s; the text was all there at %s", v, at, rendered)
			}
			// Wherever the app stalls, no length of silence makes its answer whole.
			for step := range lastText {
				if v, at := r.replay(step, time.Hour); v.Outcome == Whole {
					t.Errorf("stalled at step %d, it was whole at %s", step, at)
				}
			}
		})
	}
}
