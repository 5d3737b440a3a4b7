package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
)

// transport carries DevTools messages to one browser.
type transport interface {
	cdp.WebSocketable
	io.Closer
}

// pipe is the debugging pipe: NUL-ended JSON on the browser's descriptors 3 and 4.
// It opens no port, and the browser ends when this process does.
type pipe struct {
	sending  sync.Mutex
	toward   *os.File
	from     *os.File
	messages *bufio.Reader
}

func startWithPipe(cmd *exec.Cmd) (transport, error) {
	theirInput, toward, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	from, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, theirInput.Close(), toward.Close())
	}
	p := &pipe{toward: toward, from: from, messages: bufio.NewReaderSize(from, 64<<10)}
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
	// A browser that has stopped reading must not hold the caller for ever.
	_ = p.toward.SetWriteDeadline(time.Now().Add(defaultTimeout))
	_, err := p.toward.Write(append(message, 0))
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
	message = message[:len(message)-1]
	if !json.Valid(message) { // rod would panic on it
		return nil, errors.New("the browser sent a message that is not JSON")
	}
	return message, nil
}

func (p *pipe) Close() error { return errors.Join(p.toward.Close(), p.from.Close()) }

// startWithPort is for Windows, where Go cannot pass descriptors. The browser picks the port.
func startWithPort(cmd *exec.Cmd, dataDir string) error {
	if err := os.Remove(portFile(dataDir)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	cmd.Args = append(cmd.Args, "--remote-debugging-port=0")
	return cmd.Start()
}

func portFile(dataDir string) string { return filepath.Join(dataDir, "DevToolsActivePort") }

// dialPort waits for the browser to name its port, has it shielded from pages, and connects.
func dialPort(ctx context.Context, dataDir string, shield func(port uint16)) (transport, error) {
	for {
		var (
			port uint16
			path string
		)
		text, _ := os.ReadFile(portFile(dataDir))
		if _, err := fmt.Fscan(strings.NewReader(string(text)), &port, &path); err == nil {
			shield(port)
			conn, _, err := openSocket(ctx, fmt.Sprintf("ws://127.0.0.1:%d%s", port, path), nil) //nolint:bodyclose // the library has
			return conn, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
}
