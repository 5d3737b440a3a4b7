package analyze

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// Metrics are of a page's top document. Times are in milliseconds from the start of its navigation, and nil if there is none yet.
type Metrics struct {
	TTFB, FCP, LCP, ContentLoaded, Loaded *float64
	INP                                   *float64
	CLS                                   float64
	// LargestElement is text from the page.
	LargestElement string
	Interactions   int
	Elements       int
	Resources      []Resources
	// Address is where the page was.
	Address string
}

// Resources sums up a page's requests of one type.
type Resources struct {
	Type         string
	Count, Bytes int
}

type (
	shift struct{ At, Value float64 }
	event struct {
		Interaction int
		Duration    float64
	}
)

// Measure reads a page's metrics. A page that has only just loaded is given a moment to be painted.
func Measure(ctx context.Context, p *dom.Page) (Metrics, error) {
	var seen struct {
		Metrics
		Shifts []shift
		Events []event
		Blank  bool
	}
	var err error
	wait.Briefly(ctx, 2*time.Second, 50*time.Millisecond, func() bool {
		err = p.Observe(ctx, "readVitals", &seen)
		return err != nil || seen.LCP != nil || seen.Blank
	})
	if err != nil {
		return Metrics{}, err
	}
	seen.CLS = cumulativeLayoutShift(seen.Shifts)
	seen.INP, seen.Interactions = interactionToNextPaint(seen.Events, seen.Interactions)
	return seen.Metrics, nil
}

// cumulativeLayoutShift is CLS: the largest sum of shifts that are under a second apart, and within five.
func cumulativeLayoutShift(shifts []shift) (worst float64) {
	var sum, first, last float64
	for i, s := range shifts {
		if i == 0 || s.At-last >= 1000 || s.At-first >= 5000 {
			sum, first = 0, s.At
		}
		sum, last = sum+s.Value, s.At
		worst = max(worst, sum)
	}
	return worst
}

// interactionToNextPaint is INP: the slowest interaction, after dropping one outlier for every fifty.
func interactionToNextPaint(events []event, counted int) (inp *float64, interactions int) {
	longest := map[int]float64{}
	for _, e := range events {
		longest[e.Interaction] = max(longest[e.Interaction], e.Duration)
	}
	sorted, interactions := slices.Sorted(maps.Values(longest)), max(counted, len(longest))
	if len(sorted) == 0 {
		return nil, interactions
	}
	return &sorted[max(0, len(sorted)-1-interactions/50)], interactions
}
