//go:build unix

package launch

import (
	"os"
	"os/exec"
	"syscall"
)

// setProcessGroup keeps a terminal's Ctrl-C from reaching the browser before it has saved its cookies,
// and lets killGroup reach its children.
func setProcessGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

// askToQuit ends the browser the way a logout does, with its profile saved.
func askToQuit(p *os.Process) { _ = p.Signal(syscall.SIGINT) }

// killOnExit has nothing to do: the browser exits when its debugging pipe closes.
func killOnExit(*os.Process) {}
