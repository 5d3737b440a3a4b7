package ending

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/traffic"
)

const (
	shown  = "High water is at noon today, and again at midnight"
	sent   = `{"message":"` + prompt + `"}`
	pieces = `{"text":"High water is at noon today,"}` + "\n" + `{"text":" and again at midnight"}` + "\n"
	done   = `{"type":"done"}` + "\n"
)

func pageOf(text string, change func(*Page)) Page {
	p := Page{Anchored: true, Chars: len(text), Digest: text, Head: normalize(text), Tail: normalize(text), LastPiece: normalize(text), EndsInProse: true}
	if change != nil {
		change(&p)
	}
	return p
}

// outcomeOf shows each page for 200 ms and stays at the last, and returns the first verdict that is not Waiting.
func outcomeOf(x Exchange, responses []traffic.Stream, pages ...Page) (Verdict, time.Duration) {
	judge := NewJudge(x)
	for elapsed := time.Duration(0); ; elapsed += max(tick, judge.Quiet/20) {
		page := pages[min(len(pages)-1, int(elapsed/(200*time.Millisecond)))]
		if v := judge.Observe(Observation{At: epoch.Add(elapsed), Page: page, Streams: responses}); v.Outcome != Waiting {
			return v, elapsed
		}
	}
}

func stream(body string, change func(*traffic.Stream)) traffic.Stream {
	f := traffic.Stream{ID: "stream", Method: "POST", URL: "/ask", Sent: sent, Status: 200, MIMEType: "application/x-ndjson", Data: []byte(body), Ended: epoch}
	if change != nil {
		change(&f)
	}
	return f
}

