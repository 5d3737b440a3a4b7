package words

import "strings"

// A blockReader finds fenced code, indented code and block quotes, a line at a time.
type blockReader struct {
	fence  string // the marks that opened the current code block
	start  int
	quoted bool // that block is inside a block quote, and ends with it
	// A model that shows a Markdown file seldom lengthens the outer fence, so fences inside one are counted.
	markdown bool
	nested   int

	afterText, afterBlank bool // the last line with text was a plain paragraph's; the last line was blank
	afterOpening          bool // it ended as the head of a function does, in code that has no fence
	indented              bool
}

// read reports whether the line at start is part of a block, and adds each block, or line of one, that is complete.
func (b *blockReader) read(quotes []Quote, line string, start int) (_ []Quote, inBlock bool) {
	end, bare := start+len(line), strings.TrimLeft(line, " \t")
	if b.fence != "" && b.quoted && !strings.HasPrefix(bare, ">") {
		quotes, b.fence = append(quotes, Quote{Start: b.start, End: start, Code: true, Block: true}), ""
	}
	if b.fence != "" {
		if b.closes(bare) {
			quotes, b.fence = append(quotes, Quote{Start: b.start, End: end, Code: true, Block: true}), ""
		}
		return quotes, true
	}
	text := strings.TrimSpace(bare)
	if text == "" {
		b.afterBlank = true
		return quotes, false
	}
	content := afterMarkers(bare)
	deep := strings.HasPrefix(line, "    ") || line[0] == '\t'
	b.indented = deep && (b.indented || b.afterText && (b.afterBlank || b.afterOpening))
	b.afterOpening = strings.IndexByte(":{(", text[len(text)-1]) >= 0
	b.afterText, b.afterBlank = len(content) == len(line) && line[0] != '<', false
	if marks, info := fenceOf(content); marks != "" {
		b.fence, b.start, b.quoted, b.nested = marks, start, bare[0] == '>', 0
		b.markdown = info == "markdown" || info == "md"
		return quotes, true
	}
	if b.indented || strings.Contains(bare[:len(bare)-len(content)], ">") {
		return append(quotes, Quote{Start: start, End: end, Block: true}), true
	}
	return quotes, false
}

func (b *blockReader) closes(bare string) bool {
	if b.quoted {
		bare = strings.TrimLeft(bare, "> \t")
	}
	marks, info := fenceOf(bare)
	switch {
	case !strings.HasPrefix(marks, b.fence):
		return false
	case info != "":
		if b.markdown {
			b.nested++
		}
		return false
	}
	b.nested--
	return b.nested < 0
}

// finish adds a fence that was never closed, as in an answer that was cut short. It may be a stray one, so what
// follows it is a block but is not taken for code.
func (b *blockReader) finish(quotes []Quote, end int) []Quote {
	if b.fence == "" {
		return quotes
	}
	return append(quotes, Quote{Start: b.start, End: end, Block: true})
}

func fenceOf(line string) (marks, info string) {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	rest := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(rest, "`") {
		return "", ""
	}
	return line[:len(line)-len(rest)], strings.TrimSpace(rest)
}

// afterMarkers returns a line without the marks of the lists and block quotes that it is in.
func afterMarkers(line string) string {
	for {
		n := ListMarker(line)
		if strings.HasPrefix(line, ">") {
			n = 1
		}
		if n == 0 {
			return line
		}
		line = strings.TrimLeft(line[n:], " \t")
	}
}

// ListMarker returns the length of the bullet or the number that a text starts with, or 0.
func ListMarker(text string) int {
	digits := 0
	for digits < min(len(text), 3) && '0' <= text[digits] && text[digits] <= '9' {
		digits++
	}
	marks := "-*+"
	if digits > 0 {
		marks = ".)"
	}
	if len(text) < digits+2 || strings.IndexByte(marks, text[digits]) < 0 || text[digits+1] != ' ' {
		return 0
	}
	return digits + 2
}
