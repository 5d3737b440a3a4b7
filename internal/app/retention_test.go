package app

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
)

func TestRetentionBelongsToTheHome(t *testing.T) {
	const day = 24 * time.Hour
	type start struct {
		after     time.Duration
		retention string
		kept      bool
	}
	for name, starts := range map[string][]start{
		"the default does not replace a choice":      {{0, "0", true}, {400 * day, "", true}},
		"a shorter choice holds for every process":   {{0, "50d", true}, {20 * day, "", false}},
		"a later choice replaces an earlier one":     {{0, "0", true}, {0, "30d", false}},
		"the default waits for a choice to be given": {{0, "", true}, {day, "0", true}, {60 * day, "", true}},
		"the default holds once nobody has chosen":   {{0, "", true}, {29 * day, "", true}, {2 * day, "", false}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				paths := Paths{Data: t.TempDir()}
				old := filepath.Join(paths.Artifacts(), "old.png")
				if err := errors.Join(atomicfile.Write(old, nil), os.Chtimes(old, time.Time{}, time.Now().Add(-40*day))); err != nil {
					t.Fatal(err)
				}
				for i, start := range starts {
					time.Sleep(start.after)
					s := Defaults()
					s.Home, s.Retention = paths.Data, start.retention
					a, err := New(s)
					if err != nil {
						t.Fatal(err)
					}
					a.RemoveExpired(t.Context())
					if _, missing := os.Stat(old); a.Close() != nil || (missing == nil) != start.kept {
						t.Fatalf("after start %d: want kept %t, got %v", i+1, start.kept, missing)
					}
				}
			})
		})
	}
}
