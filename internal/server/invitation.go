package server

import (
	"context"
	"crypto/rand"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/gate"
)

// nextInvitation returns a wait whose live view the client can show and has not been offered, or nil.
// URL elicitation is for the client's user alone: its model never sees the link.
func (s *Server) nextInvitation(req *mcp.CallToolRequest, waits []*gate.Hold) (*gate.Hold, *mcp.ElicitParams) {
	if c := req.ClientCapabilities(); c == nil || c.Elicitation == nil || c.Elicitation.URL == nil {
		return nil, nil
	}
	for _, hold := range waits {
		if hold.Link() == "" || hold.Life().Err() != nil {
			continue
		}
		if _, done := s.invited.LoadOrStore(hold, true); !done {
			context.AfterFunc(hold.Life(), func() { s.invited.Delete(hold) })
			return hold, &mcp.ElicitParams{Mode: "url", URL: hold.Link(), ElicitationID: rand.Text(), Message: hold.Summary() + " Open its live view to deal with it."}
		}
	}
	return nil, nil
}

// invite offers live views as a call ends. Under the stateless protocol that takes a round trip
// before the call's own result, and it returns the result that asks for one.
func (s *Server) invite(req *mcp.CallToolRequest, x *exchange) *mcp.CallToolResult {
	for hold, params := s.nextInvitation(req, x.reply.Waits); hold != nil; hold, params = s.nextInvitation(req, x.reply.Waits) {
		if req.ProtocolVersion() >= statelessProtocol {
			return s.suspend(x, question{params, make(chan *mcp.ElicitResult, 1)})
		}
		go func() {
			if result, err := req.Session.Elicit(hold.Life(), params); err == nil && result.Action == "accept" {
				<-hold.Life().Done()
				_ = req.Session.NotifyElicitationComplete(s.life, &mcp.ElicitationCompleteParams{ElicitationID: params.ElicitationID})
			}
		}()
	}
	return nil
}
