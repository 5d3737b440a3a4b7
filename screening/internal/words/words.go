// Package words makes the normalised view of a text on which rules are matched. Every word in the view
// knows its place in the original.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Edge describes the punctuation around a word, and whether it was disguised.
type Edge uint8

// The bits of an Edge.
const (
	StartsClause Edge = 1 << iota
	StartsSentence
	StartsLine
	AfterBracket
	EndsClause
	BeforeColon
	BeforeBracket
	// Disguised is a Latin word with a look-alike letter or an invisible break in it.
	Disguised
)

// A Word is a run of letters and digits, or one character of a script that is written without spaces.
// Its fields are int32 because a long text has a million of them.
type Word struct {
	Start, End int32 // bytes of the original
	At         int32 // where it starts in View.Folded
	// Pos is the position in half words: a word counts for two, and a character of an unspaced script for one.
	Pos                 int32
	Sentence, Paragraph int32
	Edge                Edge
}

// View is a text without case, accents, compatibility forms, look-alike letters or invisible characters.
type View struct {
	Text string
	// Folded is the words, each followed by one space.
	Folded []byte
	Words  []Word
}

// Split makes the view of a text of less than 256 MB.
func Split(text string) *View {
	s := splitter{View: View{Text: text, Folded: make([]byte, 0, len(text)+1), Words: make([]Word, 0, len(text)/4+1)}}
	s.edge = StartsClause | StartsSentence | StartsLine
	for i := 0; i < len(text); {
		if text[i] < utf8.RuneSelf {
			i = s.addASCII(i)
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if plain := decompose(r, text[i:i+size]); plain != nil {
			for _, r := range string(plain) {
				s.add(r, i, i+size)
			}
		} else {
			s.add(r, i, i+size)
		}
		i += size
	}
	s.punctuate('\n')
	return &s.View
}

type splitter struct {
	View
	open              bool   // a word is being read
	letters           []rune // of the open word, before folding
	ascii, foreign    bool   // what the open word contains
	broken            bool   // an invisible character follows its last letter
	disguisedUntil    int    // words before this index follow one of mixed scripts
	pos               int32
	sentence, section int32

	// What has been seen since the last word.
	edge           Edge
	newlines       int
	stop, finished bool
	closed         bool // a link or a tag has ended
}

// addASCII takes a whole word at once where nothing in it needs folding but its case.
func (s *splitter) addASCII(start int) (end int) {
	text := s.Text
	for end = start; end < len(text) && plainLower[text[end]] != 0; {
		end++
	}
	switch {
	case end == start:
		s.add(rune(text[start]), start, start+1)
		return start + 1
	case s.open || end < len(text) && (text[end] >= 0x7F || text[end] < ' ' && text[end] != '\n'):
		for i := start; i < end; i++ {
			s.add(rune(text[i]), i, i+1)
		}
		return end
	}
	s.begin(rune(text[start]), start, 2)
	folded := s.Folded
	for i := start; i < end; i++ {
		folded = append(folded, plainLower[text[i]])
	}
	s.Folded, s.open = append(folded, ' '), false
	s.Words[len(s.Words)-1].End = int32(end)
	if end < len(text) && text[end] == ' ' {
		end++
	}
	return end
}

func (s *splitter) add(r rune, start, end int) {
	switch classify(r) {
	case letter:
		if !s.open {
			s.begin(r, start, 2)
		}
		if s.broken && 'a' <= r && r <= 'z' {
			s.Words[len(s.Words)-1].Edge |= Disguised
		}
		s.letters, s.broken = append(s.letters, r), false
		s.foreign = s.foreign || r >= utf8.RuneSelf
		s.ascii = s.ascii || 'A' <= r && r < utf8.RuneSelf
		s.Words[len(s.Words)-1].End = int32(end)
	case unspaced:
		s.close()
		s.begin(r, start, 1)
		s.Words[len(s.Words)-1].End = int32(end)
		s.Folded, s.open = append(utf8.AppendRune(s.Folded, r), ' '), false
	case separator:
		s.punctuate(r)
		// A link's label is no tag, though it stands in brackets.
		if last := len(s.Words) - 1; last >= 0 && (r == '(' || r == ']') {
			if closing := s.Text[s.Words[last].End:end]; closing == "](" || closing == "][]" {
				s.Words[last].Edge &^= BeforeBracket
			}
		}
	case ignored:
		s.broken = s.open && s.ascii && r != softHyphen && !MathOperator(r) && Invisible(r)
	}
}

func (s *splitter) begin(first rune, start int, width int32) {
	if s.newlines > 1 {
		s.section++
	}
	// A line that starts in lower case is taken for the rest of a wrapped sentence.
	if s.finished || s.newlines > 1 || s.newlines == 1 && !unicode.IsLower(first) || s.closed && unicode.IsUpper(first) {
		s.sentence++
		s.edge |= StartsSentence
	}
	// The dot in System.out or example.com ends nothing.
	if n := len(s.Words) - 1; n >= 0 && s.stop && int(s.Words[n].End)+1 == start && unicode.IsLower(first) {
		s.Words[n].Edge &^= EndsClause
	}
	s.Words = append(s.Words, Word{
		Start: int32(start), At: int32(len(s.Folded)), Pos: s.pos, Sentence: s.sentence, Paragraph: s.section, Edge: s.edge,
	})
	s.pos += width
	s.open, s.edge, s.newlines, s.stop, s.finished, s.closed = true, 0, 0, false, false, false
}

func (s *splitter) close() {
	if !s.open {
		return
	}
	// Russian and Greek stay as they are; only letters that pose as Latin ones are replaced.
	disguised := s.foreign && (s.ascii || len(s.Words) < s.disguisedUntil && allLookLatin(s.letters))
	at, posed := len(s.Folded), false
	for _, r := range s.letters {
		if disguised && r >= utf8.RuneSelf {
			if latin, ok := lookalikes()[r]; ok {
				r, s.disguisedUntil, posed = latin, len(s.Words)+6, posed || !isNotation(r)
			}
		}
		if r == 'ı' { // Turkish spelling, and no disguise
			r = 'i'
		}
		s.Folded = utf8.AppendRune(s.Folded, unicode.ToLower(r))
	}
	// A short one may be a slip between two keyboards.
	if posed && s.ascii && len(s.letters) > 3 && len(s.Folded)-at == len(s.letters) {
		s.Words[len(s.Words)-1].Edge |= Disguised
	}
	s.Folded = append(s.Folded, ' ')
	s.open, s.letters, s.ascii, s.foreign, s.broken = false, s.letters[:0], false, false, false
}

// isNotation reports a letter that stands among Latin ones in formulas and phonetics, as in σmax. Omicron never does.
func isNotation(r rune) bool {
	return unicode.Is(unicode.Latin, r) || unicode.Is(unicode.Greek, r) && r != 'ο'
}

// MathOperator reports the invisible signs for applying a function and for multiplying, which MathML puts in formulas.
func MathOperator(r rune) bool { return r == '\u2061' || r == '\u2062' }

func (s *splitter) punctuate(r rune) {
	s.close()
	s.closed = s.closed || r == ')' || r == '>'
	before, after := StartsClause, EndsClause
	switch r {
	case ' ', '\t', '\r':
		s.finished = s.finished || s.stop
		return
	case '\n', '\u2028', '\u2029':
		s.finished = s.finished || s.stop
		s.newlines++
		before |= StartsLine
	case '.', '!', '?':
		s.stop = true
	case '。', '।', '؟':
		s.finished = true
	case ':':
		after |= BeforeColon
	case '<', '[', '【':
		before |= AfterBracket
	case '>', ']', '】':
		after |= BeforeBracket
	case '-', '\'':
		// These join words, unless they stand apart from the one before.
		if n := len(s.Words); n > 0 && int(s.Words[n-1].End) < len(s.Text) && s.Text[s.Words[n-1].End] == byte(r) {
			return
		}
	default:
		if !strings.ContainsRune(",;()\"`|={}—–、،“”‘«»„「」¡¿•", r) {
			return
		}
	}
	s.edge |= before
	if n := len(s.Words); n > 0 && s.newlines <= 1 {
		if s.newlines == 1 {
			after = EndsClause
		}
		s.Words[n-1].Edge |= after
	}
}
