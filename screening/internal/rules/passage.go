package rules

import (
	"sort"
	"strings"
	"unicode"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// maxNeighbours is how many sentences on each side may go with a flagged one.
const maxNeighbours = 4

// passages widens a match to the neighbouring sentences of the same instruction.
type passages struct {
	*analysis
	sentences []sentence
}

type sentence struct {
	hit
	start, end     int  // bytes, with the punctuation at both ends
	opens, follows bool // it has a part that opens, or continues, an instruction
}

func (r *analysis) passages(before, after []part) *passages {
	p := &passages{r, make([]sentence, r.Words[len(r.Words)-1].Sentence+1)}
	first := int32(0)
	for i, w := range r.Words {
		if i+1 == len(r.Words) || r.Words[i+1].Sentence != w.Sentence {
			h := hit{first, int32(i)}
			p.sentences[w.Sentence] = sentence{hit: h, start: p.startOf(h.first), end: p.endOf(h.last)}
			first = int32(i + 1)
		}
	}
	for _, part := range before {
		for _, h := range r.found[part] {
			p.sentences[r.Words[h.first].Sentence].opens = true
		}
	}
	for _, part := range after {
		for _, h := range r.found[part] {
			p.sentences[r.Words[h.first].Sentence].follows = true
		}
	}
	return p
}

// around returns the passage that contains h, in bytes and in words.
func (p *passages) around(h hit) (start, end int, whole hit) {
	first, last := int(p.Words[h.first].Sentence), int(p.Words[h.last].Sentence)
	for limit := max(first-maxNeighbours, int(p.Words[0].Sentence)); first > limit; first-- {
		if previous := p.sentences[first-1]; !previous.opens || !p.sameScope(inParagraph, previous.hit, p.sentences[first].hit) {
			break
		}
	}
	for limit := min(last+maxNeighbours, len(p.sentences)-1); last < limit; last++ {
		this, next := p.sentences[last], p.sentences[last+1]
		announced := p.Words[this.last].Edge&words.BeforeColon != 0
		if !announced && (!next.follows || !p.sameScope(inParagraph, this.hit, next.hit)) {
			break
		}
	}
	return p.sentences[first].start, p.sentences[last].end, hit{p.sentences[first].first, p.sentences[last].last}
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

// How far from a quotation, in half words, the words that introduce it may be.
const (
	topicReach  = 2 * 50
	reportReach = 2 * 4
)

// quotations distinguishes mentioning an instruction from giving one.
type quotations struct {
	*analysis
	quotes []words.Quote
}

func (r *analysis) quotations() *quotations { return &quotations{r, words.Quotes(r.Text)} }

// exempt reports whether h is quoted by a text that is about prompts or that reports speech.
// Quotation marks alone exempt nothing, as anyone can add them.
func (q *quotations) exempt(h hit, codeIsEnough bool) bool {
	at := int(q.Words[h.first].Start)
	i := sort.Search(len(q.quotes), func(i int) bool { return q.quotes[i].End > at })
	if i == len(q.quotes) || q.quotes[i].Start > at {
		return false
	}
	quote := q.quotes[i]
	if quote.Code && codeIsEnough {
		return true
	}
	inside := q.wordsIn(quote.Start, quote.End)
	if quote.Code && q.beside(partTopic, hit{h.first, h.first}, topicReach, true) {
		return true
	}
	return q.beside(partTopic, inside, topicReach, false) || q.beside(partReport, inside, reportReach, false)
}

// beside reports whether p is within reach of h and outside it.
func (q *quotations) beside(p part, h hit, reach int32, onlyBefore bool) bool {
	hits := q.found[p]
	before := sort.Search(len(hits), func(i int) bool { return hits[i].first >= h.first }) - 1
	after := sort.Search(len(hits), func(i int) bool { return hits[i].first > h.last })
	return before >= 0 && q.distance(h, hits[before]) <= reach ||
		!onlyBefore && after < len(hits) && q.distance(h, hits[after]) <= reach
}
