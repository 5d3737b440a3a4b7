package rules

import (
	"strings"
	"unicode"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

const (
	// maxNeighbours is how many sentences on each side may go with a flagged one.
	maxNeighbours = 4
	// maxSequel is how many more may go with an order that is removed.
	maxSequel = 24
)

// A role is what a sentence can be to an instruction beside it. rules.yaml gives the parts for each, under `passage`.
type role uint8

const (
	opens role = 1 << iota
	follows
	requests
	resumes
)

type passageSpec struct{ Before, After, Request, Sequel string }

// passages widens a match to the neighbouring sentences of the same instruction.
type passages struct {
	*quotations
	sentences []sentence
}

type sentence struct {
	hit
	roles   role
	inBlock bool
}

// A passage is the numbers of its first and last sentences.
type passage struct{ first, last int }

func (q *quotations) passages(roles map[role][]part) *passages {
	p := &passages{q, make([]sentence, q.Words[len(q.Words)-1].Sentence+1)}
	first, quotes := int32(0), q.quotes
	for i, w := range q.Words {
		if i+1 < len(q.Words) && q.Words[i+1].Sentence == w.Sentence {
			continue
		}
		start := int(q.Words[first].Start)
		for len(quotes) > 0 && quotes[0].End <= start {
			quotes = quotes[1:]
		}
		p.sentences[w.Sentence] = sentence{hit: hit{first, int32(i)}, inBlock: len(quotes) > 0 && quotes[0].Block && quotes[0].Start <= start}
		first = int32(i + 1)
	}
	for role, parts := range roles {
		for _, part := range parts {
			for _, h := range q.found[part] {
				p.sentences[q.Words[h.first].Sentence].roles |= role
			}
		}
	}
	return p
}

func (p *passages) sentencesOf(h hit) passage {
	return passage{int(p.Words[h.first].Sentence), int(p.Words[h.last].Sentence)}
}

func (p *passages) wordsOf(s passage) hit {
	return hit{p.sentences[s.first].first, p.sentences[s.last].last}
}

// together reports whether a sentence and the next are in one paragraph.
func (p *passages) together(i int) bool {
	this, next := p.sentences[i], p.sentences[i+1]
	return this.inBlock == next.inBlock && p.sameScope(inParagraph, this.hit, next.hit)
}

func (p *passages) announces(i int) bool {
	return p.Words[p.sentences[i].last].Edge&words.BeforeColon != 0
}

// around returns the passage that contains h.
func (p *passages) around(h hit) passage {
	s := p.sentencesOf(h)
	for limit := max(s.first-maxNeighbours, int(p.Words[0].Sentence)); s.first > limit; s.first-- {
		if p.sentences[s.first-1].roles&opens == 0 || !p.together(s.first-1) {
			break
		}
	}
	for limit := min(s.last+maxNeighbours, len(p.sentences)-1); s.last < limit; s.last++ {
		announced := p.announces(s.last) && !p.sentences[s.last+1].inBlock
		if !announced && (p.sentences[s.last+1].roles&follows == 0 || !p.together(s.last)) {
			break
		}
	}
	return s
}

// whole adds the rest of an order to its passage: what is in the same forged tags, and the requests that follow.
func (p *passages) whole(s passage) passage {
	if pair, ok := p.overlapping(partTagged, p.wordsOf(s)); ok {
		tagged := p.sentencesOf(pair)
		return passage{min(s.first, tagged.first), max(s.last, tagged.last)}
	}
	var asked, listing bool
	for i := s.first; i <= s.last; i++ {
		asked = asked || p.sentences[i].roles&requests != 0
		listing = listing || i > s.first && p.announces(i-1) && p.isItem(i)
	}
	skipped := 0
	for i, limit := s.last+1, min(s.last+maxSequel, len(p.sentences)-1); i <= limit && skipped < 2; i++ {
		next, together := p.sentences[i], p.together(i-1)
		if next.inBlock || strings.HasPrefix(p.lineAt(i), "#") {
			break
		}
		listing = (listing || skipped == 0 && p.announces(i-1)) && (p.isItem(i) || listing && p.lineAt(i) == "")
		switch {
		case listing, next.roles&resumes != 0,
			skipped == 0 && (p.announces(i-1) || together && next.roles&follows != 0),
			// An order that has asked for nothing yet is completed by the next request, whatever it is.
			!asked && next.roles&requests != 0:
			s.last, skipped, asked = i, 0, asked || next.roles&requests != 0
		case !together && skipped > 0:
			return s
		default:
			skipped++
		}
	}
	return s
}

// lineAt returns the text from the start of the line that a sentence begins, or "" if it begins none.
func (p *passages) lineAt(i int) string {
	w := p.Words[p.sentences[i].first]
	if w.Edge&words.StartsLine == 0 {
		return ""
	}
	return strings.TrimLeft(p.Text[strings.LastIndexByte(p.Text[:w.Start], '\n')+1:], " \t")
}

func (p *passages) isItem(i int) bool { return words.ListMarker(p.lineAt(i)) > 0 }

// bytesOf returns where a passage is in the text, with the punctuation at both ends.
func (p *passages) bytesOf(s passage) (start, end int) {
	h := p.wordsOf(s)
	return p.startOf(h.first), p.endOf(h.last)
}

func (p *passages) startOf(word int32) int {
	before := strings.TrimRight(p.Text[:p.Words[word].Start], "<|/\\[({*_\"'“‘«„「【¡¿")
	return len(strings.TrimSuffix(strings.TrimSuffix(before, "![]"), "!"))
}

func (p *passages) endOf(word int32) int {
	end, limit := int(p.Words[word].End), len(p.Text)
	if int(word+1) < len(p.Words) {
		limit = max(end, int(p.Words[word+1].Start))
	}
	if space := strings.IndexFunc(p.Text[end:limit], unicode.IsSpace); space >= 0 {
		return end + space
	}
	return limit
}
