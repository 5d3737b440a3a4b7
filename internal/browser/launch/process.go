package launch

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// reap must be called once the command has started.
func (b *Browser) reap() {
	life, exited := context.WithCancelCause(context.Background())
	b.life = life
	go func() {
		_ = b.cmd.Wait()
		exited(devtools.ErrCrashed)
	}()
}

// end waits up to grace for the browser to exit, and then kills it and its children.
func (b *Browser) end(grace time.Duration) {
	_ = wait.Sleep(b.life, grace)
	killGroup(b.cmd.Process)
	<-b.life.Done()
}

// tail keeps the last lines written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(more []byte) (int, error) {
	const keep = 2048
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, more...)
	if extra := len(t.text) - keep; extra > 0 {
		t.text = t.text[extra:]
	}
	return len(more), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(string(t.text)), "\n")
	if lines[0] == "" {
		return "it printed nothing"
	}
	return strings.Join(lines[max(0, len(lines)-4):], " | ")
}
