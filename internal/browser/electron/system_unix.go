//go:build unix

package electron

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

func shell(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }

// detach gives the supervisor its own session, which a terminal's Ctrl-C does not reach and its descendants
// inherit.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func isInSession(pid, leader int) bool {
	session, err := unix.Getsid(pid)
	return err == nil && session == leader
}

// reap waits for every child, adopted ones too, and reports the end of the first.
func reap(first *os.Process, report func(exitReport)) {
	for {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, unix.EINTR):
			return
		case pid == first.Pid && status.Signaled():
			report(exitReport{How: "signal: " + status.Signal().String(), Failed: true})
		case pid == first.Pid:
			report(exitReport{How: fmt.Sprint("exit status ", status.ExitStatus()), Failed: status.ExitStatus() != 0})
		}
	}
}
