// Package script runs an agent's JavaScript in goja. The engine is a separate process, since goja cannot bound what a
// script allocates. All that it can do is ask the server to call tools.
package script

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/subprocess"
)

const maxMemory = 512 << 20

// Host is what a script can reach.
type Host interface {
	// Call is given the calls in the order in which they were made, and must not block. It answers later, with JSON.
	Call(id int, tool string, arguments json.RawMessage, answer func(reply string))
	Log(line string)
}

// Process is a child process that runs an engine, one script at a time.
type Process struct {
	cmd    *exec.Cmd
	out    chan fromEngine // closed when the process has exited
	stderr prefixBuffer

	sendMu sync.Mutex
	in     *json.Encoder
}

// prefixBuffer keeps enough of stderr to show why the engine died.
type prefixBuffer struct{ strings.Builder }

func (f *prefixBuffer) Write(text []byte) (int, error) {
	f.Builder.Write(text[:max(0, min(len(text), 1024-f.Len()))])
	return len(text), nil
}

// Start runs this program again, as an engine with no environment. The caller must Close it.
func Start() (*Process, error) {
	cmd, err := subprocess.Self(EngineArgument)
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, out: make(chan fromEngine)}
	p.cmd.Stderr = &p.stderr
	in, inErr := p.cmd.StdinPipe()
	out, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.in = json.NewEncoder(in)
	go func() {
		defer close(p.out)
		for decoder := json.NewDecoder(out); ; {
			var next fromEngine
			if decoder.Decode(&next) != nil {
				_, _ = p.cmd.Process.Kill(), p.cmd.Wait()
				return
			}
			p.out <- next
		}
	}()
	return p, nil
}

// Close kills the process and waits for it to exit.
func (p *Process) Close() {
	_ = p.cmd.Process.Kill()
	for range p.out {
	}
}

func (p *Process) send(o toEngine) {
	p.sendMu.Lock()
	defer p.sendMu.Unlock()
	_ = p.in.Encode(o) // a dead engine is noticed when its output ends
}

// Run returns how the script ended. After an error the script may still be running, and the engine must be closed.
func (p *Process) Run(ctx context.Context, code string, host Host) (Result, error) {
	go p.send(toEngine{Code: code})
	watch := time.NewTicker(subprocess.WatchInterval)
	defer watch.Stop()
	tooMuch := fault.New(fault.TooLarge, "the script took more than %d MB of memory, which is the limit, and was ended", maxMemory>>20)
	for {
		select {
		case <-ctx.Done():
			return Result{}, context.Cause(ctx)
		case <-watch.C:
			if subprocess.Exceeds(p.cmd, maxMemory) {
				return Result{}, tooMuch
			}
		case r, alive := <-p.out:
			switch {
			case !alive && strings.Contains(p.stderr.String(), "stack exceeds"):
				return Result{}, fault.New(fault.ScriptError, "the script's code or data is nested too deep")
			case !alive && (strings.Contains(p.stderr.String(), "memory") || strings.Contains(p.stderr.String(), "out of range")):
				return Result{}, tooMuch
			case !alive:
				first, _, _ := strings.Cut(p.stderr.String(), "\n")
				return Result{}, fault.New(fault.ScriptError, "the script's engine died").Quoting(first)
			case r.End != nil:
				return *r.End, nil
			case r.Log != nil:
				host.Log(*r.Log)
			default:
				host.Call(r.Call, r.Tool, r.Arguments, func(reply string) { p.send(toEngine{Call: r.Call, Reply: reply}) })
			}
		}
	}
}

// EngineArgument is the argument that makes the server's binary run as an engine.
const EngineArgument = "script-engine"

// toEngine goes to the engine: a script to run, or the reply to one of its calls.
type toEngine struct {
	Code  string `json:"code,omitempty"`
	Call  int    `json:"call,omitempty"`
	Reply string `json:"reply,omitempty"`
}

// fromEngine comes from the engine: a call to make, a line to log, or the script's end.
type fromEngine struct {
	Call      int             `json:"call,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Log       *string         `json:"log,omitempty"`
	End       *Result         `json:"end,omitempty"`
}

// Result is a script's result: its value, or what it threw.
type Result struct {
	Value  json.RawMessage `json:"value,omitempty"`
	Thrown *Exception      `json:"thrown,omitempty"`
}

// Exception is an exception. The script controls all of its fields.
type Exception struct {
	Message string `json:"message"`
	Line    int    `json:"line"`
	// Call is the id of the failed call that caused the exception, or zero.
	Call int `json:"call"`
}
