package host

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/jsontext"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/work"
)

const restarted = "The host process had stopped, and another has started. Sessions, pauses, flows and tasks from before are gone; prompts are recovered."

var errNotJoined = errors.New("the client has not joined, or has left")

// tenant is one client at the host, until it has gone and its runs have ended.
type tenant struct {
	host    *host
	conn    net.Conn
	session atomic.Pointer[mcp.ServerSession]
	// present ends when the client leaves or its connection does.
	present context.Context
	depart  context.CancelCauseFunc
	// departed gets whether the host ends with it, as soon as that is known.
	departed chan bool
	inCalls  sync.WaitGroup

	mu  sync.Mutex
	app *app.App
	// cancels has the calls in progress, and nil for one whose cancellation has overtaken it.
	cancels map[int64]context.CancelFunc
}

func newTenant(h *host, conn net.Conn) *tenant {
	t := &tenant{host: h, conn: conn, departed: make(chan bool, 1), cancels: map[int64]context.CancelFunc{}}
	t.present, t.depart = context.WithCancelCause(context.Background())
	return t
}

func (t *tenant) serve() {
	server := mcp.NewServer(&mcp.Implementation{Name: "webpuppet-mcp host"}, nil)
	joinMethod.serve(server, t.join)
	callMethod.serve(server, t.call)
	cancelMethod.serve(server, t.cancel)
	collectMethod.serve(server, func(ctx context.Context, runs []string) (none, error) {
		return none{}, t.host.shared.Collect(context.WithoutCancel(ctx), runs)
	})
	awaitMethod.serve(server, t.await)
	releaseRunsMethod.serve(server, func(context.Context, none) (none, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.app != nil && t.present.Err() == nil {
			t.app.ReleaseRuns()
		}
		return none{}, nil
	})
	leaveMethod.serve(server, func(context.Context, none) (bool, error) {
		t.depart(work.ErrClientGone)
		return <-t.departed, nil
	})
	t.mu.Lock() // no call begins before its session is known
	session, err := server.Connect(context.Background(), watched{t.conn, func() { t.depart(work.ErrClientGone) }}.transport(), nil)
	t.session.Store(session)
	t.mu.Unlock()
	if err == nil {
		<-t.present.Done()
	}
	t.retire()
}

// retire closes the client's app once its runs have ended. A client with none waits for that, so that a command ends
// only when the browser has saved its profile.
func (t *tenant) retire() {
	t.mu.Lock()
	a := t.app
	t.mu.Unlock()
	t.inCalls.Wait()
	if a == nil {
		t.departed <- t.host.remove(t)
		return
	}
	awaitRuns := a.Leave()
	if awaitRuns != nil {
		t.departed <- false
		awaitRuns()
	}
	if err := a.Close(); err != nil {
		slog.Error("a client's app did not close", "error", err)
	}
	if last := t.host.remove(t); awaitRuns == nil {
		t.departed <- last
	}
}

func (t *tenant) join(_ context.Context, p joinParams) (_ none, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.app != nil || t.present.Err() != nil {
		return none{}, errors.New("the client has joined before")
	}
	t.host.level.Set(min(t.host.level.Level(), p.Settings.LogLevel()))
	if t.app, err = t.host.shared.Join(p.Origin, p.LastGood); err != nil {
		return none{}, &jsonrpc.Error{Code: codeRefused, Message: secrets.Redact(err.Error())}
	}
	if p.Again {
		t.app.Tell(restarted)
	}
	return none{}, nil
}

// begin returns the call's context, which is not the request's: the SDK would cancel that when the client goes.
func (t *tenant) begin(id int64) (ctx context.Context, end func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.app == nil || t.present.Err() != nil {
		return nil, nil, errNotJoined
	}
	ctx, cancel := context.WithCancel(t.present)
	if _, overtaken := t.cancels[id]; overtaken {
		cancel()
	}
	t.cancels[id] = cancel
	t.inCalls.Add(1)
	return ctx, func() {
		cancel()
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.cancels, id)
		t.inCalls.Done()
	}, nil
}

func (t *tenant) cancel(_ context.Context, id int64) (none, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if cancel := t.cancels[id]; cancel != nil {
		cancel()
	} else {
		t.cancels[id] = nil
	}
	return none{}, nil
}

func (t *tenant) call(_ context.Context, p callParams) (callResult, error) {
	ctx, end, err := t.begin(p.ID)
	if err != nil {
		return callResult{}, err
	}
	defer end()
	var sent atomic.Int64
	client := call.Client{
		Name: p.Client, Workspaces: t.app.Workspace, Whole: p.Whole, Acknowledges: true, Repeats: p.Repeats,
		Ask: func(ctx context.Context, q guard.Question) (guard.Answer, error) { return t.ask(ctx, p.ID, q) },
	}
	if !p.Silent {
		client.Progress = func(message string) {
			if t.session.Load().NotifyProgress(t.present, &mcp.ProgressNotificationParams{ProgressToken: p.ID, Message: message}) == nil {
				sent.Add(1)
			}
		}
	}
	reply := t.app.Registry.Call(ctx, client, p.Tool, p.Arguments)
	out := callResult{
		Text: reply.Text, Outcome: reply.Outcome, Structured: reply.Structured, Image: reply.Image, IsError: reply.IsError,
		Invitations: reply.Invitations, Collects: reply.Collects, Progress: sent.Load(),
	}
	if p.Whole { // an MCP client is given only the structured form
		out.Data = reply.Data
	}
	return out, nil
}

func (t *tenant) ask(ctx context.Context, id int64, q guard.Question) (guard.Answer, error) {
	ctx, cancel := wait.Either(ctx, t.present)
	defer cancel()
	reply, err := t.session.Load().Elicit(ctx, &mcp.ElicitParams{Meta: mcp.Meta{callKey: id}, Mode: "form", Message: string(jsontext.Encode(q))})
	if err != nil {
		return guard.Declined, err
	}
	if answer, answered := reply.Meta[answerKey].(string); answered {
		return guard.Answer(answer), nil
	}
	return guard.Declined, errors.New("the client could not ask")
}

func (t *tenant) await(_ context.Context, id string) (none, error) {
	t.mu.Lock()
	a := t.app
	t.mu.Unlock()
	if a == nil {
		return none{}, errNotJoined
	}
	for _, pending := range a.Workspace.Requests.Pending("") {
		if pending.ID == id {
			_ = pending.Wait(t.present)
		}
	}
	return none{}, nil
}
