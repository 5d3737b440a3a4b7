package electron

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"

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

const (
	// quitTimeout is how long processes are given to exit after SIGTERM, and killTimeout after SIGKILL.
	quitTimeout, killTimeout = 2 * time.Second, 5 * time.Second
	// clockSlack covers the rounding in a process's creation time.
	clockSlack = 10 * time.Second
)

// processTree is all the processes of one launch.
type processTree struct {
	supervisor int
	data       string
	since      time.Time
}

// envMarker returns an environment entry that only the processes of one launch inherit.
func envMarker(data string) string { return dataVariable + "=" + data }

// members leaves out the supervisor. An orphan is recognised by its session or its envMarker.
func (f processTree) members() (members []*psutil.Process) {
	pids, _ := psutil.Pids()
	children, found := map[int32][]int32{}, []int32{int32(f.supervisor)}
	for _, pid := range pids {
		p := &psutil.Process{Pid: pid}
		if created, err := p.CreateTime(); err != nil || time.UnixMilli(created).Before(f.since.Add(-clockSlack)) {
			continue
		}
		parent, _ := p.Ppid()
		if children[parent] = append(children[parent], pid); isInSession(int(pid), f.supervisor) || f.hasMarker(p) {
			found = append(found, pid)
		}
	}
	for seen := map[int32]bool{}; len(found) > 0; found = found[1:] {
		if pid := found[0]; !seen[pid] {
			seen[pid], found = true, append(found, children[pid]...)
			p := &psutil.Process{Pid: pid}
			if status, _ := p.Status(); int(pid) != f.supervisor && !slices.Contains(status, psutil.Zombie) {
				members = append(members, p)
			}
		}
	}
	return members
}

func (f processTree) hasMarker(p *psutil.Process) bool {
	variables, _ := p.Environ()
	return slices.Contains(variables, envMarker(f.data))
}

// end asks the processes to quit, kills those that stay or that start meanwhile, and removes their data.
func (f processTree) end() {
	members := f.members()
	for _, p := range members {
		_ = p.Terminate()
	}
	for asked := time.Now(); len(members) > 0 && time.Since(asked) < quitTimeout+killTimeout; {
		time.Sleep(retryInterval)
		if members = f.members(); time.Since(asked) > quitTimeout {
			for _, p := range members {
				_ = p.Kill()
			}
		}
	}
	_ = os.RemoveAll(f.data)
}
