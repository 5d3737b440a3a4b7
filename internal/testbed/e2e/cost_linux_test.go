package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// cost is what a piece of work took. Only CPU time and memory are judged, as other load moves wall time.
type cost struct {
	wall, cpu time.Duration
	children  time.Duration // the CPU time of the browser and the script engine
	peak      float64       // resident MB
}

func (c cost) String() string {
	return fmt.Sprintf("wall %5d ms, CPU %5d ms, browser %5d ms, peak %3.0f MB", c.wall.Milliseconds(), c.cpu.Milliseconds(), c.children.Milliseconds(), c.peak)
}

// costOf measures a running server while it does the work.
func costOf(b *testing.B, server *os.Process, work func()) cost {
	b.Helper()
	const resetPeak = "5"
	if err := os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", server.Pid), []byte(resetPeak), 0); err != nil {
		b.Fatal(err)
	}
	own, children := cpuOf(server.Pid)
	started := time.Now()
	work()
	wall := time.Since(started)
	ownAfter, childrenAfter := cpuOf(server.Pid)
	return cost{wall, ownAfter - own, childrenAfter - children, megabytesOf(server.Pid, "VmHWM")}
}

// costOfCommand runs a command that must succeed, and returns the end of its output.
func costOfCommand(b *testing.B, cmd *exec.Cmd) (c cost, end string) {
	b.Helper()
	var out lastBytes
	cmd.Stdout, cmd.Stderr = &out, &out
	started := time.Now()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	defer time.AfterFunc(testbed.Timeout, func() { _ = cmd.Process.Kill() }).Stop()
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	// The peak that wait4 reports starts at that of the parent, so it is sampled.
	for tick := time.Tick(2 * time.Millisecond); ; {
		select {
		case <-tick:
			c.peak = max(c.peak, megabytesOf(cmd.Process.Pid, "VmHWM"))
		case err := <-ended:
			if err != nil {
				b.Fatalf("%v: %v\n%s", cmd.Args, err, out)
			}
			c.wall, c.cpu = time.Since(started), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			return c, string(out)
		}
	}
}

type lastBytes []byte

func (l *lastBytes) Write(data []byte) (int, error) {
	all := append(*l, data...)
	*l = all[max(0, len(all)-8<<10):]
	return len(data), nil
}

// cpuOf returns the CPU time of a process, and that of all its descendants, living or reaped.
func cpuOf(pid int) (own, descendants time.Duration) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 15 {
		return 0, 0
	}
	ticks := func(i int) time.Duration {
		n, _ := strconv.Atoi(fields[i])
		return time.Duration(n) * 10 * time.Millisecond
	}
	own, descendants = ticks(11)+ticks(12), ticks(13)+ticks(14)
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			id, _ := strconv.Atoi(child)
			its, below := cpuOf(id)
			descendants += its + below
		}
	}
	return own, descendants
}

func megabytesOf(pid int, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kilobytes float64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes / 1024
}

// pace is how many times the usual cost may be paid for ten times the size.
type pace struct{ cpu, memory float64 }

// Each leaves room for noise. Work that grew with the square would cost a hundred times as much.
var (
	linear   = pace{15, 10}
	streamed = pace{15, 1.5}
	flat     = pace{2, 1.5}
)

// growth collects the cost of each step at the usual size, and then at ten times that.
type growth struct {
	b     *testing.B
	usual map[string]cost
}

// grow does the work at both sizes.
func grow(b *testing.B, usual int, work func(g growth, size int)) {
	testbed.Binary(b)
	for b.Loop() {
		g := growth{b, map[string]cost{}}
		work(g, usual)
		work(g, 10*usual)
	}
	b.ReportMetric(0, "ns/op")
}

// want fails the benchmark if a step's second cost is out of pace with its first.
func (g growth) want(step string, p pace, c cost) {
	g.b.Helper()
	usual, known := g.usual[step]
	if !known {
		g.usual[step] = c
		return
	}
	fmt.Printf("%-22s %v\n%22s %v\n", step, usual, "ten times:", c) // a benchmark's log is cut to ten lines
	const least = 50 * time.Millisecond                             // five ticks of the clock
	outgrew := func(before, after time.Duration) bool { return float64(after) > p.cpu*float64(max(before, least)) }
	if outgrew(usual.cpu, c.cpu) || outgrew(usual.children, c.children) || c.peak > p.memory*max(usual.peak, 30) {
		g.b.Errorf("%s may take %g times the CPU time and %g times the memory", step, p.cpu, p.memory)
	}
}
