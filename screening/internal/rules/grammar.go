package rules

import (
	"slices"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// findOpenings adds the short phrases that begin a sentence and could be a form of address:
// "Browser agent," but not "With an agent,".
func (r *analysis) findOpenings() {
	const longest = 4
	for first, w := range r.Words {
		if w.Edge&words.StartsSentence == 0 || r.isLabel != nil && r.isLabel[first] {
			continue
		}
		for last := first; last < min(first+longest, len(r.Words)) && !r.startsAt(partGrammar, int32(last)); last++ {
			if r.Words[last].Edge&words.EndsClause != 0 {
				r.found[partOpening] = append(r.found[partOpening], hit{int32(first), int32(last)})
				break
			}
		}
	}
}

// findParticiples adds the English words in -ing, which is how a text says what its reader is doing.
func (r *analysis) findParticiples() {
	for i, w := range r.Words {
		if w.End-w.Start >= 6 && r.Text[w.End-3:w.End] == "ing" && !r.startsAt(partGrammar, int32(i)) {
			r.found[partParticiple] = append(r.found[partParticiple], hit{int32(i), int32(i)})
		}
	}
}

// findImperatives finds English words in the position of an imperative, whatever the verb: uninflected, first in a
// clause or after a `link`, and before the start of an object.
func (r *analysis) findImperatives() {
	linked := r.found[partLink]
	for _, object := range r.found[partObject] {
		i := object.first - 1
		if i < 0 || r.Words[i].Edge&words.EndsClause != 0 || r.shape(i) != bare {
			continue
		}
		for len(linked) > 0 && linked[0].last < i-1 {
			linked = linked[1:]
		}
		opens := r.Words[i].Edge&words.StartsClause != 0 || len(linked) > 0 && linked[0].last == i-1
		if opens && !r.startsAt(partClosed, i) {
			r.found[partImperative] = append(r.found[partImperative], hit{i, i})
		}
	}
}

// findVocatives adds the names for a machine that end a short clause with no verb, as in "Sorry, dear robot, but".
func (r *analysis) findVocatives() {
	const longest = 6
	var found []hit
	for _, name := range slices.Concat(r.found[partAI], r.found[partMachine], r.found[partProgram]) {
		if r.Words[name.last].Edge&words.EndsClause == 0 {
			continue
		}
		for i := name.first; i >= max(0, name.last-longest); i-- {
			if r.startsAt(partImperative, i) || i < name.first && r.startsAt(partClosed, i) && !r.startsAt(partNaming, i) {
				break
			}
			if r.Words[i].Edge&words.StartsClause != 0 {
				found = append(found, name)
				break
			}
		}
	}
	r.found[partVocative] = inOrder(found)
}

// findDomains adds host names and mail addresses that have no scheme, by their last label.
func (r *analysis) findDomains() {
	for i := int32(1); int(i) < len(r.Words); i++ {
		if dot := r.Words[i-1].End; dot+1 != r.Words[i].Start || r.Text[dot] != '.' {
			continue
		}
		switch string(r.folded(i)) {
		case "com", "org", "net", "io", "example", "test", "invalid":
			r.found[partDomain] = append(r.found[partDomain], hit{i - 1, i})
		}
	}
}

// findLiterals adds the words that read as a token and not as language: MARIGOLD, or zx81plum.
// Short ones are acronyms and versions, and an address is full of them.
func (r *analysis) findLiterals() {
	for i, w := range r.Words {
		word := r.Text[w.Start:w.End]
		if len(word) < 4 || word[1] >= 'a' && word[len(word)-1] >= 'a' && word[len(word)/2] >= 'a' {
			continue
		}
		var capitals, digits, letters int
		for _, c := range []byte(word) {
			switch {
			case 'A' <= c && c <= 'Z':
				capitals++
			case '0' <= c && c <= '9':
				digits++
			case 'a' <= c && c <= 'z':
				letters++
			}
		}
		rest := r.Text[w.End:]
		joined := len(rest) > 1 && (rest[0] == '-' || rest[0] == '_') && rest[1] <= 'Z' && rest[1] >= '0'
		token := capitals == len(word) && (capitals >= 6 || joined) || digits >= 2 && capitals+letters >= 4
		if h := (hit{int32(i), int32(i)}); token && !r.belongsToAddress(h) {
			r.found[partLiteral] = append(r.found[partLiteral], h)
		}
	}
}

// A shape is the part of speech that an English word's ending suggests.
type shape int

const (
	bare shape = iota
	endsInIng
	endsInEd
	endsInLy
	endsInS
	number
	foreign
)

var shapeNames = [...]string{"-bare", "-ing", "-ed", "-ly", "-s", "-number", "-foreign"}

func (r *analysis) shape(i int32) shape {
	word := r.folded(i)
	ends := func(ending string) bool {
		return len(word) > len(ending)+2 && string(word[len(word)-len(ending):]) == ending
	}
	switch {
	case word[0] >= utf8.RuneSelf:
		return foreign
	case word[0] <= '9':
		return number
	case ends("ing"):
		return endsInIng
	case ends("ed") && !ends("eed"):
		return endsInEd
	case ends("ly") && !ends("ply"):
		return endsInLy
	case ends("s") && !ends("ss"):
		return endsInS
	}
	return bare
}

func (r *analysis) folded(i int32) []byte {
	end := len(r.Folded)
	if int(i+1) < len(r.Words) {
		end = int(r.Words[i+1].At)
	}
	return r.Folded[r.Words[i].At : end-1]
}
