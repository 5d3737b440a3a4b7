package ending

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/traffic"
)

// Traffic is what the tab's traffic says about an answer.
type Traffic struct {
	// Sent says that a request carried the prompt. Refused says that a bot check rejected each such request.
	Sent, Refused bool
	// FromPrompt says that the text came in reply to the request that took the prompt.
	FromPrompt bool
	// Open says that a request which took the prompt, or carries the answer, has not ended, or that a poll says there is more.
	Open bool
	// Ended says that the answer's own stream is known, and has ended. SaidDone says that its last event said so.
	Ended, SaidDone bool
	// Status is the HTTP error with which the answer's request failed, and Message what the server said of a failure.
	Status  int
	Message string

	// known says that the page's text was found in a stream, and binary that nothing else in that can be read.
	known, binary bool
	// listening says that the answer comes on a channel that stays open, and that has not announced its end.
	listening bool
	// midAnswer says that an open stream or channel is in the middle of the text.
	midAnswer bool
	// paused says that the last event reports other work, after which the answer goes on.
	paused bool
	// followed says that a request is open which began as the answer's stream ended, and may bring the rest.
	followed bool
	// otherStream says that some other stream has begun since the send, and has not ended.
	otherStream bool
	// live says that some stream, socket or repeated request could bring more.
	live bool

	progress progress
	// unrenderedProse says that the page is behind by words of the answer itself, and not by markup.
	unrenderedProse bool

	// cut is the transport error that ended the answer's request. The other two come from its last event.
	cut                   string
	saidError, incomplete bool

	// lastData is when the answer's stream last delivered or ended, and delivered when any stream or socket had data.
	lastData, delivered time.Time
}

func (t Traffic) failed() bool { return t.Status != 0 || t.cut != "" || t.saidError || t.incomplete }

// read compares the traffic with what the page shows. Bodies may be large, so they are decoded only when steady says
// that the page has stopped changing.
func (r *trafficReader) read(all []traffic.Stream, p Page, steady bool) (t Traffic) {
	responses := r.current(all)
	var carriers, sources, streams []response
	answered := slices.ContainsFunc(responses, r.isSource)
	for i, f := range responses {
		s := r.state(f)
		if f.Open && answered && !s.source && f.wholeValue {
			f.Open, responses[i].Open = false, false
		}
		if steady && p.Chars > 0 {
			r.compare(f, p, &t)
		}
		switch {
		case s.source:
			sources = append(sources, f)
		case isStream(f) && !isChannel(f):
			streams = append(streams, f)
		}
		if s.carries {
			carriers = append(carriers, f)
		}
		if isStream(f) && f.LastData.After(t.delivered) && !f.endsIdle {
			t.delivered = f.LastData
		}
		t.FromPrompt = t.FromPrompt || s.source && s.carries
		t.live = t.live || f.Open && (isStream(f) || f.Status == 0)
	}
	t.Sent = len(carriers) > 0
	t.Refused = t.Sent && !slices.ContainsFunc(carriers, func(f response) bool { return !f.Challenge })
	t.otherStream = slices.ContainsFunc(streams, isRunning)

	r.decisive = response{}
	if poll, ok := lastPoll(responses, sources, carriers); ok {
		t.summarizePoll(poll)
		t.known, t.live = len(sources) > 0, true
		t.Open = t.Open || slices.ContainsFunc(carriers, func(f response) bool { return isRunning(f) && !f.wholeValue })
		return t
	}
	// A stream that the text is known to have come from outranks every guess.
	if own := slices.DeleteFunc(slices.Clone(sources), func(f response) bool { return !isStream(f) && !r.state(f).carries }); len(own) > 0 {
		r.decisive = own[len(own)-1]
		for _, f := range own {
			if isStream(f) { // and not a later request that saves the turn
				r.decisive, t.known = f, true
			}
		}
		t.summarize(own, r.decisive, p)
		t.Open = t.Open || p.Marker != MarkerHere && slices.ContainsFunc(carriers, func(f response) bool { return isRunning(f) && (isStream(f) || !t.SaidDone) })
	} else {
		r.guess(&t, responses, carriers, streams, p)
		// A short reply may be only a receipt, with the answer coming some other way.
		t.Ended = t.Ended && isStream(r.decisive) && len(sources) == 0 && len(r.decisive.Data) >= p.Chars
	}
	t.followed = t.Ended && slices.ContainsFunc(responses, func(f response) bool { return mayFollow(f, r.decisive) })
	return t
}

