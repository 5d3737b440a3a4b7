package sites

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	"golang.org/x/net/websocket"
)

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
	whole := true
	switch e.script.Wire {
	case Polled, Events, Standing:
		writeJSON(w, e.opening())
	case OneReply:
		var messages []any
		if whole = s.follow(r.Context(), at, e, q.From, func(message any) error {
			messages = append(messages, message)
			return nil
		}); whole {
			writeJSON(w, messages)
		}
	case BareText:
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Opening", base64.StdEncoding.EncodeToString(e.encode(e.opening())))
		whole = s.follow(r.Context(), at, e, q.From, func(message any) error {
			if v, ok := message.(event); ok && v.Type == "text" {
				return flush(w, v.Text)
			}
			return nil
		})
	default:
		w.Header().Set("Content-Type", "application/x-ndjson")
		whole = s.follow(r.Context(), at, e, q.From, func(message any) error { return flush(w, string(e.encode(message))+"\n") })
	}
	if !whole && !e.script.CleanCut {
		panic(http.ErrAbortHandler)
	}
}

func flush(w http.ResponseWriter, text string) error {
	if _, err := io.WriteString(w, text); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}

// serveEvents sends the answer that has the given id, or else the next one, and all that follow it.
func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request, at site) {
	id, err := strconv.Atoi(r.FormValue("id"))
	if err != nil {
		id = look(s, at.provider, func(p *provider) int { return len(p.exchanges) })
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for open := flush(w, ": open\n\n") == nil; open; id++ {
		var e *exchange
		open = s.await(r.Context(), at.provider, func(p *provider) bool {
			e = p.exchange(id)
			return e != nil
		}) && s.follow(r.Context(), at, e, 0, func(message any) error {
			if message == (event{Type: "done"}) {
				return flush(w, "event: end\ndata: {}\n\n")
			}
			return flush(w, fmt.Sprintf("data: %s\n\n", e.encode(message)))
		})
	}
	panic(http.ErrAbortHandler)
}

// servePoll gives all of an answer so far. A cut one is a gateway's error.
func (s *Server) servePoll(w http.ResponseWriter, r *http.Request, at site) {
	id, _ := strconv.Atoi(r.FormValue("id"))
	events := look(s, at.provider, func(p *provider) []event {
		if e := p.exchange(id); e != nil {
			return slices.Clone(e.events)
		}
		return nil
	})
	if slices.Contains(events, event{Type: "cut"}) {
		http.Error(w, "the answer's source has gone", http.StatusBadGateway)
		return
	}
	writeJSON(w, map[string]any{"Events": events, "Finished": slices.ContainsFunc(events, event.final)})
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request, at site) {
	websocket.Handler(func(ws *websocket.Conn) {
		defer context.AfterFunc(r.Context(), func() { _ = ws.Close() })()
		for {
			var q ask
			if websocket.JSON.Receive(ws, &q) != nil {
				return
			}
			e := s.accept(at, q)
			send := func(message any) error { return websocket.Message.Send(ws, string(e.encode(message))) }
			if e == nil || !s.follow(r.Context(), at, e, q.From, send) {
				return
			}
		}
	}).ServeHTTP(w, r)
}
