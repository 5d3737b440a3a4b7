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

// keeperTimeout is well above what ending a family takes.
const keeperTimeout = 20 * time.Second

// kept is the server's end of a keeper.
type kept struct {
	family
	pid    int // of the app's first process
	cmd    *exec.Cmd
	orders io.WriteCloser
	// exited closes when exit is known, and crashed too if that is a failure.
	exited, crashed chan struct{}
	exit            exit
	exitedAt        time.Time
}

func startKept(o order, output io.Writer) (*kept, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	k := &kept{cmd: exec.Command(program, SupervisorArgument), exited: make(chan struct{}), crashed: make(chan struct{})}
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
	k.orders, k.family = in, family{keeper: k.cmd.Process.Pid, data: o.Data, since: time.Now()}
	var started start
	reports := json.NewDecoder(out)
	if json.NewEncoder(in).Encode(o) != nil || reports.Decode(&started) != nil || started.PID == 0 {
		k.end()
		return nil, fault.New(fault.NoBrowser, "the app did not start: %s", cmp.Or(started.Failure, "its keeper ended"))
	}
	k.pid = started.PID
	go func() {
		if reports.Decode(&k.exit) != nil {
			k.exit = exit{How: "its keeper was ended", Failed: true}
		}
		k.exitedAt = time.Now()
		if close(k.exited); k.exit.Failed {
			close(k.crashed)
		}
	}()
	return k, nil
}

// isOver reports whether an app that has not answered since a time will not do so again.
func (k *kept) isOver(since time.Time) bool {
	select {
	case <-k.exited:
		return min(time.Since(since), time.Since(k.exitedAt)) > relaunchTimeout || len(k.members()) == 0
	default:
		return false
	}
}

// outcome is for an app that is over.
func (k *kept) outcome() State {
	if k.exit.Failed {
		return Crashed
	}
	return Exited
}

// end has the keeper end the family, and does that itself if the keeper could not.
func (k *kept) end() {
	_ = k.orders.Close()
	defer time.AfterFunc(keeperTimeout, func() { _ = k.cmd.Process.Kill() }).Stop()
	if k.cmd.Wait() != nil {
		k.family.end()
	}
}
