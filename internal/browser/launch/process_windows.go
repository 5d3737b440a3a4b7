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

// ownGroup keeps a console's Ctrl-C from reaching the browser before it has saved its cookies.
func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup ends the main process; its children are in a job that ends with it.
func killGroup(p *os.Process) { _ = p.Kill() }

// askToQuit closes the browser's windows, which saves its profile.
func askToQuit(p *os.Process) { _ = exec.Command("taskkill", "/PID", strconv.Itoa(p.Pid)).Run() }

// lastingJob is never closed, so that the system ends its processes when this one ends.
var lastingJob = sync.OnceValue(func() windows.Handle {
	job, _ := windows.CreateJobObject(nil, nil)
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return job
})

// endWithUs stands in for the debugging pipe, whose closing ends the browser on other systems.
func endWithUs(p *os.Process) {
	_ = p.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(lastingJob(), windows.Handle(handle)) })
}
