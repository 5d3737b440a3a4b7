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
	s := &supervised{cmd: exec.Command(program, SupervisorArgument), exited: make(chan struct{}), crashed: make(chan struct{})}
	s.cmd.Env, s.cmd.Stderr, s.cmd.WaitDelay = o.Env, output, 200*time.Millisecond
	detach(s.cmd)
	in, inErr := s.cmd.StdinPipe()
	out, outErr := s.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	s.stdin, s.processTree = in, processTree{supervisor: s.cmd.Process.Pid, data: o.Data, since: time.Now()}
	var started startReport
	reports := json.NewDecoder(out)
	if json.NewEncoder(in).Encode(o) != nil || reports.Decode(&started) != nil || started.PID == 0 {
		s.end()
		return nil, fault.New(fault.NoBrowser, "the app did not start: %s", cmp.Or(started.Failure, "its supervisor ended"))
	}
	s.pid = started.PID
	go func() {
		if reports.Decode(&s.exit) != nil {
			s.exit = exitReport{How: "its supervisor was ended", Failed: true}
		}
		s.exitedAt = time.Now()
		if close(s.exited); s.exit.Failed {
			close(s.crashed)
		}
	}()
	return s, nil
}

// hasEnded reports whether an app that has been unreachable since the given time will not come back.
func (s *supervised) hasEnded(since time.Time) bool {
	select {
	case <-s.exited:
		return min(time.Since(since), time.Since(s.exitedAt)) > relaunchTimeout || len(s.members()) == 0
	default:
		return false
	}
}

// outcome returns the final state of an app that has ended.
func (s *supervised) outcome() State {
	if s.exit.Failed {
		return Crashed
	}
	return Exited
}

// end has the supervisor end the process tree, and does that itself if the supervisor fails.
func (s *supervised) end() {
	_ = s.stdin.Close()
	defer time.AfterFunc(supervisorTimeout, func() { _ = s.cmd.Process.Kill() }).Stop()
	if s.cmd.Wait() != nil {
		s.processTree.end()
	}
}
