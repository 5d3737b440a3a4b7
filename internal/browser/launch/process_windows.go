package launch

import (
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// setProcessGroup keeps a console's Ctrl-C from reaching the browser before it has saved its cookies.
func setProcessGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup ends the main process; its children are in a job that ends with it.
func killGroup(p *os.Process) { _ = p.Kill() }

// askToQuit closes the browser's windows, which saves its profile.
func askToQuit(p *os.Process) { _ = exec.Command("taskkill", "/PID", strconv.Itoa(p.Pid)).Run() }

// killOnCloseJob is never closed, so Windows kills its processes when this process exits.
var killOnCloseJob = sync.OnceValue(func() windows.Handle {
	job, _ := windows.CreateJobObject(nil, nil)
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return job
})

// killOnExit stands in for the debugging pipe, whose closing ends the browser on other systems.
func killOnExit(p *os.Process) {
	_ = p.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(killOnCloseJob(), windows.Handle(handle)) })
}
