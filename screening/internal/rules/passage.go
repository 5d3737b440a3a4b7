package rules

import (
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
