package rules

import (
	"sort"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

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
