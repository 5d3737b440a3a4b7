package launch

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// process is a started browser and the tail of its output.
type process struct {
	cmd    *exec.Cmd
	output tail
	life   context.Context // ends when it has exited
}

func newProcess(cmd *exec.Cmd) *process {
	p := &process{cmd: cmd}
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	cmd.WaitDelay = 200 * time.Millisecond // a crash handler may keep the output open
	return p
}

// reap must be called once the command has started.
func (p *process) reap() {
	life, exited := context.WithCancelCause(context.Background())
	p.life = life
	go func() {
		_ = p.cmd.Wait()
		exited(devtools.ErrCrashed)
	}()
}

// end waits up to grace for the browser to exit, and then kills it and its children.
func (p *process) end(grace time.Duration) {
	_ = wait.Sleep(p.life, grace)
	killGroup(p.cmd.Process)
	<-p.life.Done()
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
