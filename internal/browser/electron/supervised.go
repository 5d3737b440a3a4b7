package electron

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// supervisorTimeout is well above the time that ending a process tree takes.
const supervisorTimeout = 20 * time.Second

// supervised is the server's handle on a supervisor and its app.
type supervised struct {
	processTree
	pid   int // of the app's first process
	cmd   *exec.Cmd
	stdin io.WriteCloser
	// exited closes when exit is known, and crashed too if that is a failure.
	exited, crashed chan struct{}
	exit            exitReport
	exitedAt        time.Time
}

func startSupervised(o launchSpec, output io.Writer) (*supervised, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	k := &supervised{cmd: exec.Command(program, SupervisorArgument), exited: make(chan struct{}), crashed: make(chan struct{})}
	k.cmd.Env, k.cmd.Stderr, k.cmd.WaitDelay = o.Env, output, 200*time.Millisecond
	detach(k.cmd)
	in, inErr := k.cmd.StdinPipe()
	out, outErr := k.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := k.cmd.Start(); err != nil {
		return nil, err
	}
	k.stdin, k.processTree = in, processTree{supervisor: k.cmd.Process.Pid, data: o.Data, since: time.Now()}
	var started startReport
	reports := json.NewDecoder(out)
	if json.NewEncoder(in).Encode(o) != nil || reports.Decode(&started) != nil || started.PID == 0 {
		k.end()
		return nil, fault.New(fault.NoBrowser, "the app did not start: %s", cmp.Or(started.Failure, "its keeper ended"))
	}
	k.pid = started.PID
	go func() {
		if reports.Decode(&k.exit) != nil {
			k.exit = exitReport{How: "its keeper was ended", Failed: true}
		}
		k.exitedAt = time.Now()
		if close(k.exited); k.exit.Failed {
			close(k.crashed)
		}
	}()
	return k, nil
}

// hasEnded reports whether an app that has been unreachable since the given time will not come back.
func (k *supervised) hasEnded(since time.Time) bool {
	select {
	case <-k.exited:
		return min(time.Since(since), time.Since(k.exitedAt)) > relaunchTimeout || len(k.members()) == 0
	default:
		return false
	}
}

// outcome returns the final state of an app that has ended.
func (k *supervised) outcome() State {
	if k.exit.Failed {
		return Crashed
	}
	return Exited
}

// end has the supervisor end the process tree, and does that itself if the supervisor fails.
func (k *supervised) end() {
	_ = k.stdin.Close()
	defer time.AfterFunc(supervisorTimeout, func() { _ = k.cmd.Process.Kill() }).Stop()
	if k.cmd.Wait() != nil {
		k.processTree.end()
	}
}
