package ending

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/traffic"
)

// trafficReader separates the answer's traffic from the rest, whatever the site calls it.
type trafficReader struct {
	names  []string // parts of the answer request's address
	probe  string   // the normalized start of the prompt
	large  bool
	states map[string]*responseState
	// decisive is the response on which the last result was based.
	decisive response
}

type responseState struct {
	// carries says that the request carried the prompt, and source that the page's text was found in the response.
	carries, source bool
	// from is how much of its data belongs to an earlier part of the exchange.
	from, length int
	// wasRunning says that it was still running when that part was discarded.
	earlier, wasRunning bool
	last                response

	// Each of these is kept with the length of the data that it was made from.
	sentLength, fieldTextsLength, fencedLength int
	fieldTexts                                 []fieldText
	fenced                                     []string
}

func newTrafficReader(names []string, prompt string) *trafficReader {
	return &trafficReader{names: names, probe: firstRunes(normalize(prompt), 40), large: len(prompt) > 50_000, states: map[string]*responseState{}}
}

func (r *trafficReader) state(f response) *responseState {
	s := r.states[f.ID]
	if s == nil {
		s = &responseState{sentLength: -1}
		r.states[f.ID] = s
	}
	if s.sentLength != len(f.Sent) && !s.carries {
		s.sentLength, s.carries = len(f.Sent), r.carries(f)
	}
	return s
}

func (r *trafficReader) isSource(f response) bool { return f.ID != "" && r.state(f).source }

// textStream returns the stream that the page's text came from, if it is made of events that can be read.
func (r *trafficReader) textStream() (response, bool) {
	f := r.decisive
	return f, r.isSource(f) && isStream(f) && !f.Partial && !isBinary(f.Data) && isFramed(f.Data)
}

// discard discards all data so far.
func (r *trafficReader) discard() {
	for _, s := range r.states {
		*s = responseState{carries: s.carries, sentLength: s.sentLength, from: s.length, length: s.length, earlier: true, wasRunning: isRunning(s.last)}
	}
}

// current returns the responses without the data that has been discarded.
func (r *trafficReader) current(all []traffic.Stream) (responses []response) {
	for _, from := range all {
		s := r.state(response{Stream: from})
		s.length, from.Data = len(from.Data), from.Data[s.from:]
		if last := s.last; last.ID == "" || len(last.Data) != len(from.Data) || last.Open != from.Open || last.Status != from.Status || last.Partial != from.Partial {
			s.last = parseResponse(from)
		}
		if f := (response{from, s.last.parsedBody}); !s.earlier || len(f.Data) > 0 || s.wasRunning {
			responses = append(responses, f)
		}
	}
	return responses
}

// carries reports whether the request carried the prompt to the site.
func (r *trafficReader) carries(f response) bool {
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
		return body != "" && slices.ContainsFunc(fieldTextsOf([]byte(body)), func(field fieldText) bool {
			return strings.Contains(field.text, r.probe) && (len(r.probe) >= 6 || strings.HasSuffix(field.text, r.probe))
		})
	})
}

// compare records how much of one response the page has rendered.
func (r *trafficReader) compare(f response, p Page, t *Traffic) {
	s := r.state(f)
	if s.fieldTextsLength != len(f.Data) {
		s.fieldTextsLength, s.fieldTexts = len(f.Data), fieldTextsOf(f.Data)
	}
	verdict, unrenderedProse := compare(s.fieldTexts, p)
	if isBinary(f.Data) {
		verdict, unrenderedProse = min(verdict, related), false // its framing comes between the pieces of text, and after them
	}
	s.source = s.source || verdict != unrelated && f.Status < http.StatusBadRequest
	if verdict != unrelated && (verdict > t.progress || isStream(f)) {
		t.progress, t.unrenderedProse = verdict, unrenderedProse && isStream(f) // of two streams, the later one decides
	}
}
