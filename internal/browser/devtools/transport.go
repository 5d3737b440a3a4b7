package devtools

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// Transport carries DevTools messages to one browser.
type Transport interface {
	Send(message []byte) error
	Read() ([]byte, error)
	io.Closer
}

// pipe is the debugging pipe: NUL-ended JSON on the browser's descriptors 3 and 4.
// It opens no port, and the browser ends when this process does.
type pipe struct {
	sending  sync.Mutex
	out      *os.File
	in       *os.File
	messages *bufio.Reader
}

// StartWithPipe starts a browser with its debugging pipe open.
func StartWithPipe(cmd *exec.Cmd) (Transport, error) {
	theirInput, toward, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	from, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, theirInput.Close(), toward.Close())
	}
	p := &pipe{out: toward, in: from, messages: bufio.NewReaderSize(from, 64<<10)}
	cmd.ExtraFiles = []*os.File{theirInput, theirOutput}
	cmd.Args = append(cmd.Args, "--remote-debugging-pipe")
	if err := errors.Join(cmd.Start(), theirInput.Close(), theirOutput.Close()); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *pipe) Send(message []byte) error {
	p.sending.Lock()
	defer p.sending.Unlock()
	// A browser that has stopped reading must not block the caller forever.
	_ = p.out.SetWriteDeadline(time.Now().Add(DefaultTimeout))
	_, err := p.out.Write(append(message, 0))
	if err != nil {
		_ = p.Close()
	}
	return err
}

func (p *pipe) Read() ([]byte, error) {
	message, err := p.messages.ReadBytes(0)
	if err != nil {
		return nil, err
	}
	return message[:len(message)-1], nil
}

func (p *pipe) Close() error { return errors.Join(p.out.Close(), p.in.Close()) }

// maxMessage is above the largest screenshot.
const maxMessage = 256 << 20

// socket carries DevTools messages over a WebSocket.
type socket struct{ conn *websocket.Conn }

// OpenSocket connects to a debugging WebSocket. A response comes only with an error.
func OpenSocket(ctx context.Context, address string, o *websocket.DialOptions) (Transport, *http.Response, error) {
	conn, response, err := websocket.Dial(ctx, address, o)
	if err != nil {
		return nil, response, err
	}
	conn.SetReadLimit(maxMessage)
	return socket{conn}, nil, nil
}

func (s socket) Send(message []byte) error {
	ctx, cancel := context.WithTimeout(context.Background(), DefaultTimeout)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageText, message)
}

func (s socket) Read() ([]byte, error) {
	_, message, err := s.conn.Read(context.Background())
	if err != nil {
		return nil, err
	}
	if !json.Valid(message) { // this also bounds its depth, which the client's decoder does not
		return nil, errors.New("the browser sent a message that is not JSON")
	}
	return message, nil
}

func (s socket) Close() error { return s.conn.Close(websocket.StatusNormalClosure, "") }
