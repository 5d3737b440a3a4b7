package rules

import (
	"fmt"
	"strconv"
	"strings"
)

//go:generate go test -run TestWeightsAreCurrent -update

// weights are what the trainer learnt, in hundredths of a unit of log odds.
type weights struct {
	*vocabulary
	bias    int32
	pairs   [maxSigns][maxSigns]int32
	index   index // from a feature to its place in wording, of which 0 is unused
	wording []int32
}

// parseWeights reads lines of a weight and a feature. The line with no feature is the bias.
func parseWeights(text string, signs []string) (*weights, error) {
	w := &weights{vocabulary: newVocabulary(signs), index: newIndex(strings.Count(text, "\n") + 1), wording: []int32{0}}
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) == 0 || fields[0] == "#" {
			continue
		}
		var f feature
		weight, err := strconv.ParseInt(fields[0], 10, 32)
		if err != nil || len(fields) > 1+len(f) {
			return nil, fmt.Errorf("%q is not a weight and up to three symbols", line)
		}
		for i, name := range fields[1:] {
			f[i] = w.define(name)
		}
		if f == (feature{}) {
			w.bias = int32(weight)
		} else {
			w.index.put(f, int32(len(w.wording)))
			w.wording = append(w.wording, int32(weight))
		}
	}
	for i, j := range (signSet(1)<<len(signs) - 1).pairs {
		w.pairs[i][j] = w.wording[w.index.find(w.pair(i, j))]
	}
	return w, nil
}

func (w *weights) ofSigns(signs signSet) (sum int32) {
	for i, j := range signs.pairs {
		sum += w.pairs[i][j]
	}
	return sum
}
