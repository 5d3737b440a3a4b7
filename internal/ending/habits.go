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

// Habits is how one site's whole answers end. It is stored between runs, and holds none of their text.
type Habits struct {
	// Closings holds, by endpoint, digests of the facts that only the closing events of a stream have.
	Closings map[string][]string `json:"closings,omitempty"`
	// Unusual holds the same for the last stream, if it closed in some other way. Twice in a row, that is the site's new way.
	Unusual map[string][]string `json:"unusual,omitempty"`
	// EndsWithBar says that an answer gets its action bar only when it is whole.
	EndsWithBar bool `json:"ends_with_bar,omitempty"`
}

const (
	maxEndpoints = 16
	maxFacts     = 32
	// trailerEvents bounds what may follow the last piece of text, and sampleEvents what it is compared with.
	trailerEvents = 8
	sampleEvents  = 200
)

// Learn returns the site's habits with what this exchange, which has ended in that verdict, has shown.
func (j *Judge) Learn(v Verdict) Habits {
	h := Habits{Closings: map[string][]string{}, EndsWithBar: j.Habits.EndsWithBar}
	maps.Copy(h.Closings, j.Habits.Closings)
	if j.Reading {
		return j.Habits
	}
	if v.Outcome == Whole && j.signs.unbarred || j.signs.earlyBar {
		h.EndsWithBar = j.barred()
	}
	stream, ok := j.feeds.textStream()
	if !ok {
		return h
	}
	key := streamKey(stream)
	switch _, own := closingOf(stream, j.Page); {
	case len(own) == 0:
	case v.Outcome != Whole:
		if j.Traffic.Ended && j.feeds.lacksClosing(j.Habits, j.Page) {
			h.Unusual = map[string][]string{key: own}
		}
	case len(h.Closings) < maxEndpoints || h.Closings[key] != nil:
		// What two answers share is the closing event itself, without the news that sometimes follows it.
		if shared := slices.DeleteFunc(slices.Clone(own), func(fact string) bool { return !slices.Contains(h.Closings[key], fact) }); len(shared) > 0 {
			own = shared
		}
		h.Closings[key] = own
	}
	return h
}

// lacksClosing reports whether the site's whole answers end in a way that this one's stream does not.
func (r *feedReader) lacksClosing(h Habits, p Page) bool {
	stream, ok := r.textStream()
	return ok && h.Closings[streamKey(stream)] != nil && !r.hasClosed(h, p)
}

// hasClosed reports whether the stream ends as the site's whole answers do.
func (r *feedReader) hasClosed(h Habits, p Page) bool {
	stream, ok := r.textStream()
	if !ok {
		return false
	}
	known := slices.Concat(h.Closings[streamKey(stream)], h.Unusual[streamKey(stream)])
	if len(known) == 0 {
		return false
	}
	all, _ := closingOf(stream, p)
	return slices.ContainsFunc(all, func(fact string) bool { return slices.Contains(known, fact) })
}

// streamKey is a stream's endpoint without the ids in it. The address of a standing channel is not known.
func streamKey(f feed) string {
	u, err := url.Parse(f.URL)
	if f.Socket || f.Standing || err != nil {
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

// closingOf returns the facts of a stream's events from its last piece of text on, and those of them that no earlier event has.
func closingOf(f feed, p Page) (all, own []string) {
	events := lastEvents(f.Data, sampleEvents)
	last := slices.IndexFunc(events[:min(len(events), trailerEvents)], func(event []byte) bool { return holdsEndOfText(event, p) })
	found := last >= 0
	if !found {
		last = min(1, len(events)-1)
	}
	recent, closing, earlier := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i, event := range events {
		if addFacts(event, p, map[bool]map[string]bool{true: closing, false: earlier}[i <= last]); i <= last || i < trailerEvents && !found {
			addFacts(event, p, recent)
		}
	}
	all = slices.Sorted(maps.Keys(recent))
	if len(events) <= last+1 { // nothing tells the fields of a piece of text from those of an ending
		if last < 1 {
			return all, nil
		}
		addFacts(events[last], p, earlier)
	}
	own = slices.DeleteFunc(slices.Sorted(maps.Keys(closing)), func(fact string) bool { return earlier[fact] })
	return all, own[:min(len(own), maxFacts)]
}

var (
	keyword    = pattern(`\A[a-z][a-z_./:-]{0,39}\z`)
	bareMarker = pattern(`\A\W+[a-z_|]{3,20}\W+\z|\A(?-i:[A-Z_]{3,20})\z`)
)

// addFacts notes an event's name, its fields, and those of its values that are flags or keywords.
func addFacts(event []byte, p Page, facts map[string]bool) {
	add := func(format string, args ...any) { facts[digest(fmt.Sprintf(format, args...))] = true }
	isText := func(value string) bool { return strings.Contains(p.Tail, skeleton(value)) }
	if name, data, named := bytes.Cut(event, []byte("\n")); named {
		add("%s", bytes.ReplaceAll(name, []byte(" "), nil))
		event = data
	}
	event = bytes.TrimSpace(bytes.TrimPrefix(event, []byte("data:")))
	var value any
	start := bytes.IndexAny(event[:min(len(event), 12)], `{["`)
	if start < 0 || json.Unmarshal(event[start:], &value) != nil {
		if bareMarker().Match(event) && !isText(string(event)) {
			add("%s", event)
		}
		return
	}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for key, item := range v {
				if keyword().MatchString(key) {
					walk(path+"."+key, item)
				}
			}
		case []any:
			for _, item := range v {
				walk(path+"[]", item)
			}
		case string:
			if add("%s has text: %t", path, v != ""); (keyword().MatchString(v) || bareMarker().MatchString(v)) && !isText(v) {
				add("%s=%s", path, v)
			}
		case bool:
			add("%s=%t", path, v)
		case float64:
			if add("%s", path); kindKey().MatchString(path[strings.LastIndexByte(path, '.')+1:]) {
				add("%s=%g", path, v)
			}
		}
	}
	walk(strings.Trim(string(event[:start]), "0123456789"), value)
}

func digest(fact string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(fact))) }
