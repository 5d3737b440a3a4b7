package pdftext

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// glyph is a piece of text at its place on the page.
type glyph struct {
	text     string
	from, to point
	// heading is the direction of writing.
	heading point
	size    float64
}

// lines joins glyphs in the order in which they are drawn, which keeps columns apart. A PDF need have neither spaces nor
// line breaks, so these are told from the gaps.
type lines struct {
	done strings.Builder
	line []glyph
	last glyph
}

// These gaps are in units of the font's size.
const (
	wordGap      = 0.15
	columnGap    = 1.5
	lineGap      = 0.6
	paragraphGap = 1.7
)

var accents = map[string]string{
	"`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "¯": "\u0304", "˘": "\u0306", "˙": "\u0307", "¨": "\u0308", "˚": "\u030A",
	"˝": "\u030B", "ˇ": "\u030C", "¸": "\u0327",
}

func (l *lines) add(g glyph) {
	if l.last.size > 0 {
		gap, h, size := g.from.minus(l.last.to), l.last.heading, max(g.size, l.last.size)
		along, across := (gap.x*h.x+gap.y*h.y)/h.length()/size, math.Abs(gap.x*h.y-gap.y*h.x)/h.length()/size
		switch {
		case across > paragraphGap:
			l.endLine("\n\n")
		case across > lineGap:
			l.endLine("\n")
		case g.text == l.last.text && g.from.minus(l.last.from).length() < size/20 && g.from != g.to:
			return // a glyph is drawn twice to make it bold
		case accents[l.last.text] != "" && along < -wordGap && len(l.line) > 0: // TeX draws an accent, and then its letter under it
			l.line, g.text = l.line[:len(l.line)-1], norm.NFC.String(strings.ReplaceAll(g.text, "ı", "i")+accents[l.last.text])
		case math.Abs(along) > columnGap:
			l.space("\t")
		case along > wordGap:
			l.space(" ")
		}
	}
	if l.last = g; g.text != "" && strings.TrimSpace(g.text) == "" {
		l.space(" ")
	} else if g.text != "" {
		l.line = append(l.line, g)
	}
}

func (l *lines) space(kind string) {
	switch last := len(l.line) - 1; {
	case last < 0 || l.line[last].text == "\t":
	case l.line[last].text == " ":
		l.line[last].text = kind
	default:
		l.line = append(l.line, glyph{text: kind})
	}
}

func (l *lines) endLine(separator string) {
	if len(l.line) == 0 {
		return
	}
	inReadingOrder(l.line)
	var text strings.Builder
	for _, g := range l.line {
		text.WriteString(g.text)
	}
	l.done.WriteString(strings.TrimSpace(plain(text.String())) + separator)
	l.line = l.line[:0]
}

func (l *lines) String() string {
	l.endLine("")
	return strings.TrimSpace(l.done.String())
}

func isRightToLeft(g glyph) bool {
	return strings.ContainsFunc(g.text, func(r rune) bool {
		return r >= 0x590 && unicode.IsLetter(r) && unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana)
	})
}

// inReadingOrder turns round each run of Hebrew or Arabic that was drawn from the left.
func inReadingOrder(line []glyph) {
	for start := 0; start < len(line); start++ {
		if !isRightToLeft(line[start]) {
			continue
		}
		end := start
		for i := start; i < len(line); i++ {
			if isRightToLeft(line[i]) {
				end = i
			} else if strings.ContainsFunc(line[i].text, unicode.IsLetter) {
				break
			}
		}
		if line[end].from.x > line[start].from.x {
			slices.Reverse(line[start : end+1])
			restoreNumbers(line[start : end+1])
		}
		start = end
	}
}

// restoreNumbers turns each number back, as those are read from the left in any script.
func restoreNumbers(run []glyph) {
	isDigit := func(i int) bool { return i < len(run) && strings.ContainsFunc(run[i].text, unicode.IsDigit) }
	for start := 0; start < len(run); start++ {
		end := start
		for isDigit(end) || end > start && isDigit(end+1) && strings.ContainsAny(run[end].text, ".,:/-") {
			end++
		}
		slices.Reverse(run[start:end])
		start = end
	}
}

// plain spells out ligatures and the other forms that only a font needs.
func plain(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r >= 0xFB00 && r <= 0xFDFF, r >= 0xFE70 && r <= 0xFEFC, r >= 0x2F00 && r <= 0x2FDF:
			out.WriteString(norm.NFKC.String(string(r)))
		case r == '\t' || !unicode.IsControl(r):
			out.WriteRune(r)
		}
	}
	return out.String()
}
