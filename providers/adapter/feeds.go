package adapter

import (
	"bytes"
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
	// Open says that a request which took the prompt, or carries the answer, has not ended.
	Open bool
	// MayBeOpen says that some other stream has begun since the send and has not ended, or that a poll says there is more.
	MayBeOpen bool
	// Listening says that the answer comes on a channel that stays open, and that has not called it over.
	Listening bool
	// MidAnswer says that the last thing on that channel was a piece of the text, like any other.
	MidAnswer bool
	// Lingering says that a stream has called the answer over, and yet stays open.
	Lingering bool
	// Ended says that the answer's own stream is known, and has ended. SaidDone says that its last event said so.
	Ended, SaidDone bool
	// Known says that the page's text was found in a stream.
	Known bool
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
	// SaidError says that the stream's last event reported a failure.
	SaidError bool
	// Message is what the site's server said of a failure.
	Message string
	// LastData is when the answer's stream last delivered, or ended.
	LastData time.Time
}

func (n network) failed() bool { return n.Status != 0 || n.Cut != "" || n.SaidError }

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
	answered := slices.ContainsFunc(feeds, func(f browser.Feed) bool { return r.state(f).fed })
	for _, f := range feeds {
		s := r.state(f)
		if f.Open && answered && !s.fed && isWholeValue(f) {
			f.Open = false
		}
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

	n.MayBeOpen = slices.ContainsFunc(streams, isRunning)

	if poll, ok := lastPoll(feeds, sources, carriers); ok {
		n.weighPoll(poll)
		n.Open = slices.ContainsFunc(carriers, func(f browser.Feed) bool { return isRunning(f) && !isWholeValue(f) })
		return n
	}
	// A stream that the text is known to have come from outranks every guess.
	if own := slices.DeleteFunc(slices.Clone(sources), func(f browser.Feed) bool { return !isStream(f) && !r.state(f).carries }); len(own) > 0 {
		decisive := own[len(own)-1]
		for _, f := range own {
			if isStream(f) { // and not a later request that saves the turn
				decisive, n.Known = f, true
			}
		}
		n.weigh(own, decisive, seen)
		n.Open = n.Open || seen.Marker != markerHere && slices.ContainsFunc(carriers, isRunning)
		return n
	}
	// A stream that took the prompt, and is long enough, is the likeliest to hold the answer.
	if slices.ContainsFunc(carriers, func(f browser.Feed) bool { return isStream(f) && !hasFailed(f) && len(f.Data) >= max(1, seen.Chars) }) {
		streams = nil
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
	if !isRunning(decisive) && !slices.ContainsFunc(carriers, func(f browser.Feed) bool { return f.ID == decisive.ID }) {
		carriers = append(carriers, decisive)
	}
	n.weigh(carriers, decisive, seen)
	// A short reply may be only a receipt, with the answer coming some other way.
	n.Ended = n.Ended && isStream(decisive) && len(sources) == 0 && len(decisive.Data) >= seen.Chars
	return n
}

func (n *network) weigh(feeds []browser.Feed, decisive browser.Feed, seen look) {
	for _, f := range feeds {
		n.Open = n.Open || isRunning(f)
		for _, at := range []time.Time{f.LastData, f.Ended} {
			if at.After(n.LastData) && !f.Socket && !f.Standing && (!f.Open || isRunning(f)) {
				n.LastData = at
			}
		}
	}
	lasting := decisive.Socket || decisive.Standing
	switch said := endingOfFeed(decisive); {
	case n.Open, isRunning(decisive):
	case decisive.Status >= http.StatusBadRequest:
		n.Status, n.Message = decisive.Status, messageOf(decisive.Data)
	case said == saidError:
		n.SaidError, n.Message = true, messageOf(decisive.Data)
	case said == saidTruncated:
		n.Cut = "the model reached its limit on length"
	case said == saidDone:
		n.Ended, n.SaidDone, n.Lingering = true, true, decisive.Open && !lasting
	case decisive.Cut != "":
		n.Cut = decisive.Cut
	case decisive.Standing && !decisive.Open:
		n.Cut = "the socket closed"
	case decisive.Aborted && (said == saidMore || said == repeating) && n.Progress < behind:
		// The page has more than this stream gave, so it went on some other way, as after a reload.
	case !decisive.Open && said == saidMore:
		n.Cut = "it stopped short of its last event"
	case lasting && decisive.Open:
		n.Listening = true
		n.MidAnswer = (said == saidMore || said == repeating) && endsWithText(decisive.Data, seen)
	default:
		n.Ended = true
	}
}

// endsWithText tells the answer's own events from others on the same channel, such as a list of who is online.
func endsWithText(data []byte, seen look) bool {
	events := lastEvents(data, 2)
	slices.Reverse(events)
	return slices.ContainsFunc(strandsOf(bytes.Join(events, []byte("\n"))), func(strand string) bool {
		return strand != "" && seen.Tail != "" && (strings.HasSuffix(seen.Tail, strand) || strings.HasSuffix(strand, seen.Tail))
	})
}

// isRunning: a socket or a standing channel stays open between answers, so its being open says nothing.
func isRunning(f browser.Feed) bool {
	if !f.Open || f.Socket || f.Standing {
		return false
	}
	said := endingOfFeed(f) // some servers keep a stream open past its last event
	return said != saidDone && said != saidError && said != saidTruncated
}

func endingOfFeed(f browser.Feed) ending {
	if f.Partial || !isStream(f) {
		return unsaid
	}
	return endingOf(f.Data)
}

func isStream(f browser.Feed) bool {
	return f.Socket || f.Standing || strings.Contains(f.MIMEType, "stream") || strings.Contains(f.MIMEType, "ndjson") ||
		f.Chunks > 1 && f.Method == http.MethodPost && !isOneLineOfJSON(f) || (f.Open || f.Cut != "") && f.Status != 0
}

// isOneLineOfJSON is true of a large ordinary reply, which comes in chunks as a stream does.
func isOneLineOfJSON(f browser.Feed) bool {
	return strings.HasSuffix(f.MIMEType, "/json") && !bytes.Contains(bytes.TrimSpace(f.Data), []byte("\n"))
}

func hasFailed(f browser.Feed) bool { return f.Cut != "" || f.Status >= http.StatusBadRequest }

// mayHaveDelivered is true of any write that a bot check did not answer, however its body is encoded.
func mayHaveDelivered(f browser.Feed) bool { return (f.Sent != "" || f.LargeBody) && !f.Challenge }
