package ending

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/traffic"
)

var seeds = flag.Int("seeds", map[bool]int{false: 1000, true: 10_000}[os.Getenv("WEBPUPPET_TEST_ALL") != ""], "how many runs TestSeededExchanges makes")

const (
	prompt    = "When is high water?"
	toastTime = 4 * time.Second
)

// site is how a simulated site delivers an answer and shows that it is working.
type site struct {
	transport string // stream, lingering, text, opaque, socket, binary, poll or unseen
	closing   string // its last event, if it has one
	sign      string // stop, lapsing, lock, skeleton, dots, widget, toast or none
	marker    bool
	lag       time.Duration // between a piece's arrival and its drawing
}

// answer is what happens after one prompt.
type answer struct {
	pieces []string
	times  []time.Duration // of each piece, and then of the end
	fault  string          // cut, quiet cut, error, length, offer, or none
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func randomSite(random *rand.Rand) site {
	s := site{
		transport: pick(random, "stream", "stream", "lingering", "text", "opaque", "socket", "socket", "binary", "poll", "unseen"),
		closing:   pick(random, `[DONE]`, `{"type":"message_end"}`, `{"op":"basta"}`, ""),
		sign:      pick(random, "stop", "stop", "lapsing", "lock", "skeleton", "dots", "widget", "toast", "none"),
		marker:    random.IntN(4) == 0, lag: pick(random, 0, 0, 30*time.Millisecond, 90*time.Millisecond),
	}
	if s.transport == "lingering" || s.transport == "socket" && s.closing == "" {
		s.closing = `[DONE]`
	}
	// Where the traffic cannot be read, the disappearance of these signs cannot be distinguished from the end.
	if hidden := s.transport == "binary" || s.transport == "unseen"; hidden && s.sign == "lapsing" || s.transport == "unseen" && s.sign == "toast" {
		s.sign = "none"
	}
	return s
}

func (s site) randomAnswer(random *rand.Rand) (a answer) {
	words, at := strings.Fields("tide moon harbour rises falls twice daily shallow northern coast żółć 潮汐 slowly"), time.Duration(100+random.IntN(900))*time.Millisecond
	for i := range 3 + random.IntN(5) {
		piece := fmt.Sprintf("%s %s %s%s", pick(random, words...), pick(random, words...), pick(random, words...), pick(random, " ", ". "))
		// A notice that disappears just as a piece comes cannot be distinguished from a status that ends with the answer.
		if s.sign == "toast" && at > toastTime-400*time.Millisecond && at < toastTime {
			at = toastTime + 2*tick
		}
		a.pieces, a.times = append(a.pieces, piece), append(a.times, at)
		// A model does not fall silent after its very first piece.
		if at += time.Duration(50+random.IntN(100)) * time.Millisecond; i > 1 && random.IntN(4) == 0 {
			at += pick(random, 700*time.Millisecond, 3*time.Second, 15*time.Second, 40*time.Second)
		}
	}
	a.times = append(a.times, a.times[len(a.times)-1]+20*time.Millisecond)
	// Only faults that the page or the traffic could show are made.
	faults := []string{"offer"}
	if s.transport != "unseen" {
		faults = append(faults, "cut")
	}
	if s.isReadable() {
		faults = append(faults, "error", "length")
	}
	if s.transport == "stream" && s.closing != "" {
		faults = append(faults, "quiet cut")
	}
	if random.IntN(3) == 0 {
		a.fault = pick(random, faults...)
	}
	return a
}

func (s site) isReadable() bool {
	return s.transport == "stream" || s.transport == "lingering" || s.transport == "socket"
}

// hasProof says whether an answer's end shows at all.
func (s site) hasProof() bool {
	byTransport := s.transport != "binary" && s.transport != "unseen" && (s.transport != "socket" || s.closing != `{"op":"basta"}`)
	return byTransport || s.marker || s.sign == "stop" || s.sign == "lock" || s.sign == "skeleton" || s.sign == "widget"
}

func (a answer) countAt(elapsed time.Duration) (pieces int, ended bool) {
	for pieces < len(a.pieces) && a.times[pieces] <= elapsed {
		pieces++
	}
	return pieces, elapsed >= a.times[len(a.pieces)]
}

func (s site) pageAt(a answer, elapsed time.Duration) Page {
	count, ended := a.countAt(elapsed - s.lag)
	text := strings.Join(a.pieces[:count], "")
	p := Page{
		Anchored: true, Chars: len(text), Digest: text, Head: normalize(text), Tail: normalize(text), LastPiece: normalize(text),
		EndsInProse: true, EndsSentence: strings.HasSuffix(text, ". "),
	}
	silent := count == 0 || elapsed-s.lag-a.times[count-1] > 500*time.Millisecond
	switch {
	case s.sign == "toast" && elapsed < toastTime, s.sign == "widget" && !ended:
		p.Changes = []string{s.sign}
	case ended:
	case s.sign == "stop", s.sign == "lapsing" && !silent:
		p.Signs = []Sign{Stop}
	case s.sign == "lock":
		p.Signs = []Sign{Lock}
	case s.sign == "skeleton", s.sign == "dots" && count == 0:
		p.Signs = []Sign{Placeholder}
	}
	if s.marker {
		p.TurnSelector = ".turn"
	}
	if s.marker && ended {
		p.Marker, p.ActionBar = MarkerHere, true
	}
	if ended && a.fault == "offer" {
		p.Offer = "Continue"
	}
	return p
}

func (s site) streamsAt(a answer, elapsed time.Duration) []traffic.Stream {
	count, ended := a.countAt(elapsed)
	f := traffic.Stream{ID: "answer", Method: "POST", URL: "/ask", Sent: `{"prompt":"` + prompt + `"}`, Status: 200, MIMEType: "text/event-stream", Open: !ended, Began: epoch, Chunks: count}
	var events []string
	for i, piece := range a.pieces[:count] {
		encoded, _ := json.Marshal(map[string]string{"text": piece})
		events, f.LastData = append(events, string(encoded)), epoch.Add(a.times[i])
	}
	if ended {
		f.LastData, f.Ended = epoch.Add(a.times[count]), epoch.Add(a.times[count])
		last := map[string][]string{"": {s.closing}, "offer": {s.closing}, "error": {`{"type":"error"}`}, "length": {`{"finish_reason":"length"}`, `{"usage":{}}`, `[DONE]`}}
		events = append(events, last[a.fault]...)
	}
	for i, event := range events {
		if event != "" {
			f.Data = fmt.Appendf(f.Data, "data: %s\n\n", event)
		}
		if s.isReadable() {
			f.Arrivals = append(f.Arrivals, traffic.Arrival{At: epoch.Add(a.times[min(i, count)]), Length: len(f.Data)})
		}
	}
	switch s.transport {
	case "unseen":
		return nil
	case "lingering":
		f.Open, f.Ended = true, time.Time{}
	case "text":
		f.MIMEType, f.Data = "text/plain", []byte(strings.Join(a.pieces[:count], ""))
	case "opaque":
		f.Data = []byte(strings.Repeat("QUJD", 40*count))
	case "binary":
		f.Data = []byte(strings.Repeat("\x00\x08\xfe\x01", 40*count))
		fallthrough
	case "socket":
		f.Method, f.URL, f.MIMEType, f.Status, f.Socket, f.Preexisting, f.Open, f.Ended = "", "", "", 0, true, true, true, time.Time{}
	case "poll":
		receipt := traffic.Stream{ID: "receipt", Method: "POST", URL: "/ask", Sent: f.Sent, Status: 200, MIMEType: "application/json", Data: []byte(`{}`)}
		f.ID, f.Method, f.URL, f.Sent, f.MIMEType, f.Open = fmt.Sprint("poll", count, ended), "GET", "/poll", "", "application/json", false
		f.Data, _ = json.Marshal(map[string]any{"text": strings.Join(a.pieces[:count], ""), "done": ended})
		first := f
		first.ID, first.Data = "poll", []byte(`{"text":"","done":false}`)
		if ended && a.fault == "cut" {
			f.Status = 502
		}
		return []traffic.Stream{receipt, first, f}
	}
	if ended && a.fault == "cut" {
		f.Open, f.NetworkError = false, "net::ERR_FAILED"
	}
	return []traffic.Stream{f}
}

// run follows an answer until the judge is done with it, and returns when that was.
func (s site) run(a answer, conventions Conventions) (v Verdict, learnt Conventions, elapsed time.Duration) {
	judge := NewJudge(Exchange{Prompt: prompt, HasMarker: s.marker, Conventions: conventions})
	for ; ; elapsed += tick {
		v = judge.Observe(Observation{At: epoch.Add(elapsed), Streams: s.streamsAt(a, elapsed), Page: s.pageAt(a, elapsed)})
		if v.Outcome == Whole || v.Outcome == Failed || v.GiveUp {
			return v, judge.Learn(v), elapsed
		}
		// A silence is crossed in long steps, which end just before the next piece.
		if count, ended := a.countAt(elapsed); judge.Quiet > time.Second && ended {
			elapsed += judge.Quiet / 2
		} else if judge.Quiet > time.Second {
			elapsed = max(elapsed, min(elapsed+judge.Quiet/4, a.times[count]-2*tick))
		}
	}
}

// Each seed is one site, which has given one whole answer before the one that is judged.
func TestSeededExchanges(t *testing.T) {
	counts := map[Outcome]int{}
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(uint64(seed), 14))
		s := randomSite(random)
		_, conventions, _ := s.run(answer{pieces: []string{"Good morning to ", "you and to ", "all of yours."}, times: []time.Duration{200e6, 300e6, 400e6, 420e6}}, Conventions{})
		a := s.randomAnswer(random)
		v, _, at := s.run(a, conventions)
		counts[v.Outcome]++
		switch end := a.times[len(a.pieces)]; {
		case v.Outcome == Whole && (a.fault != "" || at < end-20*time.Millisecond+s.lag):
			t.Errorf("seed %d: wrongly whole at %s: %+v %+v", seed, at, s, a)
		case a.fault == "" && (v.Outcome == Failed || v.Outcome != Whole && s.hasProof()):
			t.Errorf("seed %d: %+v at %s for a whole answer: %+v %+v", seed, v, at, s, a)
		}
	}
	t.Logf("%d whole, %d failed and %d unconfirmed", counts[Whole], counts[Failed], counts[Unconfirmed])
}
