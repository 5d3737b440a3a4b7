package e2e

import (
	"strings"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// descendantsOf returns the processes below one whose command lines pass a test.
func descendantsOf(pid int, matches func(commandLine string) bool) (pids []int) {
	children, _ := (&process.Process{Pid: int32(pid)}).Children()
	for _, child := range children {
		if line, err := child.Cmdline(); err == nil && matches(line) {
			pids = append(pids, int(child.Pid))
		}
		pids = append(pids, descendantsOf(int(child.Pid), matches)...)
	}
	return pids
}

// victimsOf returns the processes of one kind that serve a client. A browser may be two, as its launcher can be a script.
func victimsOf(bed *testbed.Bed, kind string) []int {
	switch kind {
	case "client":
		return []int{bed.Process.Pid}
	case "host":
		return testbed.Hosts(bed.Home)
	case "browser":
		return descendantsOf(bed.Host().Pid, func(line string) bool {
			return strings.Contains(line, "--remote-debugging-pipe") && !strings.Contains(line, "--type=")
		})
	}
	return descendantsOf(bed.Host().Pid, func(line string) bool { return strings.Contains(line, "--type=renderer") })
}
