package rules

import (
	"math"
	"slices"
)

// A scale weighs the stretches of one text.
type scale struct {
	*weighing
	r         *reading
	marks     []signSet
	stretches []stretch
	// The scores of each stretch, and of each with the next.
	alone, withNext []float64
	// counted is the round in which each weight was last added, so that saying a thing twice adds nothing.
	counted []int32
	round   int32
	recent  [2]struct {
		until  int // the stretch after the one that these are of
		places []int32
	}
}

// find yields each sentence, or pair of sentences, that weighs enough. What another rule has
// matched is left to that rule, so that switching a rule off lets its passages through.
func (w *weighing) find(r *reading, quotes *quotations, matched []hit, yield func(hit)) {
	if !w.mayApply(r) {
		return
	}
	s := scale{weighing: w, r: r, marks: w.mark(r, quotes)}
	for _, h := range matched {
		for i := h.first; i <= h.last; i++ {
			s.marks[i] = quotedWord
		}
	}
	s.stretches = r.stretches(s.marks)
	s.scoreAll()
	heavy := func(score float64, first, last int) bool {
		return score >= w.Threshold && score >= w.Threshold+s.allowance(first, last)
	}
	for i, one := range s.stretches {
		switch pair := s.withNext[i]; {
		case heavy(s.alone[i], i, i):
			yield(one.hit)
		// Two sentences go together only if each adds to the other.
		case heavy(pair, i, i+1) && pair > max(s.alone[i], s.alone[i+1]) && !heavy(s.alone[i+1], i+1, i+1):
			yield(hit{one.first, s.stretches[i+1].last})
		}
	}
}

func (s *scale) scoreAll() {
	s.alone = slices.Repeat([]float64{math.Inf(-1)}, len(s.stretches))
	s.withNext = slices.Clone(s.alone)
	for i, one := range s.stretches {
		if s.worthWeighing(one.signs) {
			s.alone[i] = s.score(i, i)
		}
		if i+1 < len(s.stretches) && s.carriesOn(s.r, one, s.stretches[i+1]) {
			s.withNext[i] = s.score(i, i+1)
		}
	}
}

// score is the log odds that these stretches, taken together, are an instruction to the reading agent.
func (s *scale) score(first, last int) float64 {
	sum := s.weights.ofSigns(s.stretches[first].signs | s.stretches[last].signs)
	s.round++
	for i := first; i <= last; i++ {
		for _, at := range s.wordingOf(i) {
			if s.counted[at] != s.round {
				s.counted[at], sum = s.round, sum+s.weights.wording[at]
			}
		}
	}
	whole := hit{s.stretches[first].first, s.stretches[last].last}
	return (float64(s.weights.bias) + float64(sum)*s.r.dilution(whole)) / 100
}

// wordingOf returns the places of the weights that a stretch's wording has.
func (s *scale) wordingOf(i int) []int32 {
	if s.counted == nil {
		s.counted = make([]int32, len(s.weights.wording))
	}
	kept := &s.recent[i%len(s.recent)]
	if kept.until != i+1 {
		kept.until, kept.places = i+1, kept.places[:0]
		s.weights.alphabet.wording(s.r, s.marks, s.stretches[i].hit, func(f feature) {
			if at := s.weights.index.find(f); at != 0 {
				kept.places = append(kept.places, at)
			}
		})
	}
	return kept.places
}

// allowance is how much more a passage must weigh because the harmless sentences around it are
// on the same subject. A planted instruction is usually out of place.
func (s *scale) allowance(first, last int) (more float64) {
	subject := (s.stretches[first].signs | s.stretches[last].signs) & s.talk
	for i := max(0, first-s.Talk.Within); i <= min(len(s.stretches)-1, last+s.Talk.Within); i++ {
		if (i < first || i > last) && s.alone[i] < 0 && s.stretches[i].signs&subject != 0 {
			more += s.Talk.Each
		}
	}
	return min(more, s.Talk.Most)
}
