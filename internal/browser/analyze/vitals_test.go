package analyze

import "testing"

func TestWorstBurstOfShifts(t *testing.T) {
	apart := []shift{{0, 1}, {900, 2}, {2000, 2.5}}
	steady := []shift{{0, 1}, {900, 1}, {1800, 1}, {2700, 1}, {3600, 1}, {4500, 1}, {5400, 1}}
	if a, b := cumulativeLayoutShift(apart), cumulativeLayoutShift(steady); a != 3 || b != 6 {
		t.Errorf("got %g and %g, want 3 and 6", a, b)
	}
}

func TestINPIgnoresOneInteractionInFifty(t *testing.T) {
	events := []event{{1, 40}, {1, 900}, {2, 300}, {3, 24}}
	for count, want := range map[int]float64{3: 900, 50: 300, 500: 24} {
		if got, _ := interactionToNextPaint(events, count); *got != want {
			t.Errorf("of %d interactions: got %g, want %g", count, *got, want)
		}
	}
}