// These pages have no manifest and show no work, so the traffic alone decides.
func TestWhatTheTrafficProves(t *testing.T) {
	open := func(f *traffic.Stream) { f.Open = true }
	aborted := func(f *traffic.Stream) { f.Aborted = true }
	unread := func(f *traffic.Stream) { f.Open, f.MIMEType = true, "application/json" }
	socket := func(body string) traffic.Stream {
		return traffic.Stream{ID: "socket", Socket: true, Preexisting: true, Open: true, Sent: sent, Data: []byte(body)}
	}
	reply := func(id, method, address, body string) traffic.Stream {
		return traffic.Stream{ID: id, Method: method, URL: address, Status: 200, MIMEType: "application/json", Data: []byte(body)}
	}
	receipt := stream(`{"id":7}`, func(f *traffic.Stream) { f.MIMEType = "application/json" })
	saved := reply("save", "POST", "/save", `{"text":"`+shown+`"}`)
	saved.Chunks = 2
	analytics := traffic.Stream{ID: "analytics", Method: "POST", URL: "/collect", Sent: sent, NetworkError: "net::ERR_TUNNEL_CONNECTION_FAILED"}
	later := traffic.Stream{ID: "later", Method: "POST", URL: "/more", Open: true, Began: epoch}
	finished := reply("1", "GET", "/poll?n=1", `{"text":"`+shown+`","done":true}`)
	unfinished := reply("1", "GET", "/poll?n=1", `{"text":"`+shown+`","done":false}`)

	for name, c := range map[string]struct {
		responses []traffic.Stream
		want      Outcome
	}{
		"nothing":                             {nil, Unconfirmed},
		"an open stream":                      {[]traffic.Stream{stream(pieces, open)}, Unconfirmed},
		"a stream that said it was done":      {[]traffic.Stream{stream(pieces+done, nil)}, Whole},
		"and was then aborted":                {[]traffic.Stream{stream(pieces+done, aborted)}, Whole},
		"and stays open":                      {[]traffic.Stream{stream(pieces+done, open)}, Whole},
		"beside blocked analytics":            {[]traffic.Stream{stream(pieces+done, nil), analytics}, Whole},
		"and another request followed it":     {[]traffic.Stream{stream(pieces+done, nil), later}, Unconfirmed},
		"for a tool's call":                   {[]traffic.Stream{stream(pieces+`{"finish_reason":"tool_calls"}`+"\n"+done, nil)}, Unconfirmed},
		"a stream that just ended":            {[]traffic.Stream{stream(pieces, nil)}, Whole},
		"one with words that are never drawn": {[]traffic.Stream{stream(pieces+`{"text":", as the table of tides shows."}`+"\n"+done, nil)}, Unconfirmed},
		"one with markup that is never drawn": {[]traffic.Stream{stream(pieces+`{"text":"\n\n[1]: https://example.com/tides"}`+"\n"+done, nil)}, Whole},
		"one given up, and the page has more": {[]traffic.Stream{stream(`{"text":"High water is at noon today,"}`+"\n"+`{"text":" and again at"}`+"\n", aborted)}, Unconfirmed},
		"one that closed though not done":     {[]traffic.Stream{stream(pieces+`{"text":"","done":false}`+"\n", nil)}, Failed},
		"a cut one, and the turn saved":       {[]traffic.Stream{stream(pieces, func(f *traffic.Stream) { f.NetworkError = "net::ERR_FAILED" }), saved}, Failed},
		"one reply that met a limit":          {[]traffic.Stream{stream(`{"text":"`+shown+`","stop_reason":"max_tokens"}`, func(f *traffic.Stream) { f.MIMEType = "application/json" })}, Failed},
		"a socket in the middle of text":      {[]traffic.Stream{socket(pieces)}, Unconfirmed},
		"a socket with other news":            {[]traffic.Stream{socket(pieces + `{"online":"ann"}` + "\n" + `{"online":"bo"}` + "\n")}, Unconfirmed},
		"a socket that said it was done":      {[]traffic.Stream{socket(pieces + done)}, Whole},
		"and a receipt that is not read":      {[]traffic.Stream{stream(`{"id":7}`, unread), socket(pieces + done)}, Whole},
		"a poll that says there is more":      {[]traffic.Stream{receipt, unfinished}, Unconfirmed},
		"a first poll that says it is done":   {[]traffic.Stream{receipt, finished}, Whole},
		"beside a socket that may have more":  {[]traffic.Stream{receipt, finished, socket("QUJD")}, Unconfirmed},
		"a later poll that says it is done":   {[]traffic.Stream{receipt, unfinished, reply("2", "GET", "/poll?n=2", `{"done":true}`)}, Whole},
	} {
		if got, at := outcomeOf(Exchange{Prompt: prompt}, c.responses, pageOf(shown, nil)); got.Outcome != c.want || got.Outcome == Whole && at > 1500*time.Millisecond {
			t.Errorf("%s: got %+v at %s, want %d", name, got, at, c.want)
		}
	}
}

func TestAShortAnswerIsFoundInItsTraffic(t *testing.T) {
	const thinking = `{"text":"The user wants a letter."}`
	oneReply := func(f *traffic.Stream) { f.MIMEType = "application/json" }
	for name, c := range map[string]struct {
		response traffic.Stream
		shown    string
		want     Outcome
	}{
		"beside an id that begins as it does": {stream(`{"id":"b2ec167f8564a1c7"}`+"\n"+thinking+"\n"+`{"text":"B"}`+"\n"+done, nil), "B", Whole},
		"and with the id in its own field":    {stream(`{"text":"b2ec167f8564a1c7"}`+"\n"+`{"text":"B"}`+"\n"+done, nil), "B", Whole},
		"after thinking, in one reply":        {stream(`[`+thinking+`,{"text":"over\n\n"},{"text":"42"}]`, oneReply), "over 42", Whole},
		"only as the end of a word":           {stream(`{"text":"Queued as a job"}`, oneReply), "B", Unconfirmed},
		"as the start of a longer answer":     {stream(`{"text":"Both of them would do well."}`+"\n"+done, nil), "B", Unconfirmed},
	} {
		if got, at := outcomeOf(Exchange{Prompt: prompt}, []traffic.Stream{c.response}, pageOf(c.shown, nil)); got.Outcome != c.want || got.Outcome == Whole && at > 1500*time.Millisecond {
			t.Errorf("%s: got %+v at %s, want %d", name, got, at, c.want)
		}
	}
}

