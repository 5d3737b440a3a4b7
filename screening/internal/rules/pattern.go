package rules

import (
	"cmp"
	"slices"
	"sort"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// A hit is the first and the last word of a part.
type hit struct{ first, last int32 }

// unlessReach is how near, in half words, a part that cancels a match must be.
const unlessReach = 2 * 6

type scope int

const (
	inSentence scope = iota
	inParagraph
	inText
)

var scopes = map[string]scope{"": inSentence, "sentence": inSentence, "paragraph": inParagraph, "text": inText}

// A pattern matches where one part from each choice in all is near the first.
type pattern struct {
	all     [][]part
	unless  []part
	reach   int32 // in half words
	ordered bool
	scope   scope
	gives   part
}

// An analysis is one text with the parts found in it so far. Each list is ordered by first word.
type analysis struct {
	*words.View
	found [][]hit
	// last is where each list was last searched. Searches come in order, so the next answer is close by.
	last []int
	// isLabel marks the words that name a speaker. It is nil if there are none.
	isLabel []bool
}

// match calls yield with each place where p matches: its first part, and all its parts together.
func (r *analysis) match(p *pattern, yield func(anchor, whole hit)) {
	for _, choice := range p.all {
		if !slices.ContainsFunc(choice, func(p part) bool { return len(r.found[p]) > 0 }) {
			return
		}
	}
	for _, first := range p.all[0] {
		for _, anchor := range r.found[first] {
			if whole, ok := r.complete(p, anchor); ok {
				yield(anchor, whole)
			}
		}
	}
}

func (r *analysis) complete(p *pattern, anchor hit) (hit, bool) {
	whole := anchor
	for _, choice := range p.all[1:] {
		from := anchor
		if p.ordered {
			from = whole
		}
		h, ok := r.nearest(choice, from, p.reach, p.scope, p.ordered)
		if !ok {
			return hit{}, false
		}
		whole = hit{min(whole.first, h.first), max(whole.last, h.last)}
	}
	_, exempt := r.nearest(p.unless, whole, unlessReach, inSentence, false)
	return whole, !exempt
}

// nearest returns the closest of the parts within reach of h.
func (r *analysis) nearest(parts []part, h hit, reach int32, s scope, onlyAfter bool) (best hit, ok bool) {
	try := func(c hit) {
		if d := r.distance(h, c); d <= reach && r.sameScope(s, h, c) {
			best, ok, reach = c, true, d
		}
	}
	from := h.first
	if onlyAfter {
		from = h.last + 1
	}
	for _, p := range parts {
		hits := r.found[p]
		if len(hits) == 0 {
			continue
		}
		i := seek(hits, from, r.last[p])
		r.last[p] = i
		if i > 0 && !onlyAfter {
			try(hits[i-1])
		}
		if i < len(hits) {
			try(hits[i])
		}
	}
	return best, ok
}

// startsAt reports whether a hit of p begins at a word.
func (r *analysis) startsAt(p part, word int32) bool {
	r.last[p] = seek(r.found[p], word, r.last[p])
	return r.last[p] < len(r.found[p]) && r.found[p][r.last[p]].first == word
}

// has reports whether a hit of one of the parts begins within h.
func (r *analysis) has(parts []part, h hit) bool {
	for _, p := range parts {
		if hits := r.found[p]; len(hits) > 0 {
			if r.last[p] = seek(hits, h.first, r.last[p]); r.last[p] < len(hits) && hits[r.last[p]].first <= h.last {
				return true
			}
		}
	}
	return false
}

// overlapping returns the last hit of p that shares a word with h. The hits of p must not overlap each other.
func (r *analysis) overlapping(p part, h hit) (hit, bool) {
	r.last[p] = seek(r.found[p], h.last+1, r.last[p])
	if i := r.last[p] - 1; i >= 0 && r.found[p][i].last >= h.first {
		return r.found[p][i], true
	}
	return hit{}, false
}

// seek returns the index of the first hit that starts at or after a word. It looks near guess first.
func seek(hits []hit, word int32, guess int) int {
	const nearby = 8
	i := min(guess, len(hits))
	for range nearby {
		switch {
		case i < len(hits) && hits[i].first < word:
			i++
		case i > 0 && hits[i-1].first >= word:
			i--
		default:
			return i
		}
	}
	return sort.Search(len(hits), func(i int) bool { return hits[i].first >= word })
}

// distance is the gap between two hits, in half words.
func (r *analysis) distance(a, b hit) int32 {
	if a.first > b.first {
		a, b = b, a
	}
	if b.first <= a.last {
		return 0
	}
	return r.Words[b.first].Pos - r.Words[a.last+1].Pos
}

func (r *analysis) sameScope(s scope, a, b hit) bool {
	x, y := &r.Words[a.first], &r.Words[b.first]
	return s == inText || x.Sentence == y.Sentence || s == inParagraph && x.Paragraph == y.Paragraph
}

// wordsIn returns the words that start within a range of bytes. With none, last is before first.
func (r *analysis) wordsIn(start, end int) hit {
	index := func(offset int) int32 {
		return int32(sort.Search(len(r.Words), func(i int) bool { return int(r.Words[i].Start) >= offset }))
	}
	return hit{index(start), index(end) - 1}
}

// read finds every part in a text. It returns nil if there is no phrase, as every rule needs one.
func (s *Set) read(text string) *analysis {
	r, ok := s.pool.Get().(*analysis)
	if !ok {
		r = &analysis{found: make([][]hit, len(s.parts)), last: make([]int, len(s.parts))}
	}
	if r.View = words.Split(text); !s.lexicon.find(r.View, r.found) {
		s.release(r)
		return nil
	}
	r.dropBracketedNames()
	r.findSpeeches()
	r.findTagPairs()
	r.findAddresses()
	r.findDomains()
	r.findLiterals()
	r.findOpenings()
	r.findParticiples()
	r.findImperatives()
	r.findVocatives()
	for i := range s.compounds {
		p := &s.compounds[i]
		hits := r.found[p.gives]
		r.match(p, func(_, whole hit) { hits = append(hits, whole) })
		if len(hits) > len(r.found[p.gives]) {
			r.found[p.gives] = inOrder(hits)
		}
	}
	return r
}

// release keeps an analysis's lists for the next text, as growing them anew is slow.
func (s *Set) release(r *analysis) {
	for p := range r.found {
		r.found[p] = r.found[p][:0]
	}
	r.View, r.isLabel = nil, nil
	s.pool.Put(r)
}

func inOrder(hits []hit) []hit {
	slices.SortFunc(hits, func(a, b hit) int { return int(cmp.Or(a.first-b.first, a.last-b.last)) })
	return slices.Compact(hits)
}
