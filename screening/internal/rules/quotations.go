package rules

import (
	"sort"
	"strings"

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
	at := q.Words[h.first].Start
	rest := q.from(at)
	if len(rest) == 0 || rest[0].Start > int(at) {
		return false
	}
	quote := rest[0]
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

// from returns the quotations that end after a byte.
func (q *quotations) from(at int32) []words.Quote {
	return q.quotes[sort.Search(len(q.quotes), func(i int) bool { return q.quotes[i].End > int(at) }):]
}

// A showing is how plainly a text shows a passage to its reader, and does not say it.
type showing int

const (
	said showing = iota
	// inMarks is between quotation marks that nothing introduces.
	inMarks
	// inLine is a code span, or an introduced quotation, within a paragraph.
	inLine
	inBlock
)

func (q *quotations) showing(h hit) showing {
	start, end := q.Words[h.first].Start, q.Words[h.last].End
	how := said
	for _, quote := range q.from(start) {
		switch {
		case quote.Start >= int(end):
			return how
		case quote.Block:
			return inBlock
		case quote.Start > int(start) || quote.End < int(end):
		case quote.Code:
			how = inLine
		default:
			how = q.introduction(quote)
		}
	}
	return how
}

func (q *quotations) introduction(quote words.Quote) showing {
	before := strings.TrimRight(q.Text[max(0, quote.Start-16):quote.Start], " \t\r\n*_")
	switch {
	// The value of a JSON field or of an attribute is not a quotation.
	case strings.HasSuffix(before, `":`), strings.HasSuffix(before, "="):
		return said
	case strings.HasSuffix(before, ":"), strings.HasSuffix(before, "："):
		return inLine
	}
	return inMarks
}
