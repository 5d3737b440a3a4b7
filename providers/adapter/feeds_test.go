package adapter

import (
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
)

// These are pages with no manifest, no stop control and no action bar, so the traffic alone decides.
func TestTrafficDecidesHowLongAStillPageIsDoubted(t *testing.T) {
	const (
		prompt = "When is high water?"
		shown  = "High water is at noon today, and again at midnight"
		sent   = `{"message":"` + prompt + `"}`
		pieces = `{"text":"High water is at noon today,"}` + "\n" + `{"text":" and again at midnight"}` + "\n"
		done   = `{"type":"done"}` + "\n"
		failed = -1
	)
	stream := func(body string, change func(*browser.Feed)) browser.Feed {
		f := browser.Feed{ID: "stream", Method: "POST", URL: "/ask", Sent: sent, Status: 200, MIMEType: "application/x-ndjson", Data: []byte(body)}
		if change != nil {
			change(&f)
		}
		return f
	}
	open := func(f *browser.Feed) { f.Open = true }
	aborted := func(f *browser.Feed) { f.Aborted = true }
	unread := func(f *browser.Feed) { f.Open, f.MIMEType = true, "application/json" }
	socket := func(body string) browser.Feed {
		return browser.Feed{ID: "socket", Socket: true, Standing: true, Open: true, Sent: sent, Data: []byte(body)}
	}
	reply := func(id, method, address, body string) browser.Feed {
		return browser.Feed{ID: id, Method: method, URL: address, Status: 200, MIMEType: "application/json", Data: []byte(body)}
	}
	receipt := stream(`{"id":7}`, func(f *browser.Feed) { f.MIMEType = "application/json" })
	saved := reply("save", "POST", "/save", `{"text":"`+shown+`"}`)
	saved.Chunks = 2
	analytics := browser.Feed{ID: "analytics", Method: "POST", URL: "/collect", Sent: sent, Cut: "net::ERR_TUNNEL_CONNECTION_FAILED"}

	for name, c := range map[string]struct {
		feeds []browser.Feed
		want  time.Duration
	}{
		"an open stream":                      {[]browser.Feed{stream(pieces, open)}, never},
		"a stream that said it was done":      {[]browser.Feed{stream(pieces+done, nil)}, 700 * time.Millisecond},
		"and was then aborted":                {[]browser.Feed{stream(pieces+done, aborted)}, 700 * time.Millisecond},
		"and stays open":                      {[]browser.Feed{stream(pieces+done, open)}, 3 * time.Second},
		"beside blocked analytics":            {[]browser.Feed{stream(pieces+done, nil), analytics}, 700 * time.Millisecond},
		"a stream that just ended":            {[]browser.Feed{stream(pieces, nil)}, 1500 * time.Millisecond},
		"one with text yet to be drawn":       {[]browser.Feed{stream(pieces+`{"text":", as the table shows."}`+"\n"+done, nil)}, 5 * time.Second},
		"one aborted as it closed":            {[]browser.Feed{stream(pieces, aborted)}, 1500 * time.Millisecond},
		"one given up, and the page has more": {[]browser.Feed{stream(`{"text":"High water is at noon today,"}`+"\n"+`{"text":" and again at"}`+"\n", aborted)}, 10 * time.Second},
		"one that closed though not done":     {[]browser.Feed{stream(pieces+`{"text":"","done":false}`+"\n", nil)}, failed},
		"a cut one, and the turn saved":       {[]browser.Feed{stream(pieces, func(f *browser.Feed) { f.Cut = "net::ERR_FAILED" }), saved}, failed},
		"a socket in the middle of text":      {[]browser.Feed{socket(pieces)}, 30 * time.Second},
		"a socket with other news":            {[]browser.Feed{socket(pieces + `{"online":"ann"}` + "\n" + `{"online":"bo"}` + "\n")}, 10 * time.Second},
		"a socket that said it was done":      {[]browser.Feed{socket(pieces + done)}, 700 * time.Millisecond},
		"and a receipt that is not read":      {[]browser.Feed{stream(`{"id":7}`, unread), socket(pieces + done)}, 700 * time.Millisecond},
		"a poll that says there is more":      {[]browser.Feed{receipt, reply("1", "GET", "/poll?n=1", `{"text":"`+shown+`","done":false}`)}, never},
		"a later poll that says it is done":   {[]browser.Feed{receipt, reply("1", "GET", "/poll?n=1", `{"text":"`+shown+`","done":false}`), reply("2", "GET", "/poll?n=2", `{"done":true}`)}, 700 * time.Millisecond},
	} {
		var v evidence
		v.see(look{Anchored: true, Chars: len(shown), Head: skeleton(shown), Tail: skeleton(shown), LastPiece: skeleton(shown), EndsInProse: true})
		reader := newFeedReader(nil, prompt)
		for range leastLooks {
			v.net = reader.read(c.feeds, v.look, true)
		}
		got, _ := v.quietNeeded()
		if v.failed() {
			got = failed
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s, from %+v", name, got, c.want, v.net)
		}
	}
}
