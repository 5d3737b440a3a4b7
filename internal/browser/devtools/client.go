package devtools

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/go-rod/rod/lib/cdp"
	fastjson "github.com/segmentio/encoding/json"
)

// Client matches a browser's replies to their commands. rod's own scans each message four times, which took longer
// than the browser needs to write it. It is safe for concurrent use.
type Client struct {
	transport Transport
	lastID    atomic.Int64
	pending   sync.Map // has a chan *message for each id
	ended     chan struct{}
}

// message is a reply if it has an ID, and otherwise an event.
type message struct {
	ID                int64
	Result, Params    json.RawMessage
	Error             *cdp.Error
	SessionID, Method string
}

// NewClient returns a client that gets no replies until Receive is called.
func NewClient(transport Transport) *Client {
	return &Client{transport: transport, ended: make(chan struct{})}
}

// Receive passes each event to handle, before any later reply is delivered. It returns when the connection has ended,
// or has carried something that is no message.
func (c *Client) Receive(handle func(*cdp.Event)) {
	defer close(c.ended)
	for {
		data, err := c.transport.Read()
		m := new(message)
		if err != nil || fastjson.Unmarshal(data, m) != nil {
			return
		}
		if m.ID == 0 {
			handle(&cdp.Event{SessionID: m.SessionID, Method: m.Method, Params: m.Params})
		} else if reply, found := c.pending.LoadAndDelete(m.ID); found {
			reply.(chan *message) <- m
		}
	}
}

func (c *Client) call(ctx context.Context, session, method string, params any) ([]byte, error) {
	id, reply := c.lastID.Add(1), make(chan *message, 1)
	command, err := json.Marshal(cdp.Request{ID: int(id), SessionID: session, Method: method, Params: params})
	if err != nil {
		return nil, &ProtocolError{Method: method, Message: err.Error()}
	}
	c.pending.Store(id, reply)
	defer c.pending.Delete(id)
	if err := c.transport.Send(command); err != nil {
		return nil, ErrCrashed
	}
	select {
	case m := <-reply:
		return m.outcome(method)
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.ended:
	}
	if len(reply) > 0 { // it came just before the end
		return (<-reply).outcome(method)
	}
	return nil, ErrCrashed
}

func (m *message) outcome(method string) ([]byte, error) {
	if m.Error != nil {
		return nil, &ProtocolError{Method: method, Message: m.Error.Message}
	}
	return m.Result, nil
}
