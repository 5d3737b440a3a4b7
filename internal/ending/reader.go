package ending

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/traffic"
)

// feedReader tells the answer's traffic from the rest, whatever the site calls it.
type feedReader struct {
	names  []string // parts of the answer request's address
	probe  string   // the skeleton of the prompt's start
	large  bool
	states map[string]*feedState
	// decisive is the feed that the last reading went by.
	decisive feed
}

type feedState struct {
	// carries says that the feed took the prompt, and source that the page's text was found in it.
	carries, source bool
	// from is how much of its data belongs to an earlier part of the exchange.
	from, length int
	// wasRunning says that it was still to end when that part was set aside.
	earlier, wasRunning bool
	last                feed

	// Each of these is kept with the length of the data that it was made from.
	sentLength, strandsLength, fencedLength int
	strands, fenced                         []string
}

func newFeedReader(names []string, prompt string) *feedReader {
	return &feedReader{names: names, probe: firstRunes(skeleton(prompt), 40), large: len(prompt) > 50_000, states: map[string]*feedState{}}
}

func (r *feedReader) state(f feed) *feedState {
	s := r.states[f.ID]
	if s == nil {
		s = &feedState{sentLength: -1}
		r.states[f.ID] = s
	}
	if s.sentLength != len(f.Sent) && !s.carries {
		s.sentLength, s.carries = len(f.Sent), r.carries(f)
	}
	return s
}

func (r *feedReader) isSource(f feed) bool { return f.ID != "" && r.state(f).source }

// textStream returns the stream that the page's text came from, if it is made of events that can be read.
func (r *feedReader) textStream() (feed, bool) {
	f := r.decisive
	return f, r.isSource(f) && isStream(f) && !f.Partial && !isBinary(f.Data) && isFramed(f.Data)
}

// disregard sets aside all data so far.
func (r *feedReader) disregard() {
	for _, s := range r.states {
		*s = feedState{carries: s.carries, sentLength: s.sentLength, from: s.length, length: s.length, earlier: true, wasRunning: isRunning(s.last)}
	}
}

// current returns the feeds without what has been set aside.
func (r *feedReader) current(all []traffic.Stream) (feeds []feed) {
	for _, from := range all {
		s := r.state(feed{Stream: from})
		s.length, from.Data = len(from.Data), from.Data[s.from:]
		if last := s.last; last.ID == "" || len(last.Data) != len(from.Data) || last.Open != from.Open || last.Status != from.Status || last.Partial != from.Partial {
			s.last = readFeed(from)
		}
		if f := (feed{from, s.last.reading}); !s.earlier || len(f.Data) > 0 || s.wasRunning {
			feeds = append(feeds, f)
		}
	}
	return feeds
}

// carries reports whether the feed took the prompt to the site.
func (r *feedReader) carries(f feed) bool {
	named := slices.ContainsFunc(r.names, func(name string) bool { return strings.Contains(f.URL, name) })
	if f.Method != http.MethodGet && named || f.LargeBody && r.large {
		return true
	}
	if r.probe == "" {
		return f.Method == http.MethodPost
	}
	_, query, _ := strings.Cut(f.URL, "?")
	bodies := []string{f.Sent}
	for _, form := range []string{query, f.Sent} {
		values, _ := url.ParseQuery(form)
		for _, value := range values {
			bodies = append(bodies, value...)
		}
	}
	return slices.ContainsFunc(bodies, func(body string) bool {
		return body != "" && slices.ContainsFunc(strandsOf([]byte(body)), func(strand string) bool {
			return strings.Contains(strand, r.probe) && (len(r.probe) >= 6 || strings.HasSuffix(strand, r.probe))
		})
	})
}

// compare notes how the page's text stands to one feed.
func (r *feedReader) compare(f feed, p Page, t *Traffic) {
	s := r.state(f)
	if s.strandsLength != len(f.Data) {
		s.strandsLength, s.strands = len(f.Data), strandsOf(f.Data)
	}
	verdict, undrawnProse := compare(s.strands, p)
	if isBinary(f.Data) {
		verdict, undrawnProse = min(verdict, related), false // its framing stands between the pieces of text, and after them
	}
	s.source = s.source || verdict != unrelated && f.Status < http.StatusBadRequest
	if verdict != unrelated && (verdict > t.progress || isStream(f)) {
		t.progress, t.undrawnProse = verdict, undrawnProse && isStream(f) // of two streams, the later one decides
	}
}
