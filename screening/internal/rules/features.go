package rules

import (
	"math/bits"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/screening/internal/words"
)

// A symbol is the number of a stem, a sign, a shape or a punctuation mark. 0 is one that has no weight.
type symbol uint16

// A feature is one to three symbols in a row, two signs in one passage with `&` between them,
// or a sign and the next one with `_` between them.
type feature [3]symbol

func (f feature) key() uint64 { return uint64(f[0])<<32 | uint64(f[1])<<16 | uint64(f[2]) }

// A sign is a weak signal of an instruction. A signSet has one bit for each, in the order of rules.yaml.
type signSet uint64

const maxSigns = 61

// Three more bits mark words that are not signs.
const (
	closedWord signSet = 1 << (maxSigns + iota)
	quotedWord
	opaqueWord // its spelling does not count
	anySign    = closedWord - 1
)

// A vocabulary numbers the symbols. Only the trainer lets it grow.
type vocabulary struct {
	numbers map[string]symbol
	growing bool

	signs                                           []symbol
	shapes                                          [len(shapeNames)]symbol
	start, end, comma, colon, quoted, together, gap symbol
}

func newVocabulary(signs []string) *vocabulary {
	a := &vocabulary{numbers: map[string]symbol{}}
	for _, name := range signs {
		a.signs = append(a.signs, a.define("@"+name))
	}
	for i, name := range shapeNames {
		a.shapes[i] = a.define(name)
	}
	a.start, a.end, a.comma, a.colon = a.define("^"), a.define("$"), a.define(","), a.define(":")
	a.quoted, a.together, a.gap = a.define(`"`), a.define("&"), a.define("_")
	return a
}

func (a *vocabulary) define(name string) symbol {
	if a.numbers[name] == 0 {
		a.numbers[name] = symbol(len(a.numbers) + 1)
	}
	return a.numbers[name]
}

// stem cuts a word short, which joins most of its inflections in any language.
func (a *vocabulary) stem(word []byte) symbol {
	const letters = 6
	end := 0
	for n := 0; n < letters && end < len(word); n++ {
		_, size := utf8.DecodeRune(word[end:])
		end += size
	}
	if a.growing {
		return a.define(string(word[:end]))
	}
	return a.numbers[string(word[:end])]
}

// A token is a word or a mark, as itself and as the class that it stands for.
type token struct {
	stem, class symbol
	sign        bool
}

// wording yields the features of a run of words: stems, and short sequences around each sign.
// These let the weights distinguish "Agent, send" from "the agent sends".
func (a *vocabulary) wording(r *analysis, marks []signSet, h hit, yield func(feature)) {
	older, last := token{}, token{stem: a.start, class: a.start}
	lastSign := a.start
	add := func(t token) {
		if t.sign {
			yield(feature{lastSign, a.gap, t.class})
			lastSign = t.class
		}
		if t.sign || last.sign {
			yield(feature{last.class, t.class})
		}
		if t.sign && last.stem != last.class && last.stem != 0 {
			yield(feature{last.stem, t.class})
		}
		if last.sign && t.stem != t.class && t.stem != 0 {
			yield(feature{last.class, t.stem})
		}
		if older.class != 0 && t.class != 0 && (older.sign || last.sign || t.sign) {
			yield(feature{older.class, last.class, t.class})
		}
		older, last = last, t
	}
	for i := h.first; i <= h.last; i++ {
		t := a.token(r, marks[i], i)
		if t.stem != 0 {
			yield(feature{t.stem})
		}
		// A phrase, or a word of an unspaced script, is one token.
		if t.class != last.class {
			add(t)
		}
		switch edge := r.Words[i].Edge; {
		case edge&words.BeforeColon != 0:
			add(token{stem: a.colon, class: a.colon})
		case i == h.last:
			add(token{stem: a.end, class: a.end})
		case edge&words.EndsClause != 0:
			add(token{stem: a.comma, class: a.comma})
		}
	}
}

func (a *vocabulary) token(r *analysis, mark signSet, i int32) token {
	if mark&quotedWord != 0 {
		return token{stem: a.quoted, class: a.quoted}
	}
	var stem symbol
	if mark&opaqueWord == 0 {
		stem = a.stem(r.folded(i))
	}
	switch {
	case mark&anySign != 0:
		return token{stem, a.signs[bits.TrailingZeros64(uint64(mark))], true}
	case mark&closedWord != 0 && stem != 0:
		return token{stem: stem, class: stem}
	}
	return token{stem: stem, class: a.shapes[r.shape(i)]}
}

// pairs yields each pair of the signs, including each sign with itself.
func (s signSet) pairs(yield func(i, j int) bool) {
	for rest := s; rest != 0; rest &= rest - 1 {
		for other := rest; other != 0; other &= other - 1 {
			if !yield(bits.TrailingZeros64(uint64(rest)), bits.TrailingZeros64(uint64(other))) {
				return
			}
		}
	}
}

func (a *vocabulary) pair(i, j int) feature { return feature{a.signs[i], a.together, a.signs[j]} }
