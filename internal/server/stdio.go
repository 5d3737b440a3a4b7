package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	maxRequest = 16 << 20
	// drainTimeout bounds the wait for replies after the input has ended. It covers a prompt's default wait.
	drainTimeout = time.Minute
)

// newStdio returns a transport of one JSON message on each line. The SDK's own ends the session at
// the first bad line, and drops the replies that are in flight when the input ends.
func newStdio(in io.Reader, out io.Writer, receipts *receipts) *stdio {
	return &stdio{
		in: bufio.NewReaderSize(in, 64<<10), out: out, receipts: receipts,
		incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), answered: make(chan struct{}, 1), pending: map[jsonrpc.ID]owedReply{},
	}
}

type stdio struct {
	in       *bufio.Reader
	incoming chan jsonrpc.Message
	answered chan struct{}
	closed   chan struct{}
	closing  sync.Once
	receipts *receipts
	// gone is called before the SDK learns that the client has gone, which it would pass on as a cancellation.
	gone func()
	// inputEnded is called before the wait for the last replies.
	inputEnded func()

	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex
	pending map[jsonrpc.ID]owedReply
}

type owedReply struct {
	// awaited says that the end of input waits for it.
	awaited bool
	settle  func(lost bool)
}

func (s *stdio) Connect(context.Context) (mcp.Connection, error) {
	go s.readLines()
	return s, nil
}

func (s *stdio) SessionID() string { return "" }

func (s *stdio) Close() error {
	s.gone()
	s.closing.Do(func() { close(s.closed) })
	return nil
}

func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.incoming:
		return message, nil
	case <-s.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) (err error) {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok {
		s.mu.Lock()
		if owed, ok := s.pending[response.ID]; ok {
			defer func() { owed.settle(err != nil) }()
		}
		delete(s.pending, response.ID) // first, as the client may use the id again at once
		s.mu.Unlock()
		select {
		case s.answered <- struct{}{}:
		default:
		}
	}
	if _, err = s.out.Write(append(line, '\n')); err != nil {
		s.gone()
	}
	return err
}

func (s *stdio) readLines() {
	defer func() { _ = s.Close() }()
	for {
		line, whole, err := s.readLine()
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		switch {
		case !whole:
			s.refuse(idOf(line), jsonrpc.CodeInvalidRequest, string(fault.TooLarge)+": a request may have at most 16 MB")
		case len(line) > 0:
			s.accept(line)
		}
		if err != nil {
			s.inputEnded()
			s.drain()
			return
		}
	}
}

// readLine keeps only the two ends of a line that is too long, where its id will be.
func (s *stdio) readLine() (line []byte, whole bool, err error) {
	const end = 256
	for whole = true; ; {
		var piece []byte
		piece, err = s.in.ReadSlice('\n')
		if line = append(line, piece...); len(line) > maxRequest || !whole && len(line) > 2*end {
			line, whole = append(line[:end:end], line[len(line)-end:]...), false
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, whole, err
		}
	}
}

func (s *stdio) accept(line []byte) {
	if !json.Valid(line) {
		s.refuse(nil, jsonrpc.CodeParseError, "Parse error: the line is not JSON")
		return
	}
	message, err := jsonrpc.DecodeMessage(line)
	switch {
	case line[0] == '[':
		s.refuse(nil, jsonrpc.CodeInvalidRequest, "Invalid request: batches are not supported; send one message on each line")
		return
	case err != nil:
		s.refuse(idOf(line), jsonrpc.CodeInvalidRequest, "Invalid request: "+err.Error())
		return
	}
	switch m := message.(type) {
	case *jsonrpc.Response:
		if m.Result == nil && m.Error == nil {
			s.refuse(idOf(line), jsonrpc.CodeInvalidRequest, "Invalid request: it has no method")
			return
		}
	case *jsonrpc.Request:
		if m.IsCall() && !s.expect(m) {
			s.refuse(nil, jsonrpc.CodeInvalidRequest, "Invalid request: its id is that of a request still in progress")
			return
		}
	}
	select {
	case s.incoming <- message:
	case <-s.closed:
	}
}

func (s *stdio) expect(request *jsonrpc.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, taken := s.pending[request.ID]
	if !taken {
		extra := &mcp.RequestExtra{Header: http.Header{}}
		request.Extra = extra
		// A subscription lasts as long as the session.
		s.pending[request.ID] = owedReply{request.Method != "subscriptions/listen", s.receipts.issue(extra.Header)}
	}
	return !taken
}

// idOf finds the id of a request that cannot be decoded, before its params or at its end.
func idOf(line []byte) json.RawMessage {
	const id = `"id"\s*:\s*(-?\d+|"[^"\\]*")`
	for _, pattern := range []string{`^\{[^{\[]*?` + id, id + `[^{}\[\]]*\}$`} {
		if match := regexp.MustCompile(pattern).FindSubmatch(line); match != nil && json.Valid(match[1]) {
			return match[1]
		}
	}
	return nil
}

func (s *stdio) refuse(id json.RawMessage, code int64, message string) {
	line, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: message}})
	s.writing.Lock()
	defer s.writing.Unlock()
	_, _ = s.out.Write(append(line, '\n'))
}

func (s *stdio) drain() {
	for deadline := time.After(drainTimeout); s.hasPendingReplies(); {
		select {
		case <-s.answered:
		case <-s.closed:
			return
		case <-deadline:
			return
		}
	}
}

func (s *stdio) hasPendingReplies() bool {
	s.writing.Lock() // a reply that is being written is still owed
	defer s.writing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, owed := range s.pending {
		if owed.awaited {
			return true
		}
	}
	return false
}

// giveUpReplies is called when nothing more will be written.
func (s *stdio) giveUpReplies() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, owed := range s.pending {
		owed.settle(true)
	}
}
