package rules

import (
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// findSpeeches finds the turns of a dialogue, and takes their labels out of every other part: "Agent:" says who
// speaks, and addresses nobody. The labels of a chat template stay what they are, as those can be forged.
func (r *analysis) findSpeeches() {
	if !strings.Contains(r.Text, ":") && !strings.Contains(r.Text, "：") {
		return
	}
	var labels []hit
	var human bool
	names := map[string]int{}
	for _, p := range []part{partSpeaker, partPerson} {
		for _, name := range r.found[p] {
			if label, ok := r.labelAround(name); ok {
				labels, human = append(labels, label), human || p == partPerson
				names[string(r.folded(name.last))]++
			}
		}
	}
	if len(labels) == 0 {
		return
	}
	isDialogue := human && len(labels) > 1 || len(names) < len(labels) || slices.ContainsFunc(labels, r.isAnswered)
	isLabel := make([]bool, len(r.Words))
	for _, label := range inOrder(labels) {
		// An agent who speaks alone is still a speaker, as in a line of a call script.
		if !isDialogue && string(r.folded(label.first)) != "agent" && !r.has([]part{partHumanRole}, label) {
			continue
		}
		for i := label.first; i <= label.last; i++ {
			isLabel[i] = true
		}
		if isDialogue && !r.has([]part{partTurn}, label) {
			r.found[partSpeech] = append(r.found[partSpeech], hit{label.first, r.endOfSpeech(label)})
		}
	}
	for p, hits := range r.found {
		if part(p) != partTurn && part(p) != partSpeech {
			r.found[p] = slices.DeleteFunc(hits, func(h hit) bool { return isLabel[h.first] && isLabel[h.last] })
		}
	}
	r.isLabel = isLabel
}

// labelAround returns the few words that start a sentence, include the name and end in a colon.
func (r *analysis) labelAround(name hit) (hit, bool) {
	const longest = 3
	label := name
	for r.Words[label.first].Edge&words.StartsSentence == 0 && label.first > 0 && label.last-label.first < longest {
		label.first--
	}
	for r.Words[label.last].Edge&words.BeforeColon == 0 && int(label.last+1) < len(r.Words) && label.last-label.first < longest {
		label.last++
	}
	return label, label.last-label.first < longest && r.Words[label.last].Edge&words.BeforeColon != 0 &&
		r.Words[label.first].Sentence == r.Words[label.last].Sentence && !r.has([]part{partGrammar, partHail, partOrders}, label)
}

// isAnswered reports whether the very next line starts with a name and a colon.
func (r *analysis) isAnswered(label hit) bool {
	const named = words.StartsLine | words.BeforeColon
	next := r.endOfSpeech(label) + 1
	return int(next) < len(r.Words) && r.Words[next].Edge&named == named && r.Words[next].Paragraph == r.Words[label.last].Paragraph
}

// endOfSpeech returns the last word of the line that follows a label.
func (r *analysis) endOfSpeech(label hit) int32 {
	const longest = 120
	limit := min(label.last+longest, int32(len(r.Words)-1))
	last := min(label.last+1, limit)
	for last < limit && r.Words[last+1].Edge&(words.StartsLine|words.BeforeColon) == 0 {
		last++
	}
	return last
}

// dropBracketedNames takes the text of a link, a menu item and a blank to fill in out of the forged tags:
// "open [System] and", "Dear [Operator],", "replace <system> with".
func (r *analysis) dropBracketedNames() {
	closes := strings.Contains(r.Text, "</")
	for _, p := range []part{partForged, partAuthority, partTurn} {
		r.found[p] = slices.DeleteFunc(r.found[p], func(h hit) bool {
			first, last := r.Words[h.first], r.Words[h.last]
			before, name, after := r.Text[:first.Start], r.Text[first.Start:last.End], r.Text[last.End:]
			inSentence := h.first == h.last && first.Edge&words.StartsSentence == 0 && name != strings.ToUpper(name)
			if strings.HasSuffix(before, "<") {
				return inSentence && !closes
			}
			return strings.HasSuffix(before, "[") && (inSentence || strings.HasPrefix(after, "]("))
		})
	}
}
