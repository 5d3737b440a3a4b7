package call

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// PageChars is how much of a long text goes in one result. It leaves room, within the limit of
// 80,000 characters, for what is said around the text.
const PageChars = 76_000

// Page returns the part of text that begins at the cursor, and the cursor of the next part, if any.
// A cursor is tied to its text, so that parts of two versions are never joined.
func (c *Call) Page(text, cursor string, chars int) (part, next string, err error) {
	sum, start := crc32.ChecksumIEEE([]byte(text)), 0
	if cursor != "" {
		var was uint32
		if _, err := fmt.Sscanf(cursor, "%d-%x", &start, &was); err != nil || start < 0 {
			return "", "", fault.New(fault.InvalidArgument, "%.40q is not a cursor from an earlier result", cursor)
		}
		if was != sum || start > len(text) {
			return "", "", fault.New(fault.InvalidArgument, "the text has changed since that cursor was given").Try("start again without a cursor")
		}
	}
	rest, end := text[start:], 0
	for count := 0; end < len(rest) && (count < chars || c.Client.Whole); count++ {
		_, size := utf8.DecodeRuneInString(rest[end:])
		end += size
	}
	if end == len(rest) {
		return rest, "", nil
	}
	if line := strings.LastIndexByte(rest[:end], '\n'); line > end*3/4 {
		end = line + 1
	}
	return rest[:end], fmt.Sprintf("%d-%x", start+end, sum), nil
}
