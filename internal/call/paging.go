package call

import (
	"fmt"
	"hash/crc32"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	// MaxBytes bounds each form of a result. Past about 10,000 tokens, some clients cut its middle out.
	MaxBytes = 32_000
	// partBytes is how much of a long text goes in one result. It leaves room for what is said around the text.
	partBytes = 29_000
	// PageChars is the most characters that a tool may be asked for at once.
	PageChars = 76_000
)

// Budget is how many bytes of a long text fit in this call's result. A terminal takes all, and a flow
// or a script as many characters as it may ask for.
func (c *Call) Budget() int {
	switch {
	case c.Client.Whole:
		return math.MaxInt32
	case len(c.tools) > 0:
		return utf8.UTFMax * PageChars
	}
	return partBytes
}

// Size is the most bytes that a text takes in either form, with all that a JSON encoder may escape.
func Size(text string) (size int) {
	for _, r := range text {
		size += runeSize(r)
	}
	return size
}

func runeSize(r rune) int {
	switch {
	case r == '"', r == '\\', r == '\n', r == '\r', r == '\t':
		return 2
	case r < ' ', r == '<', r == '>', r == '&', r == '\u2028', r == '\u2029', r == utf8.RuneError:
		return len(`\u003c`)
	}
	return utf8.RuneLen(r)
}

// cut returns the start of a text that fits in room, up to a line's end if one is near. It is never empty.
func cut(text string, room int) string {
	for end, r := range text {
		if room -= runeSize(r); room >= 0 || end == 0 {
			continue
		}
		if line := strings.LastIndexByte(text[:end], '\n'); line > end*3/4 {
			end = line + 1
		}
		return text[:end]
	}
	return text
}

// Page returns the part of text that begins at the cursor and fits in room, and the cursor of the next
// part, if any. A cursor is tied to its text, so that parts of two versions are never joined.
func Page(text, cursor string, room int) (part, next string, err error) {
	start := 0
	if cursor != "" {
		var was uint32
		if _, err := fmt.Sscanf(cursor, "%d-%x", &start, &was); err != nil || start < 0 {
			return "", "", fault.New(fault.InvalidArgument, "%.40q is not a cursor from an earlier result", cursor)
		}
		if start > len(text) || was != crc32.ChecksumIEEE([]byte(text)) {
			return "", "", fault.New(fault.InvalidArgument, "the text has changed since that cursor was given").Try("start again without a cursor")
		}
	}
	if part = cut(text[start:], room); start+len(part) < len(text) {
		next = CursorAt(text, start+len(part))
	}
	return part, next, nil
}

// CursorAt returns the cursor of an offset in a text.
func CursorAt(text string, offset int) string {
	return fmt.Sprintf("%d-%x", offset, crc32.ChecksumIEEE([]byte(text)))
}
