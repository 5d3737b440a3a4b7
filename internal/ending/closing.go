package ending

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/url"
	"slices"
	"strings"
)

const (
	maxFacts = 32
	// trailerEvents bounds what may follow the last piece of text, and sampleEvents what it is compared with.
	trailerEvents = 8
	sampleEvents  = 200
)

var (
	keyword    = pattern(`\A[a-z][a-z_./:-]{0,39}\z`)
	bareMarker = pattern(`\A\W+[a-z_|]{3,20}\W+\z|\A(?-i:[A-Z_]{3,20})\z`)
)

// A fact is one small property of an event: its name, a field, or a field's flag or keyword.
type fact struct{ field, claim string }

// word prefixes the claim of a field whose value is a keyword, which may also be a word of the answer.
const word = "="

// isEmpty is the claim of an empty string. A keep-alive has one too, so it marks an end only if nothing else does, and
// only in a stream that has closed.
const isEmpty = "has text: false"

// closingOf returns digests of the facts of a stream's last events, and of those that mark its end. These appear from
// its last piece of text on, and in no earlier event.
func closingOf(f response, p Page) (recent, closing []string) {
	events := lastEvents(f.Data, sampleEvents)
	last := slices.IndexFunc(events[:min(len(events), trailerEvents)], func(event []byte) bool { return containsEndOfText(event, p) })
	window := last + 1
	if last < 0 {
		last, window = min(1, len(events)-1), trailerEvents
	}
	// If no event comes before it, the piece of text itself shows which fields do not mark the end.
	firstEarlier := min(last+1, len(events)-1)
	seen, late, earlier, prose := map[string]bool{}, map[fact]bool{}, map[fact]bool{}, map[string]bool{}
	for i, event := range events {
		for _, one := range factsOf(event, prose) {
			if i < window && (one.claim != isEmpty || !f.Open) {
				seen[one.digest()] = true
			}
			if i >= firstEarlier {
				earlier[one] = true
			} else {
				late[one] = true
			}
		}
	}
	var empties []string
	for one := range late {
		switch value, isWord := strings.CutPrefix(one.claim, word); {
		case earlier[one]:
		case one.claim == isEmpty:
			empties = append(empties, one.digest())
		case !isWord || !prose[one.field] && !strings.HasSuffix(p.Tail, normalize(value)):
			closing = append(closing, one.digest())
		}
	}
	if len(closing) == 0 {
		closing = empties
	}
	slices.Sort(closing)
	return slices.Collect(maps.Keys(seen)), closing[:min(len(closing), maxFacts)]
}

// factsOf lists an event's facts, and records in prose each field that has more than one word.
func factsOf(event []byte, prose map[string]bool) (facts []fact) {
	if name, data, named := bytes.Cut(event, []byte("\n")); named {
		facts, event = append(facts, fact{claim: string(bytes.ReplaceAll(name, []byte(" "), nil))}), data
	}
	event = bytes.TrimSpace(bytes.TrimPrefix(event, []byte("data:")))
	var value any
	start := bytes.IndexAny(event[:min(len(event), 12)], `{["`)
	if start < 0 || json.Unmarshal(event[start:], &value) != nil {
		if bytes.Equal(event, []byte("[DONE]")) {
			return append(facts, fact{claim: string(event)})
		} else if bareMarker().Match(event) {
			return append(facts, fact{claim: word + string(event)})
		}
		return facts
	}
	var walk func(field string, value any)
	walk = func(field string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for key, item := range v {
				if keyword().MatchString(key) {
					walk(field+"."+key, item)
				}
			}
		case []any:
			for _, item := range v {
				walk(field+"[]", item)
			}
		case string:
			prose[field] = prose[field] || strings.Contains(v, " ")
			if facts = append(facts, fact{field, fmt.Sprint("has text: ", v != "")}); keyword().MatchString(v) || bareMarker().MatchString(v) {
				facts = append(facts, fact{field, word + v})
			}
		case bool:
			facts = append(facts, fact{field, fmt.Sprint(v)})
		case float64:
			if facts = append(facts, fact{field, "a number"}); kindKey().MatchString(field[strings.LastIndexByte(field, '.')+1:]) {
				facts = append(facts, fact{field, fmt.Sprint(v)})
			}
		}
	}
	walk(strings.Trim(string(event[:start]), "0123456789"), value)
	return facts
}

func (f fact) digest() string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(f.field+" "+f.claim)))
}

// Conventions is how one site's whole answers end. It is stored between runs, and contains none of their text.
type Conventions struct {
	// Closings has, by endpoint, digests of the facts that only the closing events of a stream have.
	Closings map[string][]string `json:"closings,omitempty"`
	// Unusual has the same for the last stream, if it closed differently. Twice in a row makes that the new convention.
	Unusual map[string][]string `json:"unusual,omitempty"`
	// EndsWithBar says that an answer gets its action bar only when it is whole.
	EndsWithBar bool `json:"ends_with_bar,omitempty"`
}

const maxEndpoints = 16

// Learn returns the site's conventions, updated with this exchange and its final verdict.
func (j *Judge) Learn(v Verdict) Conventions {
	c := Conventions{Closings: map[string][]string{}, EndsWithBar: j.Conventions.EndsWithBar}
	maps.Copy(c.Closings, j.Conventions.Closings)
	if j.Reading {
		return j.Conventions
	}
	if v.Outcome == Whole && j.signs.seenWithoutBar || j.signs.earlyBar {
		c.EndsWithBar = j.hasFinalActionBar()
	}
	stream, ok := j.reader.textStream()
	if !ok {
		return c
	}
	key := streamKey(stream)
	switch _, own := closingOf(stream, j.Page); {
	case len(own) == 0:
	case v.Outcome != Whole:
		if j.Traffic.Ended && j.lacksClosing() {
			c.Unusual = map[string][]string{key: own}
		}
	case len(c.Closings) < maxEndpoints || c.Closings[key] != nil:
		// What two answers share is the closing event itself, without other events that sometimes follow it.
		if shared := slices.DeleteFunc(slices.Clone(own), func(fact string) bool { return !slices.Contains(c.Closings[key], fact) }); len(shared) > 0 {
			own = shared
		}
		c.Closings[key] = own
	}
	return c
}

// lacksClosing reports whether the site's whole answers end in a way that this one's stream does not.
func (j *Judge) lacksClosing() bool {
	stream, ok := j.reader.textStream()
	return ok && j.Conventions.Closings[streamKey(stream)] != nil && !j.hasClosed()
}

// hasClosed reports whether the stream ends as the site's whole answers do.
func (j *Judge) hasClosed() bool {
	stream, ok := j.reader.textStream()
	key := streamKey(stream)
	known := slices.Concat(j.Conventions.Closings[key], j.Conventions.Unusual[key])
	if !ok || len(known) == 0 {
		return false
	}
	all, _ := closingOf(stream, j.Page)
	return slices.ContainsFunc(all, func(fact string) bool { return slices.Contains(known, fact) })
}

// streamKey is a stream's endpoint without the ids in it. The address of a long-lived channel is not known.
func streamKey(f response) string {
	u, err := url.Parse(f.URL)
	if isChannel(f) || err != nil {
		return "channel"
	}
	segments := strings.Split(u.Path, "/")
	for i, segment := range segments {
		if len(segment) > 3 && strings.ContainsAny(segment, "0123456789") || strings.Trim(segment, "0123456789") == "" && segment != "" {
			segments[i] = "*"
		}
	}
	return f.Method + " " + strings.Join(segments, "/")
}
