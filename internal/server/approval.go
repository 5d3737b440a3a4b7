package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/jsontext"
)

// statelessProtocol is the first MCP version in which a server cannot send a request. It returns its question, and
// the client calls again with the answer.
const statelessProtocol = "2026-07-28"

const questionID = "approval"

var (
	errCannotAsk = errors.New("this client cannot ask the human, as it does not support MCP elicitation")
	errReturned  = errors.New("the call has already returned, so the human cannot be asked")
)

// approvalForm has a required field and no default, because some clients accept a form without asking when they can fill it in.
func approvalForm(q guard.Question) json.RawMessage {
	type field struct {
		Type        string `json:"type"`
		Title       string `json:"title"`
		Description string `json:"description"`
	}
	fields := map[string]field{"approve": {"boolean", "Approve", "Allow this, for this call"}}
	if q.Place != "" {
		fields["for_site"] = field{"boolean", "Keep allowing", fmt.Sprintf("Also allow %s at %s until this client disconnects", q.Operation, q.Place)}
	}
	return jsontext.Encode(map[string]any{"type": "object", "properties": fields, "required": []string{"approve"}})
}

// exchange is one tool call, which may span several requests. Between them it stays blocked where it asked, so an
// answer can only apply to the page, element and arguments that it was about.
type exchange struct {
	first   *mcp.CallToolRequest
	timeout time.Duration
	cancel  context.CancelFunc

	questions chan question
	finished  chan struct{}
	reply     call.Reply

	mu       sync.Mutex
	current  request
	progress float64
}

// request is one of a call's requests. What is sent with its context goes out on its stream.
type request struct {
	ctx context.Context
	*mcp.CallToolRequest
}

type question struct {
	params *mcp.ElicitParams
	answer chan *mcp.ElicitResult
}

func canElicit(req *mcp.CallToolRequest) bool {
	c := req.ClientCapabilities()
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

// ask is the call's guard.Asker.
func (x *exchange) ask(ctx context.Context, q guard.Question) (guard.Answer, error) {
	if !canElicit(x.first) {
		return guard.Declined, errCannotAsk
	}
	switch result, err := x.elicit(ctx, &mcp.ElicitParams{Mode: "form", Message: q.String(), RequestedSchema: approvalForm(q)}); {
	case err != nil || result == nil || result.Action != "accept" || result.Content["approve"] != true:
		return guard.Declined, err
	case result.Content["for_site"] == true:
		return guard.ForPlace, nil
	}
	return guard.Once, nil
}

func (x *exchange) elicit(ctx context.Context, params *mcp.ElicitParams) (*mcp.ElicitResult, error) {
	if x.first.ProtocolVersion() < statelessProtocol {
		return x.first.Session.Elicit(ctx, params)
	}
	q := question{params, make(chan *mcp.ElicitResult, 1)}
	select {
	case x.questions <- q:
	case <-x.finished:
		return nil, errReturned
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case result := <-q.answer:
		return result, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// suspended holds the calls whose question has gone to the client, each under a token that works once.
type suspended struct {
	mu      sync.Mutex
	waiting map[string]suspension
}

type suspension struct {
	*exchange
	question
	expiry *time.Timer
}

// maxSuspended bounds what a client that never answers can leave waiting.
const maxSuspended = 256

func (s *suspended) add(x *exchange, q question) (token string, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) >= maxSuspended {
		return "", false
	}
	token = rand.Text()
	s.waiting[token] = suspension{x, q, time.AfterFunc(x.timeout, func() { s.take(token) })}
	return token, true
}

func (s *suspended) take(token string) (suspension, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok := s.waiting[token]
	if ok {
		found.expiry.Stop()
		delete(s.waiting, token)
	}
	return found, ok
}

// resume hands a request's answer to the call that asked, and returns that call. It returns nil if
// there is none: such an answer approves nothing, and the request is a new call.
func (s *suspended) resume(req request) *exchange {
	found, ok := s.take(req.Params.RequestState)
	if !ok {
		return nil
	}
	if found.first.Params.Name != req.Params.Name || !sameJSON(found.first.Params.Arguments, req.Params.Arguments) {
		found.cancel()
		return nil
	}
	found.mu.Lock()
	found.current = req
	found.mu.Unlock()
	result, _ := req.Params.InputResponses[questionID].(*mcp.ElicitResult)
	found.answer <- result
	return found.exchange
}

func sameJSON(a, b json.RawMessage) bool {
	var first, second any
	_, _ = json.Unmarshal(a, &first), json.Unmarshal(b, &second) // no arguments are null
	return reflect.DeepEqual(first, second)
}

// nextInvitation returns a wait whose live view the client can show and has not been offered, or nil.
// URL elicitation is for the client's user alone: its model never sees the link.
func (s *Server) nextInvitation(req *mcp.CallToolRequest, waits []call.Invitation) (*call.Invitation, *mcp.ElicitParams) {
	if c := req.ClientCapabilities(); c == nil || c.Elicitation == nil || c.Elicitation.URL == nil {
		return nil, nil
	}
	for _, pending := range waits {
		if pending.Link == "" || pending.Life.Err() != nil {
			continue
		}
		if _, done := s.invited.LoadOrStore(pending.ID, true); !done {
			context.AfterFunc(pending.Life, func() { s.invited.Delete(pending.ID) })
			return &pending, &mcp.ElicitParams{Mode: "url", URL: pending.Link, ElicitationID: rand.Text(), Message: pending.Summary + " Open this page to deal with it."}
		}
	}
	return nil, nil
}

// invite offers live views as a call ends. Under the stateless protocol that takes a round trip
// before the call's own result, and it returns the result that asks for one.
func (s *Server) invite(req *mcp.CallToolRequest, x *exchange) *mcp.CallToolResult {
	for pending, params := s.nextInvitation(req, x.reply.Invitations); pending != nil; pending, params = s.nextInvitation(req, x.reply.Invitations) {
		if req.ProtocolVersion() >= statelessProtocol {
			return s.suspend(x, question{params, make(chan *mcp.ElicitResult, 1)})
		}
		go func() {
			if result, err := req.Session.Elicit(pending.Life, params); err == nil && result.Action == "accept" {
				<-pending.Life.Done()
				_ = req.Session.NotifyElicitationComplete(s.life, &mcp.ElicitationCompleteParams{ElicitationID: params.ElicitationID})
			}
		}()
	}
	return nil
}
