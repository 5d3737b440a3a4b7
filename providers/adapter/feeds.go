package adapter

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
)

// network is what the tab's traffic says about an answer.
type network struct {
	// Sent says that a request took the prompt. Refused says that a bot check turned each such request away.
	Sent, Refused bool
	// Open says that a request which carries the answer, or may yet, has not ended.
	Open bool
	// Ended says that the answer's own stream is known, and has ended.
	Ended bool
	// Others says that some other request is open that began after the send.
	Others bool
	// Progress and Missing say how the page's text stands to the stream.
	Progress progress
	Missing  int
	// FromPrompt says that the text came in reply to the request that took the prompt.
	FromPrompt bool
	// Status is the HTTP error, and Cut the transport error, with which the answer's request failed.
	Status int
	Cut    string
	// LastData is when the answer's stream last delivered, or ended.
	LastData time.Time
}

func (n network) failed() bool { return n.Status != 0 || n.Cut != "" }

// feedReader tells the answer's traffic from the rest, whatever the site calls it.
type feedReader struct {
	names  []string // parts of the answer request's address
	probe  string   // the skeleton of the prompt's start
	large  bool
	states map[string]*feedState
}

type feedState struct {
	sentLength int
	carries    bool
	dataLength int
	strands    []string
	fed        bool
}

func newFeedReader(names []string, prompt string) *feedReader {
	return &feedReader{names: names, probe: firstRunes(skeleton(prompt), 40), large: len(prompt) > 50_000, states: map[string]*feedState{}}
}

func (r *feedReader) state(f browser.Feed) *feedState {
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

// carries reports whether the feed took the prompt to the site.
func (r *feedReader) carries(f browser.Feed) bool {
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

// wrote reports whether anything that could be a send has left the page.
func (r *feedReader) wrote(feeds []browser.Feed) bool {
	return slices.ContainsFunc(feeds, func(f browser.Feed) bool { return r.state(f).carries })
}

// read weighs the feeds against what the page shows. Bodies are decoded only when steady says that
// the page has stopped changing, as they may be large.
func (r *feedReader) read(feeds []browser.Feed, seen look, steady bool) (n network) {
	var carriers, sources, streams []browser.Feed
	for _, f := range feeds {
		s := r.state(f)
		if steady && seen.Chars > 0 {
			if s.dataLength != len(f.Data) {
				s.dataLength, s.strands = len(f.Data), strandsOf(f.Data)
			}
			verdict, missing := compare(s.strands, seen)
			s.fed = s.fed || verdict != unrelated && f.Status < http.StatusBadRequest
			if verdict != unrelated && (verdict > n.Progress || isStream(f)) {
				n.Progress, n.Missing = verdict, missing // of two streams, the later one decides
			}
		}
		switch {
		case s.fed:
			sources = append(sources, f)
		case isStream(f) && !f.Standing && !f.Socket:
			streams = append(streams, f)
		}
		if s.carries {
			carriers = append(carriers, f)
		}
		n.FromPrompt = n.FromPrompt || s.fed && s.carries
		n.Others = n.Others || f.Open && !f.Standing && !f.Socket && !s.fed
	}
	n.Sent = len(carriers) > 0
	n.Refused = n.Sent && !slices.ContainsFunc(carriers, func(f browser.Feed) bool { return !f.Challenge })

	// A stream that the text is known to have come from outranks every guess.
	if own := slices.DeleteFunc(slices.Clone(sources), func(f browser.Feed) bool { return !isStream(f) && !r.state(f).carries }); len(own) > 0 {
		n.weigh(own, own[len(own)-1])
		n.Open = n.Open || seen.Marker != markerHere && slices.ContainsFunc(carriers, isRunning)
		return n
	}
	candidates := slices.Concat(carriers, streams)
	if len(candidates) == 0 {
		return n
	}
	// Analytics may carry the prompt too and be blocked, so one success outweighs any failures.
	decisive := candidates[len(candidates)-1]
	if i := slices.IndexFunc(candidates, func(f browser.Feed) bool { return !hasFailed(f) && (f.Open || isStream(f)) }); i >= 0 {
		decisive = candidates[i]
	} else if i := slices.IndexFunc(candidates, func(f browser.Feed) bool { return hasFailed(f) && f.Status != 0 }); i >= 0 {
		decisive = candidates[i]
	} else if i := slices.IndexFunc(candidates, func(f browser.Feed) bool { return !hasFailed(f) }); i >= 0 {
		decisive = candidates[i]
	}
	n.weigh(candidates, decisive)
	// A short reply may be only a receipt, with the answer coming some other way.
	n.Ended = n.Ended && isStream(decisive) && len(sources) == 0 && len(decisive.Data) >= seen.Chars
	return n
}

func (n *network) weigh(feeds []browser.Feed, decisive browser.Feed) {
	for _, f := range feeds {
		n.Open = n.Open || isRunning(f)
		for _, at := range []time.Time{f.LastData, f.Ended} {
			if at.After(n.LastData) && !f.Socket && !f.Standing {
				n.LastData = at
			}
		}
	}
	lasting := decisive.Socket || decisive.Standing
	switch {
	case n.Open:
	case saysEnd(decisive.Data) && decisive.Status < http.StatusBadRequest:
		n.Ended = true
	case decisive.Status >= http.StatusBadRequest:
		n.Status = decisive.Status
	case decisive.Cut != "":
		n.Cut = decisive.Cut
	case decisive.Standing && !decisive.Open:
		n.Cut = "the socket closed"
	default:
		n.Ended = !lasting || !decisive.Open
	}
}

// isRunning: a socket or a standing channel stays open between answers, so its being open says nothing.
func isRunning(f browser.Feed) bool {
	return f.Open && !f.Socket && !f.Standing && !(isStream(f) && saysEnd(f.Data) && time.Since(f.LastData) > 5*time.Second)
}

func isStream(f browser.Feed) bool {
	return f.Socket || f.Standing || strings.Contains(f.MIMEType, "stream") || strings.Contains(f.MIMEType, "ndjson") ||
		f.Chunks > 1 && f.Method == http.MethodPost || f.Open && f.Status != 0
}

func hasFailed(f browser.Feed) bool { return f.Cut != "" || f.Status >= http.StatusBadRequest }

// mayHaveDelivered is true of any write that a bot check did not answer, however its body is encoded.
func mayHaveDelivered(f browser.Feed) bool { return (f.Sent != "" || f.LargeBody) && !f.Challenge }