// No traffic can be seen here, so the page's own signs decide.
func TestWhatThePageProves(t *testing.T) {
	const half = "High water is at noon"
	with := func(text string, signs ...Sign) Page { return pageOf(text, func(p *Page) { p.Signs = signs }) }
	turn := func(text string, marker Marker, signs ...Sign) Page {
		return pageOf(text, func(p *Page) { p.TurnSelector, p.Marker, p.Signs = ".turn", marker, signs })
	}
	for name, c := range map[string]struct {
		pages []Page
		want  Outcome
	}{
		"no sign ever":                       {[]Page{with(shown)}, Unconfirmed},
		"an action bar alone":                {[]Page{with(half), pageOf(shown, func(p *Page) { p.ActionBar = true })}, Unconfirmed},
		"a stop control that never goes":     {[]Page{with(shown, Stop)}, Failed},
		"a stop control that goes":           {[]Page{with(half, Stop), with(shown)}, Whole},
		"one that was only glimpsed":         {[]Page{pageOf(shown, func(p *Page) { p.Glimpsed = []Sign{Stop} }), with(shown)}, Whole},
		"one that had gone in a pause":       {[]Page{with(half, Stop), pageOf(half, func(p *Page) { p.Loading = true }), with(shown, Stop), with(shown)}, Unconfirmed},
		"one that goes, beside a spinner":    {[]Page{with(half, Stop), with(shown, Placeholder)}, Unconfirmed},
		"a lock that ends before the text":   {[]Page{with("", Lock), with(""), with(""), with(""), with(""), with(shown)}, Unconfirmed},
		"a placeholder, then all at once":    {[]Page{with("", Placeholder), pageOf(shown, func(p *Page) { p.EndsSentence = true })}, Whole},
		"a placeholder, then piece by piece": {[]Page{with("", Placeholder), with(half), pageOf(shown, func(p *Page) { p.EndsSentence = true })}, Unconfirmed},
		"a stand-in for text":                {[]Page{with("", Stop), pageOf("Thinking…", func(p *Page) { p.Placeholder = true })}, Failed},
		"a marker that comes":                {[]Page{turn(half, ""), turn(shown, MarkerHere)}, Whole},
		"a marker that was there early":      {[]Page{turn(half, MarkerHere), turn(shown, MarkerHere)}, Unconfirmed},
		"only earlier turns marked":          {[]Page{turn(half, MarkerElsewhere, Stop), turn(shown, MarkerElsewhere)}, Unconfirmed},
		"work that goes on in a frame":       {[]Page{with(half, Stop), pageOf(shown, func(p *Page) { p.BackgroundWork = true })}, Unconfirmed},
		"a card that asks for permission":    {[]Page{pageOf(shown, func(p *Page) { p.Approval, p.Signs = "Allow?", []Sign{Stop} })}, NeedsApproval},
	} {
		if got, at := outcomeOf(Exchange{Prompt: prompt, HasMarker: c.pages[0].TurnSelector != ""}, nil, c.pages...); got.Outcome != c.want {
			t.Errorf("%s: got %+v at %s, want %d", name, got, at, c.want)
		}
	}
}

func TestCodeIsWholeOnlyIfItsStreamSaysSo(t *testing.T) {
	const code = "ifa<b{swap()}"
	for name, c := range map[string]struct {
		source, rendered string
		want             Outcome
	}{
		"closed":                    {"```go\nif a < b {\n\tswap()\n}\n```", code, Whole},
		"closed, with tildes":       {"~~~\nif a < b {\n\tswap()\n}\n~~~\n", code, Whole},
		"closed, in a quotation":    {"> ```go\n> if a < b {\n> \tswap()\n> }\n> ```", code, Whole},
		"indented, with no fence":   {"    if a < b {\n    \tswap()\n    }", code, Whole},
		"never closed":              {"```go\nif a < b {\n\tswap()\n}", code, Failed},
		"never closed, and quoted":  {"> ```go\n> if a < b {\n> \tswap()\n> }", code, Failed},
		"of which a part was drawn": {"```go\nif a < b {\n\tswap()\n}\n```", "ifa<b{sw", Failed},
	} {
		response := stream(fmt.Sprintf("{\"text\":%q}\n{\"text\":%q}\n", shown+"\n", c.source)+done, nil)
		page := pageOf(shown+c.rendered, func(p *Page) { p.Code, p.EndsInCode = []CodeBlock{{c.rendered, c.rendered}}, true })
		if got, _ := outcomeOf(Exchange{Prompt: prompt}, []traffic.Stream{response}, page); got.Outcome != c.want {
			t.Errorf("%s: got %+v, want %d", name, got, c.want)
		}
	}
}

