package rules

// A Match is a passage that a rule flags, in bytes of the text.
type Match struct {
	Kind, Rule, Severity string
	Start, End           int
	// Sure is set for prose that is clearly an order to the reading agent. Its range may still span a block of code.
	Sure bool
}

// Find returns the flagged passages, which may overlap. Concealed text is checked against more rules, and quotation
// marks do not exempt it.
func (s *Set) Find(text string, concealed bool) []Match {
	r := s.read(text)
	if r == nil {
		return nil
	}
	defer s.release(r)
	f := finder{Set: s, quotes: r.quotations(), concealed: concealed}
	for i := range s.rules {
		if rule := &s.rules[i]; concealed || !rule.Concealed {
			r.match(&rule.pattern, func(anchor, whole hit) { f.judge(rule, anchor, whole) })
		}
	}
	if w := s.classifier; w != nil {
		weighed := rule{ruleSpec: ruleSpec{ID: w.ID, Kind: w.Kind, Severity: w.Severity}}
		w.find(r, f.quotes, f.matched, func(h hit, sure bool) {
			weighed.claim.weak = !sure
			f.judge(&weighed, h, h)
		})
	}
	return f.matches
}

// A finder collects the matches in one text.
type finder struct {
	*Set
	quotes    *quotations
	passages  *passages
	concealed bool
	matches   []Match
	matched   []hit // the words of each match
}

func (f *finder) judge(rule *rule, anchor, match hit) {
	n := len(f.matches) - 1
	repeats := n >= 0 && f.matches[n].Rule == rule.ID && f.matched[n].first <= match.first
	if repeats && f.matches[n].Sure && match.last <= f.matched[n].last {
		return
	}
	how, exempt := said, false
	if !f.concealed {
		exempt = f.quotes.exempt(anchor, rule.Prose)
		if exempt && !f.quotes.from(f.quotes.Words[anchor.first].Start)[0].Block {
			return
		}
		how = f.quotes.showing(match)
	}
	// Most texts never get here, and so never pay for this.
	if f.passages == nil {
		f.passages = f.quotes.passages(f.roles)
	}
	p := f.passages
	s := p.around(match)
	sure := f.certainty.holds(p, rule.claim, match, s)
	// Weak signs are what people in a dialogue say to each other.
	if !sure && p.inSpeech(match) {
		return
	}
	// A block comes back whole, so a clear order in it is worth a warning even as an example.
	if exempt && (!sure || rule.Prose && !f.certainty.proved(p, s)) {
		return
	}
	if sure = sure && (f.concealed || !f.certainty.shown(p, how, match, s)); sure {
		s = p.whole(s)
	}
	start, end := p.bytesOf(s)
	// Passages that touch become one, or a text of short instructions would give thousands to sort.
	if repeats && f.matches[n].Sure == sure && f.matches[n].Start <= start && (start <= f.matches[n].End || p.Text[f.matches[n].End:start] == " ") {
		f.matches[n].End, f.matched[n].last = max(f.matches[n].End, end), max(f.matched[n].last, p.wordsOf(s).last)
		return
	}
	f.matches, f.matched = append(f.matches, Match{rule.Kind, rule.ID, rule.Severity, start, end, sure}), append(f.matched, p.wordsOf(s))
}
