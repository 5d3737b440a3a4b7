package electron

import (
	"os"
	"slices"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"
)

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
