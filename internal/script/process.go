package script

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"

	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	maxMemory      = 512 << 20
	memoryInterval = 10 * time.Millisecond
)

// Host is what a script can reach.
type Host interface {
	// Call is given the calls in the order in which they were made, and must not block. It answers later, with JSON.
	Call(id int, tool string, arguments json.RawMessage, answer func(reply string))
	Log(line string)
}

// Process is an engine. It runs one script at a time.
type Process struct {
	cmd     *exec.Cmd
	reports chan report // closed when the process has gone
	said    firstLines

	sending sync.Mutex
	orders  *json.Encoder
}

// firstLines keeps enough of stderr to tell why the engine died.
type firstLines struct{ strings.Builder }

func (f *firstLines) Write(text []byte) (int, error) {
	f.Builder.Write(text[:max(0, min(len(text), 1024-f.Len()))])
	return len(text), nil
}

// Start runs this program again, as an engine with no environment. The caller must Close it.
func Start() (*Process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: exec.Command(program, EngineArgument), reports: make(chan report)}
	p.cmd.Env, p.cmd.Stderr = []string{}, &p.said
	in, inErr := p.cmd.StdinPipe()
	out, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.orders = json.NewEncoder(in)
	go func() {
		defer close(p.reports)
		for reports := json.NewDecoder(out); ; {
			var next report
			if reports.Decode(&next) != nil {
				_, _ = p.cmd.Process.Kill(), p.cmd.Wait()
				return
			}
			p.reports <- next
		}
	}()
	return p, nil
}

// Close returns when the process has gone.
func (p *Process) Close() {
	_ = p.cmd.Process.Kill()
	for range p.reports {
	}
}

func (p *Process) send(o order) {
	p.sending.Lock()
	defer p.sending.Unlock()
	_ = p.orders.Encode(o) // an engine that has gone shows in its reports
}

// Run returns how the script ended. After an error the script may still be running, and the engine must be closed.
func (p *Process) Run(ctx context.Context, code string, host Host) (Ending, error) {
	go p.send(order{Code: code})
	// The engine could not watch itself: its collector stops it while a huge string is copied.
	watch, process := time.NewTicker(memoryInterval), psutil.Process{Pid: int32(p.cmd.Process.Pid)}
	defer watch.Stop()
	tooMuch := fault.New(fault.TooLarge, "the script took more than %d MB of memory, which is the limit, and was ended", maxMemory>>20)
	for {
		select {
		case <-ctx.Done():
			return Ending{}, context.Cause(ctx)
		case <-watch.C:
			if memory, err := process.MemoryInfo(); err == nil && memory.RSS > maxMemory {
				return Ending{}, tooMuch
			}
		case r, alive := <-p.reports:
			switch {
			case !alive && strings.Contains(p.said.String(), "stack exceeds"):
				return Ending{}, fault.New(fault.ScriptError, "the script's code or data is nested too deep")
			case !alive && (strings.Contains(p.said.String(), "memory") || strings.Contains(p.said.String(), "out of range")):
				return Ending{}, tooMuch
			case !alive:
				first, _, _ := strings.Cut(p.said.String(), "\n")
				return Ending{}, fault.New(fault.ScriptError, "the script's engine died").Quoting(first)
			case r.End != nil:
				return *r.End, nil
			case r.Log != nil:
				host.Log(*r.Log)
			default:
				host.Call(r.Call, r.Tool, r.Arguments, func(reply string) { p.send(order{Call: r.Call, Reply: reply}) })
			}
		}
	}
}
