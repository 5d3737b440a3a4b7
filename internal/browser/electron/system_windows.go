package electron

import (
	"os"
	"os/exec"
	"syscall"
)

// shell passes the line as it is, because cmd does not read quotes as other programs do.
func shell(line string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}

// detach keeps a console's Ctrl-C from the supervisor.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func isInSession(_, _ int) bool { return false }

func reap(first *os.Process, report func(exitReport)) {
	if state, err := first.Wait(); err == nil {
		report(exitReport{How: state.String(), Failed: !state.Success()})
	}
}
