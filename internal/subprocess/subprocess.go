// Package subprocess runs this program again, for work on what others wrote that must be bounded in time and memory.
package subprocess

import (
	"os"
	"os/exec"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"
)

// WatchInterval is how often a parent should ask Exceeds.
const WatchInterval = 10 * time.Millisecond

// Self returns a command that runs this program with one argument and no environment.
func Self(argument string) (*exec.Cmd, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, argument)
	cmd.Env = []string{}
	return cmd, nil
}

// Exceeds reports whether a command that was started holds more than so many bytes of memory. A process cannot watch
// itself: the garbage collector pauses it while a huge value is copied.
func Exceeds(cmd *exec.Cmd, bytes uint64) bool {
	memory, err := (&psutil.Process{Pid: int32(cmd.Process.Pid)}).MemoryInfo()
	return err == nil && memory.RSS > bytes
}
