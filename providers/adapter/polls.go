package adapter

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser"
)

// lastPoll returns the newest reply from an address that the page asks again and again for the
// answer. There is none if the answer comes on a stream.
func lastPoll(feeds, sources, carriers []browser.Feed) (last browser.Feed, ok bool) {
	polls := sources
	if len(sources) == 0 && !slices.ContainsFunc(carriers, isStream) {
		// A text of a few letters cannot be found in a reply, but the reply may say that it is not done.
		polls = slices.DeleteFunc(slices.Clone(feeds), func(f browser.Feed) bool { return !isWholeValue(f) || endingOfPoll(f.Data) != saidMore })
	}
	if len(polls) == 0 || slices.ContainsFunc(polls, func(f browser.Feed) bool { return !isWholeValue(f) }) {
		return last, false
	}
	asked := 0
	for _, f := range feeds {
		if endpoint(f) == endpoint(polls[len(polls)-1]) {
			if asked++; !f.Open {
				last = f
			}
		}
	}
	return last, asked > 1 || len(sources) > 0 && endingOfPoll(last.Data) == saidMore
}

func endpoint(f browser.Feed) string {
	path, _, _ := strings.Cut(f.URL, "?")
	return f.Method + " " + path
}

func (n *network) weighPoll(last browser.Feed) {
	switch said := endingOfPoll(last.Data); {
	case last.Status >= http.StatusBadRequest:
		n.Status, n.Message = last.Status, messageOf(last.Data)
	case last.Cut != "":
		n.Cut = last.Cut
	case said == saidMore:
		n.MayBeOpen = true
	case said == saidError:
		n.SaidError, n.Message = true, messageOf(last.Data)
	case said == saidDone:
		n.Ended, n.SaidDone = true, true
	}
}

// isWholeValue reports whether a reply is one JSON value. It stays open if the page never reads it.
func isWholeValue(f browser.Feed) bool {
	return strings.HasSuffix(f.MIMEType, "/json") && json.Valid(f.Data)
}
