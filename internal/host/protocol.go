// Package host lets every client of a profile use one browser. The first that needs it starts a host process, which
// builds an app for each client and runs its calls. They speak MCP over a socket that only the user can open.
package host

import (
	"context"
	"encoding/json"
	"net"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/call"
)

// protocolVersion is the last in which a server may put a question while a call is open.
const protocolVersion = "2025-11-25"

// A method is one that both ends know. They are of one build, so its types may change freely.
type method[P, R any] string

const (
	joinMethod   method[joinParams, none]       = "webpuppet/join"
	callMethod   method[callParams, callResult] = "webpuppet/call"
	cancelMethod method[int64, none]            = "webpuppet/cancel"
	// collectMethod says that the last results of some runs have been delivered.
	collectMethod method[[]string, none] = "webpuppet/collect"
	// awaitMethod returns when an invitation's wait has ended.
	awaitMethod method[string, none] = "webpuppet/await"
	// releaseRunsMethod lets other clients take over this one's runs.
	releaseRunsMethod method[none, none] = "webpuppet/releaseRuns"
	// leaveMethod reports whether the host is about to end, with no other client and no run.
	leaveMethod method[none, bool] = "webpuppet/leave"
)

// codeRefused is the error of a join whose settings do not load.
const codeRefused = 1

type none struct{}

type joinParams struct {
	app.Origin
	LastGood app.RuleFiles
	// Again says that the client's last host has died.
	Again bool
}

type callParams struct {
	// ID ties progress, questions and a cancellation to the call.
	ID                     int64
	Client, Tool           string
	Arguments              json.RawMessage `json:",omitempty"`
	Whole, Repeats, Silent bool
}

type callResult struct {
	Text, Outcome    string
	Data, Structured json.RawMessage `json:",omitempty"`
	Image            *call.Image
	IsError          bool
	Invitations      []call.Invitation
	Collects         []string
	// Progress counts the messages that were sent, which the reply may overtake.
	Progress int64
}

// These keys are in the _meta of a question and of its answer.
const callKey, answerKey = "call", "answer"

type params[T any] struct {
	mcp.ParamsBase
	Value T
}

type result[T any] struct {
	mcp.ResultBase
	Value T
}

func (m method[P, R]) serve(s *mcp.Server, handle func(context.Context, P) (R, error)) {
	// It fails only for the name of a standard method.
	_ = mcp.AddReceivingCustomMethod(s, string(m), func(ctx context.Context, _ *mcp.ServerSession, p *params[P]) (*result[R], error) {
		value, err := handle(ctx, p.Value)
		return &result[R]{Value: value}, err
	})
}

func (m method[P, R]) register(c *mcp.Client) {
	_ = mcp.AddSendingCustomMethod[*params[P], *result[R]](c, string(m))
}

func (m method[P, R]) call(ctx context.Context, s *mcp.ClientSession, value P) (R, error) {
	reply, err := mcp.CallCustomMethod[*params[P], *result[R]](ctx, s, string(m), &params[P]{Value: value})
	if err != nil {
		return *new(R), err
	}
	return reply.Value, nil
}

// watched is a connection that tells of its end. The SDK would tell only once every handler has returned.
type watched struct {
	net.Conn
	ended func()
}

func (w watched) Read(into []byte) (int, error) {
	n, err := w.Conn.Read(into)
	if err != nil {
		w.ended()
	}
	return n, err
}

// transport has no limit of its own: the client's process has bounded the request.
func (w watched) transport() mcp.Transport {
	return &mcp.IOTransport{Reader: w, Writer: w, MaxLineLength: -1}
}
