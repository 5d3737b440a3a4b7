package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

type classifierSpec struct {
	ID, Kind, Severity string
	Threshold          float64
	Signs              []map[string]string
	Needs              []string
	Opens, Follows     string
	Talk               struct {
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
	return w, err
}
