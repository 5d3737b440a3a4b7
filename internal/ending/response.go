package ending

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/traffic"
)

// response is a request or a socket with its parsed body, which is parsed again only when it has changed.
type response struct {
	traffic.Stream
	parsedBody
}

type parsedBody struct {
	// said is the ending of a stream, and polled that of a reply which is one JSON value.
	said, polled endSignal
	// wholeValue says that it is such a reply, which stays open if the page never reads it.
	wholeValue bool
	// endsIdle says that the last event only keeps the connection alive.
	endsIdle bool
}

func parseResponse(from traffic.Stream) response {
	f := response{Stream: from}
	if f.Partial || isBinary(f.Data) {
		return f
	}
	if f.wholeValue = strings.HasSuffix(f.MIMEType, "/json") && json.Valid(f.Data); f.wholeValue {
		f.polled = endingOfPoll(f.Data)
	}
	if isStream(f) {
		data := bytes.TrimSpace(f.Data)
		f.said, f.endsIdle = endingOf(f.Data), idleEvent().Match(truncateMiddle(data[bytes.LastIndexByte(data, '\n')+1:]))
	} else if f.polled == saidTruncated {
		f.said = saidTruncated
	}
	return f
}

// IsPending reports whether the page still waits for a request.
func IsPending(from traffic.Stream) bool {
	f := parseResponse(from)
	return isRunning(f) && !f.wholeValue
}

// isChannel is true of a connection that stays open between answers, so that its being open says nothing.
func isChannel(f response) bool { return f.Socket || f.Preexisting }

// isRunning also checks the last event, because some servers keep a stream open after it.
func isRunning(f response) bool {
	return f.Open && !isChannel(f) && f.said != saidDone && f.said != saidError && f.said != saidTruncated && f.said != saidPaused
}

func isStream(f response) bool {
	return isChannel(f) || strings.Contains(f.MIMEType, "stream") || strings.Contains(f.MIMEType, "ndjson") ||
		f.Chunks > 1 && f.Method == http.MethodPost && !isOneLineOfJSON(f) || (f.Open || f.NetworkError != "") && f.Status != 0
}

// isOneLineOfJSON is true of a large ordinary reply, which comes in chunks as a stream does.
func isOneLineOfJSON(f response) bool {
	return strings.HasSuffix(f.MIMEType, "/json") && !bytes.Contains(bytes.TrimSpace(f.Data), []byte("\n"))
}

// lastPoll returns the newest reply from an address that the page asks again and again for the
// answer. There is none if the answer comes on a stream.
func lastPoll(responses, sources, carriers []response) (last response, ok bool) {
	polls := sources
	if len(sources) == 0 && !slices.ContainsFunc(carriers, isStream) {
		// A text of a few letters cannot be found in a reply, but the reply may say that it is not done.
		polls = slices.DeleteFunc(slices.Clone(responses), func(f response) bool { return !f.wholeValue || f.polled != saidMore })
	}
	if len(polls) == 0 || slices.ContainsFunc(polls, func(f response) bool { return !f.wholeValue }) {
		return last, false
	}
	asked := 0
	for _, f := range responses {
		if endpoint(f) == endpoint(polls[len(polls)-1]) {
			if asked++; !f.Open {
				last = f
			}
		}
	}
	// A page that is slow to ask may find the answer finished at its first poll.
	isOnlySource := len(carriers) > 0 && !slices.ContainsFunc(carriers, func(f response) bool { return f.ID == last.ID }) && !slices.ContainsFunc(responses, isStream)
	return last, asked > 1 || len(sources) > 0 && (last.polled == saidMore || last.polled == saidDone && isOnlySource)
}

func endpoint(f response) string {
	path, _, _ := strings.Cut(f.URL, "?")
	return f.Method + " " + path
}

func (t *Traffic) summarizePoll(last response) {
	switch said := last.polled; {
	case last.Status >= http.StatusBadRequest:
		t.Status, t.Message = last.Status, messageOf(last.Data)
	case last.NetworkError != "":
		t.cut = last.NetworkError
	case said == saidMore:
		t.Open, t.midAnswer = true, true
	case said == saidTruncated:
		t.incomplete = true
	case said == saidError:
		t.saidError, t.Message = true, messageOf(last.Data)
	case said == saidDone:
		t.Ended, t.SaidDone = true, true
	}
}
