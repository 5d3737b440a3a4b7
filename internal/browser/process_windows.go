package browser

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// ownGroup keeps a console's Ctrl-C from reaching the browser before it has saved its cookies.
func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup ends the main process; its children are in a job that ends with it.
func killGroup(p *os.Process) { _ = p.Kill() }

// askToQuit closes the browser's windows, which saves its profile.
func askToQuit(p *os.Process) { _ = exec.Command("taskkill", "/PID", strconv.Itoa(p.Pid)).Run() }