func TestAFenceShowsInABinaryStream(t *testing.T) {
	for source, want := range map[string]Outcome{"```sh\nmake all\n```": Whole, "```sh\nmake all": Failed, "make all": Whole} {
		socket := traffic.Stream{ID: "socket", Socket: true, Preexisting: true, Open: true, Data: []byte("\x0a\x02" + source + "\x12\x01\n\x30\x00")}
		page := pageOf("make all", func(p *Page) { p.Code, p.EndsInCode = []CodeBlock{{"makeall", "makeall"}}, true })
		if got, _ := outcomeOf(Exchange{Prompt: prompt}, []traffic.Stream{socket}, pageOf("", func(p *Page) { p.Signs = []Sign{Stop} }), page); got.Outcome != want {
			t.Errorf("%q: got %+v, want %d", source, got, want)
		}
	}
}

// Neither the words of an answer nor the markup that ends it may be taken for a closing event, or hide one.
func TestTextIsNoClosingEvent(t *testing.T) {
	const link = `{"text":"]("}` + "\n" + `{"text":"https"}` + "\n" + `{"text":"://example.com)"}` + "\n"
	for name, bodies := range map[string][2]string{
		"a link at the end":               {pieces + link, pieces},
		"a closing word that it also has": {pieces + `{"op":"noon"}` + "\n", pieces + `{"op":"noon"}` + "\n"},
	} {
		var conventions Conventions
		for _, body := range bodies {
			var v Verdict
			if v, conventions = judged(body, conventions); v.Outcome != Whole {
				t.Errorf("%s: %+v", name, v)
			}
		}
		if v, _ := judged(pieces, conventions); (v.Outcome == Failed) != (bodies[1] != pieces) {
			t.Errorf("%s, and then no closing event: %+v", name, v)
		}
	}
}

func TestAnEmptyEventIsNoEnd(t *testing.T) {
	const keepAlive = `{"op":"ruhe","text":""}` + "\n"
	pieces := strings.ReplaceAll(pieces, "{", `{"op":"wort",`)
	for _, closing := range []string{`{"op":"basta","text":""}`, `{"op":"wort","text":""}`} {
		_, conventions := judged(pieces+closing+"\n", Conventions{})
		open := []traffic.Stream{stream(pieces+keepAlive, func(f *traffic.Stream) { f.Open = true })}
		working := pageOf(shown, func(p *Page) { p.Signs = []Sign{Stop} })
		if v, _ := outcomeOf(Exchange{Prompt: prompt, Conventions: conventions}, open, working, pageOf(shown, nil)); v.Outcome != Unconfirmed {
			t.Errorf("an open stream, on a site that closes with %s: %+v", closing, v)
		}
		if v, _ := judged(pieces, conventions); v.Outcome != Failed {
			t.Errorf("no closing event, on a site that closes with %s: %+v", closing, v)
		}
	}
	_, conventions := judged(pieces+`{"op":"basta","text":""}`+"\n", Conventions{})
	if v, _ := judged(pieces+keepAlive, conventions); v.Outcome != Failed {
		t.Errorf("a stream that is cut after a keep-alive: %+v", v)
	}
}

