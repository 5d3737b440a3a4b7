package ending

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// Conventions is how one site's whole answers end. It is stored between runs, and holds none of their text.
type Conventions struct {
	// Closings holds, by endpoint, digests of the facts that only the closing events of a stream have.
	Closings map[string][]string `json:"closings,omitempty"`
	// Unusual holds the same for the last stream, if it closed in some other way. Twice in a row, that is the site's new way.
	Unusual map[string][]string `json:"unusual,omitempty"`
	// EndsWithBar says that an answer gets its action bar only when it is whole.
	EndsWithBar bool `json:"ends_with_bar,omitempty"`
}

const maxEndpoints = 16

// Learn returns the site's habits with what this exchange, which has ended in that verdict, has shown.
func (j *Judge) Learn(v Verdict) Conventions {
	h := Conventions{Closings: map[string][]string{}, EndsWithBar: j.Conventions.EndsWithBar}
	maps.Copy(h.Closings, j.Conventions.Closings)
	if j.Reading {
		return j.Conventions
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
		if j.Traffic.Ended && j.feeds.lacksClosing(j.Conventions, j.Page) {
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
func (r *feedReader) lacksClosing(h Conventions, p Page) bool {
	stream, ok := r.textStream()
	return ok && h.Closings[streamKey(stream)] != nil && !r.hasClosed(h, p)
}

// hasClosed reports whether the stream ends as the site's whole answers do.
func (r *feedReader) hasClosed(h Conventions, p Page) bool {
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
	if f.Socket || f.Preexisting || err != nil {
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
