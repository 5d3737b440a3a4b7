package call

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/screening"
)

// A tool with no parts of its own may still give more than fits. The rest is then kept for a while.

const (
	restPrefix  = "rest_"
	restTimeout = 10 * time.Minute
	maxRests    = 64
	// smallField is the size up to which a field of the data stays in a result that is given in parts.
	smallField = 300
)

// rest is what a result has not yet given. Its cursor is a secret, so no other client can ask for it.
type rest struct {
	cursor     string
	made       time.Time
	paragraphs []paragraph
	findings   []screening.Finding
}

type rests struct {
	mu   sync.Mutex
	kept []rest // oldest first
}

func (s *rests) keep(paragraphs []paragraph, findings []screening.Finding) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept = slices.DeleteFunc(s.kept[max(0, len(s.kept)-maxRests+1):], func(r rest) bool { return time.Since(r.made) > restTimeout })
	s.kept = append(s.kept, rest{restPrefix + strings.ToLower(rand.Text()), time.Now(), paragraphs, findings})
	return s.kept[len(s.kept)-1].cursor
}

// IsRestCursor reports whether a cursor is for Rest.
func IsRestCursor(cursor string) bool { return strings.HasPrefix(cursor, restPrefix) }

// Rest returns what follows the part of a result that gave the cursor.
func (c *Call) Rest(cursor string) (*Result, error) {
	s := &c.registry.rests
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.kept, func(r rest) bool { return r.cursor == cursor && time.Since(r.made) <= restTimeout })
	if i < 0 {
		return nil, fault.New(fault.NotFound, "the rest of that result is no longer kept").Try("make the call again, and ask for less")
	}
	return (&Result{Data: struct{}{}}).repeat(s.kept[i].paragraphs, s.kept[i].findings), nil
}

// fit gives a client's reply its structured form, and cuts both forms down to a first part if either is too long.
func (s *rests) fit(reply Reply) Reply {
	reply.Structured = reply.structure()
	if len(reply.Text) <= MaxBytes && wireSize(reply.Structured) <= MaxBytes {
		return reply
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(reply.Data, &fields) // with no data there are none
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool { return len(value) > smallField && name != "error" })
	if len(fields["error"]) > 4*smallField {
		fields["error"] = encode(fault.New(reply.Failure().Code, "the message says what failed"))
	}
	first, remaining := split(reply.paragraphs, partBytes-wireSize(encode(fields)))
	if len(remaining) > 0 {
		cursor := s.keep(remaining, reply.Findings)
		first = append(first, paragraph{text: fmt.Sprintf("This result goes on: webpuppet_result with only the cursor `%s` gives the next part.", cursor)})
		if fields != nil {
			fields["next_cursor"] = encode(cursor)
		}
	}
	if reply.paragraphs, reply.Text = first, render(first, reply.Findings); fields != nil {
		reply.Data = encode(fields)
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
