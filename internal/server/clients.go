package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/session"
)

// clients ties each MCP session over HTTP to a workspace. When either ends, so does the other.
type clients struct {
	pool      *session.Pool
	bySession sync.Map // of *session.Workspace
	// life ends the streams that clients listen on.
	life  context.Context
	close context.CancelFunc
}

func newClients(s *Server) *clients {
	c := &clients{pool: s.pool}
	c.life, c.close = context.WithCancel(context.Background())
	s.mcp.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if params, ok := req.GetParams().(*mcp.InitializeParams); ok && params != nil {
				if err := c.join(req.GetSession().(*mcp.ServerSession), nameOf(params.ClientInfo)); err != nil {
					return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: string(fault.From(err).Code) + ": " + err.Error()}
				}
			}
			return next(ctx, method, req)
		}
	})
	return c
}

func (c *clients) join(session *mcp.ServerSession, name string) error {
	if session.ID() == "" || c.find(session.ID()) != nil {
		return nil
	}
	w, err := c.pool.Connect(name)
	if err != nil {
		return err
	}
	c.bySession.Store(session.ID(), w)
	context.AfterFunc(w.Life(), func() { _ = session.Close() })
	go func() {
		_ = session.Wait()
		w.Close()
		// Until the SDK has forgotten the session too, it would answer a call in it with an empty stream.
		time.AfterFunc(5*time.Second, func() { c.bySession.Delete(session.ID()) })
	}()
	return nil
}

func (c *clients) find(id string) *session.Workspace {
	found, _ := c.bySession.Load(id)
	w, _ := found.(*session.Workspace)
	return w
}

// workspacesOf also returns a context that ends when the client goes.
func (c *clients) workspacesOf(req *mcp.CallToolRequest) (session.Source, context.Context) {
	if w := c.find(req.Session.ID()); w != nil {
		return w, w.Life()
	}
	return c.pool.Stateless(nameOf(req.ClientInfo())), c.life
}

// trackPresence tells a workspace when its client makes a request, listens or disconnects.
func (c *clients) trackPresence(next http.Handler) http.Handler {
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch w := c.find(r.Header.Get("Mcp-Session-Id")); {
		case w == nil:
		case w.Life().Err() != nil:
			refuse(out, http.StatusNotFound, "this MCP session has ended; initialize again")
			return
		case r.Method == http.MethodGet:
			defer w.Listen()()
		case r.Method == http.MethodDelete:
			w.Close() // first, as the SDK would wait for the session's calls to end
			out.WriteHeader(http.StatusNoContent)
			return
		default:
			defer w.Retain("", "")()
		}
		next.ServeHTTP(out, r)
	})
}
