package electron

import (
	"os"
	"slices"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"
)

const (
	// quitTimeout is how long processes are given to end by themselves, and killPatience to die.
	quitTimeout, killTimeout = 2 * time.Second, 5 * time.Second
	// clockSlack covers the rounding in a process's time of birth.
	clockSlack = 10 * time.Second
)

// family is all the processes of one launch.
type family struct {
	keeper int
	data   string
	since  time.Time
}

// markOf is a variable that the processes of one launch inherit, and no others have.
func markOf(data string) string { return dataVariable + "=" + data }

// members leaves out the keeper. A process that has lost its parent is known by its session or its mark.
func (f family) members() (members []*psutil.Process) {
	pids, _ := psutil.Pids()
	children, found := map[int32][]int32{}, []int32{int32(f.keeper)}
	for _, pid := range pids {
		p := &psutil.Process{Pid: pid}
		if born, err := p.CreateTime(); err != nil || time.UnixMilli(born).Before(f.since.Add(-clockSlack)) {
			continue
		}
		parent, _ := p.Ppid()
		if children[parent] = append(children[parent], pid); isInSession(int(pid), f.keeper) || f.marks(p) {
			found = append(found, pid)
		}
	}
	for seen := map[int32]bool{}; len(found) > 0; found = found[1:] {
		if pid := found[0]; !seen[pid] {
			seen[pid], found = true, append(found, children[pid]...)
			p := &psutil.Process{Pid: pid}
			if status, _ := p.Status(); int(pid) != f.keeper && !slices.Contains(status, psutil.Zombie) {
				members = append(members, p)
			}
		}
	}
	return members
}

func (f family) marks(p *psutil.Process) bool {
	variables, _ := p.Environ()
	return slices.Contains(variables, markOf(f.data))
}

// end asks the processes to quit, kills those that stay or that start meanwhile, and removes their data.
func (f family) end() {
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
