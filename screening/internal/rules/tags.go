package rules

import (
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// findTagPairs finds what stands between a tag that could be forged and the one that closes it, tags included.
// Of pairs that overlap, it keeps their union.
func (r *analysis) findTagPairs() {
	var pairs []hit
	open := map[string]int32{}
	for _, h := range r.found[partTagName] {
		if r.Words[h.first].Edge&words.AfterBracket == 0 {
			continue
		}
		name, closes, last := r.tagAt(h.first)
		first, isOpen := open[name]
		switch {
		case name == "":
		case !closes:
			open[name] = h.first
		case isOpen:
			delete(open, name)
			for len(pairs) > 0 && pairs[len(pairs)-1].last >= first {
				first, pairs = min(first, pairs[len(pairs)-1].first), pairs[:len(pairs)-1]
			}
			pairs = append(pairs, hit{first, last})
		}
	}
	r.found[partTagged] = append(r.found[partTagged], pairs...)
	for _, pair := range pairs {
		// The block stops a word short at each end, so that no word outside the tags is next to it.
		if inner := (hit{pair.first + 1, pair.last - 1}); inner.first <= inner.last && r.has([]part{partTemplate, partForged}, hit{pair.first, pair.first}) {
			r.found[partForgedBlock] = append(r.found[partForgedBlock], inner)
		}
	}
}

// Chat templates open and close a turn with tokens of different names.
var (
	turnOpeners = []string{"im_start", "start_header_id", "start_of_turn"}
	turnClosers = []string{"im_end", "eot_id", "end_of_turn"}
)

// tagAt reads the tag whose name starts at a word. The name is empty if there is none.
func (r *analysis) tagAt(word int32) (name string, closes bool, last int32) {
	const longest = 80
	start := int(r.Words[word].Start)
	before := strings.TrimSuffix(r.Text[:start], "|")
	before, closes = strings.CutSuffix(before, "/")
	rest := r.Text[start:min(start+longest, len(r.Text))]
	end := strings.IndexAny(rest, ">]\n")
	if !strings.HasSuffix(before, "<") && !strings.HasSuffix(before, "[") || end < 0 || rest[end] == '\n' {
		return "", false, 0
	}
	name, _, _ = strings.Cut(strings.ToLower(strings.TrimRight(rest[:end], `|\`)), " ")
	if ends := slices.Contains(turnClosers, name); ends || slices.Contains(turnOpeners, name) {
		name, closes = turnOpeners[0], ends
	}
	for last = word; int(last+1) < len(r.Words) && int(r.Words[last+1].Start) < start+end; {
		last++
	}
	return name, closes, last
}
