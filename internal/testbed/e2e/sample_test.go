package e2e

import (
	"os"
	"slices"
	"testing"
)

// everything is set by `make test-all`. Without it a test of many like pages takes a sample, so that CI keeps to its time.
var everything = os.Getenv("WEBPUPPET_TEST_ALL") != ""

// sample returns the last case, and then one in so many.
func sample[T any](cases []T, oneIn int) (some []T) {
	for i, c := range slices.Backward(cases) {
		if everything || (len(cases)-1-i)%oneIn == 0 {
			some = append(some, c)
		}
	}
	slices.Reverse(some)
	return some
}

func onlyInTheFullRun(t *testing.T) {
	if !everything {
		t.Skip("make test-all runs this")
	}
}
