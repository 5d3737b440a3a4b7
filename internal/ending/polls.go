package ending

import (
	"net/http"
	"slices"
	"strings"
)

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
	return last, asked > 1 || len(sources) > 0 && last.polled == saidMore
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
