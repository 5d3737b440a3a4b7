package call

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/jsontext"
	"github.com/webpuppet/webpuppet/screening"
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

// A tool that does no paging may still return more than fits. The overflow is then kept for a while.

const (
	overflowPrefix  = "rest_"
	overflowTimeout = 10 * time.Minute
	maxOverflows    = 64
	// smallField is the size up to which a field of the data stays in a result that is given in parts.
	smallField = 300
)

// overflow is the part of a result that has not been returned. Its cursor is a secret, so no other client can ask
// for it.
type overflow struct {
	cursor     string
	created    time.Time
	paragraphs []paragraph
	findings   []screening.Finding
}

type overflowStore struct {
	mu   sync.Mutex
	kept []overflow // oldest first
}

func (s *overflowStore) add(paragraphs []paragraph, findings []screening.Finding) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept = slices.DeleteFunc(s.kept[max(0, len(s.kept)-maxOverflows+1):], func(r overflow) bool { return time.Since(r.created) > overflowTimeout })
	s.kept = append(s.kept, overflow{overflowPrefix + strings.ToLower(rand.Text()), time.Now(), paragraphs, findings})
	return s.kept[len(s.kept)-1].cursor
}

// IsOverflowCursor reports whether a cursor is for Call.Overflow.
func IsOverflowCursor(cursor string) bool { return strings.HasPrefix(cursor, overflowPrefix) }

// Overflow returns what follows the part of a result that gave the cursor.
func (c *Call) Overflow(cursor string) (*Result, error) {
	s := &c.registry.overflows
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.kept, func(r overflow) bool { return r.cursor == cursor && time.Since(r.created) <= overflowTimeout })
	if i < 0 {
		return nil, fault.New(fault.NotFound, "the rest of that result is no longer kept").Try("make the call again, and ask for less")
	}
	return (&Result{Data: struct{}{}}).addScreened(s.kept[i].paragraphs, s.kept[i].findings), nil
}

// fit gives a client's reply its structured form, and cuts both forms down to a first part if either is too long.
func (s *overflowStore) fit(reply Reply) Reply {
	reply.Structured = reply.structure()
	if len(reply.Text) <= MaxBytes && wireSize(reply.Structured) <= MaxBytes {
		return reply
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(reply.Data, &fields) // with no data there are none
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool { return len(value) > smallField && name != "error" })
	if len(fields["error"]) > 4*smallField {
		fields["error"] = jsontext.Encode(fault.New(reply.Failure().Code, "the message says what failed"))
	}
	first, remaining := split(reply.paragraphs, partBytes-wireSize(jsontext.Encode(fields)))
	if len(remaining) > 0 {
		cursor := s.add(remaining, reply.Findings)
		first = append(first, paragraph{text: fmt.Sprintf("This result goes on: webpuppet_result with only the cursor `%s` gives the next part.", cursor)})
		if fields != nil {
			fields["next_cursor"] = jsontext.Encode(cursor)
		}
	}
	if reply.paragraphs, reply.Text = first, render(first, reply.Findings); fields != nil {
		reply.Data = jsontext.Encode(fields)
	}
	reply.Structured = reply.structure()
	return reply
}

// wireSize is the size of JSON once an encoder has escaped what is special in HTML.
func wireSize(data json.RawMessage) int {
	size := len(data)
	for _, b := range data {
		if b == '<' || b == '>' || b == '&' {
			size += len(`\u003c`) - 1
		}
	}
	return size
}

// split returns the paragraphs that fit in room, with a part of the next one, and all the rest.
func split(paragraphs []paragraph, room int) (first, remaining []paragraph) {
	const marks = 80
	for i, p := range paragraphs {
		p.inData = false
		if room -= marks; room < marks && i > 0 {
			return first, paragraphs[i:]
		}
		whole := p
		p.text = cut(whole.text, room)
		if first = append(first, p); len(p.text) < len(whole.text) {
			whole.text = whole.text[len(p.text):]
			return first, append([]paragraph{whole}, paragraphs[i+1:]...)
		}
		room -= Size(p.text)
	}
	return first, nil
}