func judged(body string, conventions Conventions) (v Verdict, learnt Conventions) {
	judge := NewJudge(Exchange{Prompt: prompt, Conventions: conventions})
	for at := epoch; v.Outcome == Waiting; at = at.Add(tick) {
		v = judge.Observe(Observation{At: at, Page: pageOf(shown, nil), Streams: []traffic.Stream{stream(body, nil)}})
	}
	return v, judge.Learn(v)
}

func TestAClosingEventIsLearntAndMayChange(t *testing.T) {
	var conventions Conventions
	for i, c := range []struct {
		closing string
		want    Outcome
	}{
		{`{"op":"basta"}` + "\n" + `{"title":"Tides"}`, Whole},
		{`{"op":"basta"}`, Whole},
		{``, Failed},
		{``, Failed},
		{`{"fertig":1}`, Failed},
		{`{"fertig":1}`, Whole},
		{``, Failed},
		{done, Whole},
	} {
		var v Verdict
		if v, conventions = judged(pieces+strings.TrimSpace(c.closing)+"\n", conventions); v.Outcome != c.want {
			t.Errorf("answer %d, which closes with %q: got %+v, want %d", i, c.closing, v, c.want)
		}
	}
}

// A page draws its action bar at a cut too, and may be read before the cut has been seen in the traffic.
func TestAProofWaitsForTheTrafficOfItsMoment(t *testing.T) {
	for name, proof := range map[string]func(*Page){
		"an action bar": func(p *Page) { p.ActionBar = true },
		"choices":       func(p *Page) { p.Choices = true },
	} {
		socket := traffic.Stream{ID: "socket", Socket: true, Preexisting: true, Open: true, Sent: sent, Data: []byte(pieces + `{"type":"tool"}` + "\n")}
		judge, at := NewJudge(Exchange{Prompt: prompt}), epoch
		observe := func(change func(*Page)) Verdict {
			at = at.Add(200 * time.Millisecond)
			return judge.Observe(Observation{At: at, Page: pageOf(shown, change), Streams: []traffic.Stream{socket}})
		}
		observe(func(p *Page) { p.Glimpsed = []Sign{Stop} })
		for range 10 {
			observe(nil)
		}
		v := observe(proof)
		for ; v.Outcome == Waiting; v = observe(proof) {
			socket.Open = false
		}
		if v.Outcome != Failed {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}

// The socket goes on with other news, as one that acknowledges each change of the page does.
func TestABusyPageMayDrawAfterItsStopControlHasGone(t *testing.T) {
	const answer, news = `{"html":"<p>` + shown + `</p>"}` + "\n", `{"ok":1}` + "\n"
	working, picture := pageOf("", func(p *Page) { p.Signs = []Sign{Stop} }), func(p *Page) { p.Extras, p.Digest = 1, p.Digest+"+" }
	for name, pages := range map[string][]Page{
		"text":                 {working, pageOf("", nil), pageOf("", nil), pageOf(shown, nil)},
		"a picture, then text": {working, pageOf("", nil), pageOf("", picture), pageOf(shown, picture)},
	} {
		for arrived, want := range map[time.Duration]Outcome{500 * time.Millisecond: Whole, 1500 * time.Millisecond: Unconfirmed} {
			judge, v := NewJudge(Exchange{Prompt: prompt}), Verdict{}
			socket := traffic.Stream{ID: "socket", Socket: true, Preexisting: true, Open: true}
			for second := 0; v.Outcome == Waiting; second++ {
				now := epoch.Add(time.Duration(second) * time.Second)
				if socket.Data == nil && now.After(epoch.Add(arrived)) {
					socket.Data, socket.Arrivals = []byte(answer), []traffic.Arrival{{At: epoch.Add(arrived), Length: len(answer)}}
				} else if second == 3 {
					socket.Data, socket.LastData = append(socket.Data, news...), now
				}
				v = judge.Observe(Observation{At: now, Page: pages[min(second, len(pages)-1)], Streams: []traffic.Stream{socket}})
			}
			if v.Outcome != want {
				t.Errorf("%s, which arrived at %s: got %+v, want %d", name, arrived, v, want)
			}
		}
	}
}
