package ending

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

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
