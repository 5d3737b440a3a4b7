package sites

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"time"
)

// ask is a page's request for an answer: to a new prompt, or the rest of one that has begun.
type ask struct {
	Text, Model, Conversation string
	Settings, Mode            string
	Files                     []int
	Keys                      int
	Pressed                   time.Time

	Resume *int // an exchange's id
	From   int  // how many of its events the page has
}

// UnmarshalJSON also takes the form of an Opaque page: a string of the object in base64.
func (q *ask) UnmarshalJSON(data []byte) error {
	type fields ask
	var decoded []byte
	if json.Unmarshal(data, &decoded) == nil {
		data = decoded
	}
	return json.Unmarshal(data, (*fields)(q))
}

// opening is the first message in reply to an ask.
type opening struct {
	Type         string
	ID           int
	Conversation string
	Script       Script
}

// forPage leaves out the answer, which a page learns only as it is written.
func (s Script) forPage() Script {
	s.Answer, s.Preamble, s.Thinking, s.Error, s.Status = "", "", "", "", nil
	return s
}

func (e *exchange) opening() opening {
	return opening{"start", e.id, e.prompt.Conversation, e.script.forPage()}
}

// encode returns a message as it travels.
func (e *exchange) encode(message any) []byte {
	data, _ := json.Marshal(message) // of plain structs
	if e.script.Opaque {
		return base64.StdEncoding.AppendEncode(nil, data)
	}
	return data
}

// accept returns the exchange that q is about, or nil if there is none.
func (s *Server) accept(at site, q ask) (e *exchange) {
	s.update(at.provider, func(p *provider) {
		if q.Resume != nil {
			if e = p.exchange(*q.Resume); e != nil && q.From > len(e.events) {
				e = nil
			}
			return
		}
		prompt := Prompt{Text: q.Text, Model: q.Model, Settings: q.Settings, Conversation: q.Conversation, Time: time.Now(), Pressed: q.Pressed, Keys: q.Keys}
		if prompt.Conversation == "" {
			prompt.Conversation = at.newConversationID()
		}
		for _, upload := range q.Files {
			prompt.Files = append(prompt.Files, p.uploads[upload])
		}
		script := p.script
		script.Mode = q.Mode
		if script.AnswerTo != nil {
			script.Answer = script.AnswerTo(q.Text)
		}
		e = p.add(prompt, script)
		s.working.Go(performance{e, s, at}.play)
	})
	return e
}

func (p *provider) exchange(id int) *exchange {
	if id < 0 || id >= len(p.exchanges) {
		return nil
	}
	return p.exchanges[id]
}

// follow sends e's events as they come, and returns false if the connection should then break.
func (s *Server) follow(ctx context.Context, at site, e *exchange, from int, send func(any) error) bool {
	if send(e.opening()) != nil {
		return false
	}
	for i := from; ; i++ {
		var next event
		arrived := s.await(ctx, at.provider, func(*provider) bool {
			if i < len(e.events) {
				next = e.events[i]
			}
			return i < len(e.events)
		})
		if !arrived || next.Type == "cut" || send(next) != nil {
			return false
		}
		if next.final() || next.Type == "more" {
			return true
		}
	}
}
