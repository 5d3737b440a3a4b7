package sites

import (
	"context"
	"slices"
	"time"
)

// readerTimeout is for a page that has gone.
const readerTimeout = 30 * time.Second

// exchange is a prompt and its answer so far. The answer goes on when its page has gone.
type exchange struct {
	id              int
	prompt          Prompt
	script          Script
	events          []event
	seeded          bool
	holds, releases int
	read            int // code points that the page has had of an answer that is to be cut
}

// event is one step of an answer; web/exchange.js gives each type its meaning.
type event struct {
	Type string
	Text string
}

func (v event) final() bool {
	return slices.Contains([]string{"done", "error", "cut", "limit", "signin"}, v.Type)
}

func (e *exchange) ended() bool { return len(e.events) > 0 && e.events[len(e.events)-1].final() }

func (e *exchange) append(v event) {
	if !e.ended() {
		e.events = append(e.events, v)
	}
}

func (p *provider) add(prompt Prompt, script Script) *exchange {
	e := &exchange{id: len(p.exchanges), prompt: prompt, script: script}
	p.exchanges = append(p.exchanges, e)
	p.conversations[prompt.Conversation] = append(p.conversations[prompt.Conversation], e)
	return e
}

// A performance writes one answer as its script says. Once the test ends, it waits for nothing.
type performance struct {
	*exchange
	server *Server
	at     site
}

func (a performance) play() {
	script := a.script
	if script.CaptchaAfterSend {
		a.emit("captcha", "")
		a.await(func(p *provider) bool { return !p.script.CaptchaAfterSend })
		a.emit("cleared", "")
	}
	switch {
	case script.HTTPStatus != 0:
		a.emit("error", "Something went wrong")
	case script.SignedOut && a.at.skin == "grok":
		a.emit("signin", "")
	case script.Limit != "":
		a.emit("limit", script.Limit)
	default:
		a.leadIn()
		a.body()
	}
}

func (a performance) leadIn() {
	a.emit("thinking", a.script.Thinking)
	for _, line := range a.script.Status {
		a.emit("status", line)
		a.sleep(a.script.StatusDelay)
	}
	a.sleep(a.script.FirstDelay)
	if a.script.Preamble == "" {
		return
	}
	a.emit("preamble", a.script.Preamble)
	if a.script.SecondRequest {
		a.emit("more", "")
	}
	a.pause(a.script.Work)
}

func (a performance) body() {
	script := a.script
	text, last := []rune(script.Answer), event{Type: "done"}
	switch {
	case script.Error != "":
		text, last = text[:min(script.ErrorAt, len(text))], event{"error", script.Error}
	case script.CutAt > 0:
		text, last = text[:min(script.CutAt, len(text))], event{Type: "cut"}
	}
	for at := 0; ; {
		end := min(at+script.ChunkSize, len(text))
		for _, pause := range script.Pauses {
			if pause.At == at {
				a.pause(pause)
			} else if pause.At > at {
				end = min(end, pause.At)
			}
		}
		if at == len(text) {
			break
		}
		a.emit("text", string(text[at:end]))
		a.sleep(script.ChunkDelay)
		at = end
	}
	if last.Type == "cut" {
		a.awaitReader(len(text))
	}
	a.emit(last.Type, last.Text)
}

// awaitReader comes before a cut, as a browser drops what it has not yet read of a broken stream.
func (a performance) awaitReader(length int) {
	ctx, cancel := context.WithTimeout(a.server.ctx, readerTimeout)
	defer cancel()
	a.server.await(ctx, a.at.provider, func(*provider) bool {
		fromPage := !a.prompt.Pressed.IsZero()
		return !fromPage || a.script.Wire == OneReply || a.read >= length
	})
}

func (a performance) pause(pause Pause) {
	if !a.script.NoStop {
		a.emit("pause", "")
	}
	a.sleep(pause.For)
	if pause.Held {
		a.server.update(a.at.provider, func(*provider) { a.holds++ })
		a.await(func(*provider) bool { return a.releases >= a.holds })
	}
}

func (a performance) emit(kind, text string) {
	a.server.update(a.at.provider, func(*provider) { a.append(event{kind, text}) })
}

func (a performance) await(ready func(*provider) bool) {
	a.server.await(a.server.ctx, a.at.provider, ready)
}

func (a performance) sleep(d time.Duration) { sleep(a.server.ctx, d) }

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
