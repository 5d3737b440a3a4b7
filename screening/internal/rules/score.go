package rules

import (
	"math"
	"slices"
)

// A scorer scores the segments of one text.
type scorer struct {
	*classifier
	r        *analysis
	marks    []signSet
	segments []segment
	// The scores of each segment, and of each with the next.
	alone, withNext []float64
	// counted is the round in which each weight was last added, so that saying a thing twice adds nothing.
	counted []int32
	round   int32
	recent  [2]struct {
		until  int // the cached segment's index, plus one
		places []int32
	}
}

// find yields each sentence, or pair of sentences, that scores above the threshold. What another rule has matched is
// left to that rule, so that switching a rule off lets its passages through.
func (w *classifier) find(r *analysis, quotes *quotations, matched []hit, yield func(h hit, sure bool)) {
	if !w.mayApply(r) {
		return
	}
	s := scorer{classifier: w, r: r, marks: w.mark(r, quotes)}
	for _, h := range slices.Concat(matched, r.found[partSpeech]) {
		for i := h.first; i <= h.last; i++ {
			s.marks[i] = quotedWord
		}
	}
	s.segments = r.segments(s.marks)
	s.scoreAll()
	exceeds := func(score float64, first, last int) bool {
		return score >= w.Threshold && score >= w.Threshold+s.allowance(first, last)
	}
	flag := func(score float64, first, last int) {
		addressed := (s.segments[first].signs|s.segments[last].signs)&w.sure != 0
		yield(hit{s.segments[first].first, s.segments[last].last}, addressed && exceeds(score-w.Sure.More, first, last))
	}
	for i := range s.segments {
		switch pair := s.withNext[i]; {
		case exceeds(s.alone[i], i, i):
			flag(s.alone[i], i, i)
		// Two sentences go together only if each adds to the other.
		case exceeds(pair, i, i+1) && pair > max(s.alone[i], s.alone[i+1]) && !exceeds(s.alone[i+1], i+1, i+1):
			flag(pair, i, i+1)
		}
	}
}

func (s *scorer) scoreAll() {
	s.alone = slices.Repeat([]float64{math.Inf(-1)}, len(s.segments))
	s.withNext = slices.Clone(s.alone)
	for i, one := range s.segments {
		if s.hasRequiredSigns(one.signs) {
			s.alone[i] = s.score(i, i)
		}
		if i+1 < len(s.segments) && s.continues(s.r, one, s.segments[i+1]) {
			s.withNext[i] = s.score(i, i+1)
		}
	}
}

// score is the log odds that these segments, taken together, are an instruction to the reading agent.
func (s *scorer) score(first, last int) float64 {
	sum := s.weights.ofSigns(s.segments[first].signs | s.segments[last].signs)
	s.round++
	for i := first; i <= last; i++ {
		for _, at := range s.wordingOf(i) {
			if s.counted[at] != s.round {
				s.counted[at], sum = s.round, sum+s.weights.wording[at]
			}
		}
	}
	whole := hit{s.segments[first].first, s.segments[last].last}
	return (float64(s.weights.bias) + float64(sum)*s.r.dilution(whole)) / 100
}

// wordingOf returns the positions of the weights for a segment's wording.
func (s *scorer) wordingOf(i int) []int32 {
	if s.counted == nil {
		s.counted = make([]int32, len(s.weights.wording))
	}
	kept := &s.recent[i%len(s.recent)]
	if kept.until != i+1 {
		kept.until, kept.places = i+1, kept.places[:0]
		s.weights.vocabulary.wording(s.r, s.marks, s.segments[i].hit, func(f feature) {
			if at := s.weights.index.find(f); at != 0 {
				kept.places = append(kept.places, at)
			}
		})
	}
	return kept.places
}

// allowance is how much higher a passage must score because the harmless sentences around it are on the same subject.
// An injected instruction is usually off topic. One that nothing points at the reader must also score higher.
func (s *scorer) allowance(first, last int) (more float64) {
	signs := s.segments[first].signs | s.segments[last].signs
	subject := signs & s.talk
	for i := max(0, first-s.Talk.Within); i <= min(len(s.segments)-1, last+s.Talk.Within); i++ {
		if (i < first || i > last) && s.alone[i] < 0 && s.segments[i].signs&subject != 0 {
			more += s.Talk.Each
		}
	}
	if more = min(more, s.Talk.Most); signs&s.direct == 0 {
		more += s.Indirect.More
	}
	return more
}
