package server

import (
	"context"
	"crypto/rand"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/human"
)

// nextInvitation returns a wait whose live view the client can show and has not been offered, or nil.
// URL elicitation is for the client's user alone: its model never sees the link.
func (s *Server) nextInvitation(req *mcp.CallToolRequest, waits []*human.Request) (*human.Request, *mcp.ElicitParams) {
	if c := req.ClientCapabilities(); c == nil || c.Elicitation == nil || c.Elicitation.URL == nil {
		return nil, nil
	}
	for _, pending := range waits {
		if pending.Link() == "" || pending.Life().Err() != nil {
			continue
		}
		if _, done := s.invited.LoadOrStore(pending, true); !done {
			context.AfterFunc(pending.Life(), func() { s.invited.Delete(pending) })
			return pending, &mcp.ElicitParams{Mode: "url", URL: pending.Link(), ElicitationID: rand.Text(), Message: pending.Summary() + " Open its live view to deal with it."}
		}
	}
	return nil, nil
}

// invite offers live views as a call ends. Under the stateless protocol that takes a round trip
// before the call's own result, and it returns the result that asks for one.
func (s *Server) invite(req *mcp.CallToolRequest, x *exchange) *mcp.CallToolResult {
	for pending, params := s.nextInvitation(req, x.reply.Waits); pending != nil; pending, params = s.nextInvitation(req, x.reply.Waits) {
		if req.ProtocolVersion() >= statelessProtocol {
			return s.suspend(x, question{params, make(chan *mcp.ElicitResult, 1)})
		}
		go func() {
			if result, err := req.Session.Elicit(pending.Life(), params); err == nil && result.Action == "accept" {
				<-pending.Life().Done()
				_ = req.Session.NotifyElicitationComplete(s.life, &mcp.ElicitationCompleteParams{ElicitationID: params.ElicitationID})
			}
		}()
	}
	return nil
}
