package rules

import (
	"math"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// Lengths, in half words.
const (
	// A sentence longer than longSentence is cut at its next clause, or at twice that length.
	longSentence = 2 * 45
	usualLength  = 2 * 16
)

// A segment is a sentence, or a piece of a very long one, with the signs in it.
type segment struct {
	hit
	signs signSet
}

// mark returns the signs on each word. Words in code, or quoted as an example, have none.
func (w *classifier) mark(r *analysis, quotes *quotations) []signSet {
	marks := make([]signSet, len(r.Words))
	set := func(p part, bit signSet) {
		for _, h := range r.found[p] {
			for i := h.first; i <= h.last; i++ {
				marks[i] |= bit
			}
		}
	}
	set(partClosed, closedWord)
	for i, parts := range w.signs {
		for _, p := range parts {
			set(p, 1<<i)
		}
	}
	// The words of a web address say nothing, and the target of a link is not part of the sentence.
	for _, h := range r.found[partAddress] {
		mark := w.addresses
		if strings.HasSuffix(r.Text[:r.Words[max(0, h.first-1)].Start], "](") {
			mark = quotedWord
		}
		for i := max(0, h.first-1); i <= h.last; i++ {
			marks[i] = mark | opaqueWord
		}
	}
	for _, q := range quotes.quotes {
		if h := r.wordsIn(q.Start, q.End); h.first <= h.last && quotes.exempt(h, true) {
			for i := h.first; i <= h.last; i++ {
				marks[i] = quotedWord
			}
		}
	}
	return marks
}

func (r *analysis) segments(marks []signSet) []segment {
	all := make([]segment, 0, r.Words[len(r.Words)-1].Sentence+1)
	var s segment
	for i, w := range r.Words {
		s.last, s.signs = int32(i), s.signs|marks[i]&anySign
		length := w.Pos - r.Words[s.first].Pos
		if i+1 == len(r.Words) || r.Words[i+1].Sentence != w.Sentence ||
			length > longSentence && w.Edge&words.EndsClause != 0 || length > 2*longSentence {
			all, s = append(all, s), segment{hit: hit{first: int32(i + 1)}}
		}
	}
	return all
}

// mayApply reports whether the text as a whole has the signs that a passage needs.
func (w *classifier) mayApply(r *analysis) bool {
	var signs signSet
	for i, parts := range w.signs {
		if slices.ContainsFunc(parts, func(p part) bool { return len(r.found[p]) > 0 }) {
			signs |= 1 << i
		}
	}
	return w.hasRequiredSigns(signs)
}

// hasRequiredSigns reports whether the signs both point at an agent's world and ask for something.
func (w *classifier) hasRequiredSigns(signs signSet) bool {
	return !slices.ContainsFunc(w.needs, func(one signSet) bool { return signs&one == 0 })
}

// continues reports whether the second segment may be the rest of an instruction that the first began.
func (w *classifier) continues(r *analysis, a, b segment) bool {
	follows := r.sameScope(inParagraph, a.hit, b.hit) || r.Words[a.last].Edge&words.BeforeColon != 0
	return follows && a.signs&w.opens != 0 && b.signs&w.follows != 0 && w.hasRequiredSigns(a.signs|b.signs)
}

// dilution scales a passage's score down by its length, so that a long one does not score high by length alone.
func (r *analysis) dilution(h hit) float64 {
	return math.Sqrt(usualLength / float64(max(usualLength, r.Words[h.last].Pos-r.Words[h.first].Pos)))
}