// guess is for traffic in which the page's text cannot be found.
func (r *trafficReader) guess(t *Traffic, responses, carriers, streams []response, p Page) {
	longEnough := func(f response) bool { return isStream(f) && !f.Failed() && len(f.Data) >= max(1, p.Chars) }
	// A stream that carried the prompt is the likeliest to contain the answer, and then a channel that has been busy.
	if slices.ContainsFunc(carriers, longEnough) {
		streams = nil
	} else if i := slices.IndexFunc(responses, func(f response) bool { return isChannel(f) && !f.endsIdle && longEnough(f) }); i >= 0 && p.Chars > 0 {
		if !slices.ContainsFunc(streams, func(f response) bool { return isRunning(f) || len(f.Data) > len(responses[i].Data) }) {
			carriers, streams = append(carriers, responses[i]), nil
		}
	}
	candidates := slices.Concat(carriers, streams)
	if len(candidates) == 0 {
		return
	}
	// Analytics may carry the prompt too and be blocked, so one success outweighs any failures.
	r.decisive = candidates[len(candidates)-1]
	for _, likely := range []func(response) bool{
		func(f response) bool { return !f.Failed() && (f.Open || isStream(f)) },
		func(f response) bool { return f.Failed() && f.Status != 0 },
		func(f response) bool { return !f.Failed() },
	} {
		if i := slices.IndexFunc(candidates, likely); i >= 0 {
			r.decisive = candidates[i]
			break
		}
	}
	if !isRunning(r.decisive) && !slices.ContainsFunc(carriers, func(f response) bool { return f.ID == r.decisive.ID }) {
		carriers = append(carriers, r.decisive)
	}
	t.summarize(carriers, r.decisive, p)
	t.Open = t.Open || isRunning(r.decisive)
}

func (t *Traffic) summarize(responses []response, decisive response, p Page) {
	for _, f := range responses {
		t.Open = t.Open || isRunning(f)
		for _, at := range []time.Time{f.LastData, f.Ended} {
			if at.After(t.lastData) && !isChannel(f) && (!f.Open || isRunning(f)) {
				t.lastData = at
			}
		}
	}
	said := decisive.said
	unfinished := said == saidMore || said == repeating
	t.binary = isBinary(decisive.Data)
	switch {
	case t.Open, isRunning(decisive):
		t.midAnswer = isRunning(decisive) && unfinished && endsWithText(decisive.Data, p)
	case decisive.Status >= http.StatusBadRequest:
		t.Status, t.Message = decisive.Status, messageOf(decisive.Data)
	case said == saidError:
		t.saidError, t.Message = true, messageOf(decisive.Data)
	case said == saidTruncated:
		t.incomplete = true
	case said == saidPaused:
		t.paused = true
	case said == saidDone:
		t.Ended, t.SaidDone = true, true
	case decisive.NetworkError != "":
		t.cut = decisive.NetworkError
	case decisive.Preexisting && !decisive.Open:
		t.cut = "the socket closed"
	case decisive.Aborted && unfinished && t.progress < behind:
		// The page has more than this stream gave, so it went on some other way, as after a reload.
	case !decisive.Open && said == saidMore:
		t.cut = "it stopped short of its last event"
	case isChannel(decisive) && decisive.Open:
		t.listening, t.midAnswer = true, unfinished && endsWithText(decisive.Data, p) || leavesAnswerOpen(decisive.Data)
		t.paused = !t.binary && endsInStep(decisive.Data)
	default:
		t.Ended = true
	}
}

// mayFollow reports whether an open request may bring the rest of an answer whose stream has ended.
func mayFollow(f, stream response) bool {
	end := stream.Ended
	if stream.Open {
		end = stream.LastData
	}
	return f.ID != stream.ID && isRunning(f) && (f.Method == http.MethodPost || isStream(f)) && f.Began.After(end.Add(-renderLag))
}

// endsWithText distinguishes the answer's own events from others on the same channel, such as a list of who is online.
func endsWithText(data []byte, p Page) bool {
	events := lastEvents(data, 2)
	slices.Reverse(events)
	return containsEndOfText(bytes.Join(events, []byte("\n")), p)
}

func containsEndOfText(events []byte, p Page) bool {
	return slices.ContainsFunc(fieldTextsOf(events), func(field fieldText) bool {
		return field.text != "" && p.Tail != "" && (strings.HasSuffix(p.Tail, field.text) || strings.HasSuffix(field.text, p.Tail))
	})
}
