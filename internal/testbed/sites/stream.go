package sites

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"golang.org/x/net/websocket"
)

// ask is a page's request for an answer: to a new prompt, or the rest of one that has begun.
type ask struct {
	Text, Model, Conversation string
	Files                     []int

	Resume *int // an exchange's id
	From   int  // how many of its events the page has
}

// opening is the first message in reply to an ask.
type opening struct {
	Type         string
	ID           int
	Conversation string
	Script       Script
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
		prompt := Prompt{Text: q.Text, Model: q.Model, Conversation: q.Conversation, Time: time.Now()}
		if prompt.Conversation == "" {
			prompt.Conversation = at.newConversationID()
		}
		for _, upload := range q.Files {
			prompt.Files = append(prompt.Files, p.uploads[upload])
		}
		e = p.add(prompt, p.script)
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
	if send(opening{"start", e.id, e.prompt.Conversation, e.script}) != nil {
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

func (s *Server) serveAnswer(w http.ResponseWriter, r *http.Request, at site) {
	var q ask
	if !readJSON(w, r, &q) {
		return
	}
	e := s.accept(at, q)
	if e == nil {
		http.NotFound(w, r)
		return
	}
	if status := e.script.HTTPStatus; status != 0 {
		http.Error(w, http.StatusText(status), status)
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	whole := s.follow(r.Context(), at, e, q.From, func(v any) error {
		if err := json.NewEncoder(w).Encode(v); err != nil {
			return err
		}
		return http.NewResponseController(w).Flush()
	})
	if !whole {
		panic(http.ErrAbortHandler)
	}
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request, at site) {
	websocket.Handler(func(ws *websocket.Conn) {
		defer context.AfterFunc(r.Context(), func() { _ = ws.Close() })()
		send := func(v any) error { return websocket.JSON.Send(ws, v) }
		for {
			var q ask
			if websocket.JSON.Receive(ws, &q) != nil {
				return
			}
			if e := s.accept(at, q); e == nil || !s.follow(r.Context(), at, e, q.From, send) {
				return
			}
		}
	}).ServeHTTP(w, r)
}
