package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/work"
)

const (
	logInterval = 250 * time.Millisecond
	// leaveTimeout outlasts a browser that is slow to save its profile.
	leaveTimeout = 20 * time.Second
	// answerTimeout is for a host to take a join or a ping, and pingInterval is how often a waiting call sends one.
	answerTimeout, pingInterval = 25 * time.Second, 5 * time.Second
)

var errSilent = errors.New("the host does not answer")

// link is a client's connection to one host.
type link struct {
	session *mcp.ClientSession
	conn    net.Conn
	log     *logCopier
	// life ends with the connection.
	life context.Context
	end  context.CancelFunc

	lastID atomic.Int64
	calls  sync.Map // has each *openCall by its id
	waits  sync.Map // has the context of each invitation by its id
}

type openCall struct {
	ctx      context.Context
	client   call.Client
	reported atomic.Int64
	changed  wait.Signal
}

func newLink(ctx context.Context, conn net.Conn, log *logCopier, join joinParams) (l *link, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	l = &link{conn: conn, log: log}
	l.life, l.end = context.WithCancel(context.Background())
	client := mcp.NewClient(&mcp.Implementation{Name: "webpuppet-mcp"}, &mcp.ClientOptions{ElicitationHandler: l.ask, ProgressNotificationHandler: l.report})
	for _, m := range []interface{ register(*mcp.Client) }{joinMethod, callMethod, cancelMethod, collectMethod, awaitMethod, releaseRunsMethod, leaveMethod} {
		m.register(client)
	}
	if l.session, err = client.Connect(ctx, watched{conn, l.end}.transport(), &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion}); err == nil {
		_, err = joinMethod.call(ctx, l.session, join)
	}
	if err != nil {
		l.close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	go func() {
		wait.Every(l.life, logInterval, log.copy)
		log.copy() // the next host empties the file
	}()
	return l, nil
}

// find takes an id as JSON has it.
func (l *link) find(id any) *openCall {
	number, _ := id.(float64)
	found, _ := l.calls.Load(int64(number))
	open, _ := found.(*openCall)
	return open
}

func (l *link) ask(ctx context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	var q guard.Question
	open := l.find(req.Params.Meta[callKey])
	if open == nil || json.Unmarshal([]byte(req.Params.Message), &q) != nil {
		return &mcp.ElicitResult{Action: "cancel"}, nil
	}
	ctx, cancel := wait.Either(open.ctx, ctx)
	defer cancel()
	answer, err := open.client.Ask.Ask(ctx, q)
	if err != nil {
		return &mcp.ElicitResult{Action: "cancel"}, nil
	}
	return &mcp.ElicitResult{Action: "accept", Meta: mcp.Meta{answerKey: answer}}, nil
}

func (l *link) report(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
	if open := l.find(req.Params.ProgressToken); open != nil {
		open.client.Progress(req.Params.Message)
		open.reported.Add(1)
		open.changed.Notify()
	}
}

// call waits for the reply to a cancelled call too, which says what came of it. It fails if the host or the client has gone.
func (l *link) call(ctx context.Context, client call.Client, p callParams) (call.Reply, error) {
	open := &openCall{ctx: ctx, client: client}
	p.ID, p.Client, p.Whole, p.Silent = l.lastID.Add(1), client.Name, client.Whole, client.Progress == nil
	l.calls.Store(p.ID, open)
	defer l.calls.Delete(p.ID)
	waiting, giveUp := context.WithCancelCause(l.life)
	defer giveUp(nil)
	go wait.Every(waiting, pingInterval, func() {
		pinging, cancel := context.WithTimeout(waiting, answerTimeout)
		defer cancel()
		if l.session.Ping(pinging, nil) != nil && errors.Is(pinging.Err(), context.DeadlineExceeded) {
			giveUp(errSilent)
		}
	})
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), work.ErrClientGone) {
			giveUp(nil)
		} else {
			_, _ = cancelMethod.call(l.life, l.session, p.ID)
		}
	})()
	out, err := callMethod.call(waiting, l.session, p)
	if err != nil {
		return call.Reply{}, cmp.Or(context.Cause(waiting), err)
	}
	_ = open.changed.Until(waiting, func() bool { return open.reported.Load() >= out.Progress })
	for i, invitation := range out.Invitations {
		out.Invitations[i].Life = l.lifeOf(invitation.ID)
	}
	return call.Reply{
		Text: out.Text, Data: out.Data, Structured: out.Structured, Image: out.Image, IsError: out.IsError, Outcome: out.Outcome,
		Invitations: out.Invitations, Collects: out.Collects,
	}, nil
}

// lifeOf returns a context that ends with a wait for the human.
func (l *link) lifeOf(id string) context.Context {
	life, end := context.WithCancel(l.life)
	if known, loaded := l.waits.LoadOrStore(id, life); loaded {
		end()
		return known.(context.Context)
	}
	go func() {
		defer l.waits.Delete(id)
		defer end()
		_, _ = awaitMethod.call(life, l.session, id)
	}()
	return life
}

// leave returns when the host has closed this client's tabs and, if it was the last, has ended.
func (l *link) leave() {
	ctx, cancel := context.WithTimeout(l.life, leaveTimeout)
	defer cancel()
	if last, _ := leaveMethod.call(ctx, l.session, none{}); last {
		<-ctx.Done()
	}
	l.close()
}

func (l *link) close() {
	_ = l.conn.Close()
	l.end()
	l.log.close()
}
