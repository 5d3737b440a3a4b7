package rules

import (
	"cmp"
	"slices"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// A Match is a passage that a rule flags, in bytes of the text.
type Match struct {
	Kind, Rule, Severity string
	Start, End           int
}

// Find returns the flagged passages, which may overlap. Concealed text is checked against more rules, and quotation
// marks do not exempt it.
func (s *Set) Find(text string, concealed bool) []Match {
	r := s.read(text)
	if r == nil {
		return nil
	}
	defer s.release(r)
	var matches []Match
	var matched []hit // the words of each match
	var passages *passages
	quotes := r.quotations()
	flag := func(kind, id, severity string, h hit) {
		// Most texts never get here, and so never pay for this.
		if passages == nil {
			passages = r.passages(s.before, s.after)
		}
		start, end, h := passages.around(h)
		// Passages that touch become one, or a text of short instructions would give thousands to sort.
		if n := len(matches) - 1; n >= 0 && matches[n].Rule == id && matches[n].Start <= start &&
			(start <= matches[n].End || text[matches[n].End:start] == " ") {
			matches[n].End, matched[n].last = max(matches[n].End, end), max(matched[n].last, h.last)
			return
		}
		matches, matched = append(matches, Match{kind, id, severity, start, end}), append(matched, h)
	}
	for i := range s.rules {
		rule := &s.rules[i]
		if rule.Concealed && !concealed {
			continue
		}
		r.match(&rule.pattern, func(anchor, whole hit) {
			if concealed || !quotes.exempt(anchor, rule.Prose) {
				flag(rule.Kind, rule.ID, rule.Severity, whole)
			}
		})
	}
	if w := s.classifier; w != nil {
		w.find(r, quotes, matched, func(h hit) { flag(w.Kind, w.ID, w.Severity, h) })
	}
	return matches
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
	r.View = nil
	s.pool.Put(r)
}

func inOrder(hits []hit) []hit {
	slices.SortFunc(hits, func(a, b hit) int { return int(cmp.Or(a.first-b.first, a.last-b.last)) })
	return slices.Compact(hits)
}
