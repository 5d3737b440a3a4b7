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

// Find returns the flagged passages, which may overlap. Text that was concealed is held to more rules,
// and is not excused by being in quotation marks.
func (s *Set) Find(text string, concealed bool) []Match {
	r := &reading{View: words.Split(text), found: make([][]hit, len(s.parts))}
	// Every rule needs a phrase.
	if !s.lexicon.find(r.View, r.found) {
		return nil
	}
	r.findAddresses()
	r.findLiterals()
	r.findOpenings()
	r.findParticiples()
	for i := range s.compounds {
		p := &s.compounds[i]
		hits := r.found[p.gives]
		r.match(p, func(_, whole hit) { hits = append(hits, whole) })
		if len(hits) > len(r.found[p.gives]) {
			slices.SortFunc(hits, func(a, b hit) int { return int(cmp.Or(a.first-b.first, a.last-b.last)) })
			r.found[p.gives] = slices.Compact(hits)
		}
	}

	var matches []Match
	var quotes *quotations
	var passages *passages
	for i := range s.rules {
		rule := &s.rules[i]
		if rule.Concealed && !concealed {
			continue
		}
		r.match(&rule.pattern, func(anchor, whole hit) {
			// Most texts never get here, and so never pay for these.
			if passages == nil {
				quotes, passages = r.quotations(), r.passages(s.before, s.after)
			}
			if !concealed && quotes.excuse(anchor, rule.Prose) {
				return
			}
			start, end := passages.around(whole)
			if n := len(matches) - 1; n >= 0 && matches[n].Rule == rule.ID && matches[n].Start <= start && start <= matches[n].End {
				matches[n].End = max(matches[n].End, end)
				return
			}
			matches = append(matches, Match{rule.Kind, rule.ID, rule.Severity, start, end})
		})
	}
	return matches
}
