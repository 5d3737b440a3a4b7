package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Quote is a range of bytes that is quoted or is code.
type Quote struct {
	Start, End int
	Code       bool
	// Block is set for whole lines: fenced or indented code, or a block quote.
	Block bool
}

// Quotes returns the code blocks, code spans, block quotes and quotations, in order and without overlap.
// A quotation mark that is never closed does not count.
func Quotes(text string) []Quote {
	var quotes []Quote
	var blocks blockReader
	at := 0
	open := map[rune]int{}
	for line := range strings.Lines(text) {
		start, inBlock := at, false
		at += len(line)
		if quotes, inBlock = blocks.read(quotes, line, start); inBlock || blocks.afterBlank {
			clear(open)
		} else {
			quotes = inlineQuotes(quotes, open, text, start, at)
		}
	}
	return joined(blocks.finish(quotes, at))
}

// inlineQuotes scans one line. open maps an awaited closing mark to where its quotation began.
func inlineQuotes(quotes []Quote, open map[rune]int, text string, from, to int) []Quote {
	for i, r := range text[from:to] {
		if r < '«' && r != '"' && r != '\'' && r != '`' {
			continue
		}
		closer := closerOf(r)
		if closer == 0 {
			continue
		}
		i += from
		end := i + utf8.RuneLen(r)
		previous, _ := utf8.DecodeLastRuneInString(text[:i])
		next, _ := utf8.DecodeRuneInString(text[end:])
		apostrophe := r == '\'' || r == '’'
		if start, ok := open[r]; ok {
			if (!apostrophe || !unicode.IsLetter(next)) && (r != '`' || previous != '`') {
				quotes = append(quotes, Quote{Start: start, End: end, Code: r == '`'})
				delete(open, r)
			}
		} else if closer > 0 && (!apostrophe || !unicode.IsLetter(previous)) && (r != '`' || previous != '`') {
			open[closer] = i
		}
	}
	return quotes
}

// closerOf returns the mark that ends what r opens, -1 if r only closes, and 0 if it is no quotation mark.
func closerOf(r rune) rune {
	switch r {
	case '"', '\'', '`':
		return r
	case '“':
		return '”'
	case '„':
		return '“'
	case '‘':
		return '’'
	case '«':
		return '»'
	case '「':
		return '」'
	case '”', '’', '»', '」':
		return -1
	}
	return 0
}

func joined(quotes []Quote) []Quote {
	slices.SortStableFunc(quotes, func(a, b Quote) int { return a.Start - b.Start })
	out := quotes[:0]
	for _, q := range quotes {
		if n := len(out); n > 0 && q.Start <= out[n-1].End && q.Block == out[n-1].Block {
			out[n-1].End = max(out[n-1].End, q.End)
		} else {
			out = append(out, q)
		}
	}
	return out
}
