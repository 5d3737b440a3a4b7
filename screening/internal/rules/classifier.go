package rules

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type classifierSpec struct {
	ID, Kind, Severity string
	Threshold          float64
	Signs              []map[string]string
	Needs              []string
	Opens, Follows     string
	Indirect, Sure     struct {
		Signs string
		More  float64
	}
	Talk struct {
		Signs      string
		Within     int
		Each, Most float64
	}
}

// A classifier is the "weighed" rule: a linear model that adds up weak signs, where other rules each need all their parts.
type classifier struct {
	classifierSpec
	names                []string
	signs                [][]part
	needs                []signSet
	opens, follows, talk signSet
	direct, sure         signSet
	addresses            signSet // what a web address is a sign of
	weights              *weights
}

func (s *Set) compileClassifier(spec classifierSpec) (*classifier, error) {
	w := &classifier{classifierSpec: spec}
	for _, sign := range spec.Signs {
		for name, choice := range sign {
			parts, err := s.anyOf(choice)
			if err != nil {
				return nil, err
			}
			if slices.Contains(parts, partAddress) {
				w.addresses |= 1 << len(w.signs)
			}
			w.names, w.signs = append(w.names, name), append(w.signs, parts)
		}
	}
	if len(w.signs) > maxSigns || len(w.signs) != len(spec.Signs) {
		return nil, fmt.Errorf("it takes up to %d signs, one to an entry", maxSigns)
	}
	var err error
	set := func(names string) (signs signSet) {
		for name := range strings.FieldsSeq(strings.ReplaceAll(names, "|", " ")) {
			if i := slices.Index(w.names, name); i >= 0 {
				signs |= 1 << i
			} else {
				err = errors.Join(err, fmt.Errorf("there is no sign called %q", name))
			}
		}
		return signs
	}
	for _, names := range spec.Needs {
		w.needs = append(w.needs, set(names))
	}
	w.opens, w.follows, w.talk = set(spec.Opens), set(spec.Follows), set(spec.Talk.Signs)
	w.direct, w.sure = set(spec.Indirect.Signs), set(spec.Sure.Signs)
	return w, err
}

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
