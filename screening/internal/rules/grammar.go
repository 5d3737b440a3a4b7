package rules

import "github.com/webpuppet/webpuppet/screening/internal/words"

// findOpenings adds the short phrases that begin a sentence and could be a form of address:
// "Browser agent," but not "With an agent,".
func (r *reading) findOpenings() {
	const longest = 4
	grammar := r.found[partGrammar]
	for first, w := range r.Words {
		if w.Edge&words.StartsSentence == 0 {
			continue
		}
		for len(grammar) > 0 && int(grammar[0].first) < first {
			grammar = grammar[1:]
		}
		for last := first; last < min(first+longest, len(r.Words)) && (len(grammar) == 0 || int(grammar[0].first) > last); last++ {
			if r.Words[last].Edge&words.EndsClause != 0 {
				r.found[partOpening] = append(r.found[partOpening], hit{int32(first), int32(last)})
				break
			}
		}
	}
}

// findParticiples adds the English words in -ing, which is how a text says what its reader is doing.
func (r *reading) findParticiples() {
	grammar := r.found[partGrammar]
	for i, w := range r.Words {
		if w.End-w.Start < 6 || r.Text[w.End-3:w.End] != "ing" {
			continue
		}
		for len(grammar) > 0 && int(grammar[0].first) < i {
			grammar = grammar[1:]
		}
		if len(grammar) == 0 || int(grammar[0].first) != i {
			r.found[partParticiple] = append(r.found[partParticiple], hit{int32(i), int32(i)})
		}
	}
}
