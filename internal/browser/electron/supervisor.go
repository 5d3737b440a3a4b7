package electron

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// SupervisorArgument makes the program a supervisor: a process between the server and an app, which ends all of
// the app's processes when its stdin closes. So even a killed server leaves no app running.
const SupervisorArgument = "--app-supervisor"

// launchSpec is the only message that a supervisor reads.
type launchSpec struct {
	Program   string
	Args, Env []string
	// ShellLine, unless empty, is run by the shell in place of Program.
	ShellLine string
	Dir       string
	// Data is the folder to remove at the end.
	Data string
}

// startReport is a supervisor's first message.
type startReport struct {
	PID     int
	Failure string
}

// exitReport is a supervisor's second message, sent when the app's first process has ended.
type exitReport struct {
	How    string
	Failed bool
}

// Supervise is the main function of a supervisor, and returns its exit code. The app's output goes to its stderr.
func Supervise() int {
	// A dev script may signal its whole group, and a server that has gone breaks the pipes.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	var o launchSpec
	if json.NewDecoder(os.Stdin).Decode(&o) != nil {
		return 1
	}
	adoptOrphans()
	defer processTree{supervisor: os.Getpid(), data: o.Data, since: time.Now()}.end()
	cmd, reports := exec.Command(o.Program, o.Args...), json.NewEncoder(os.Stdout)
	if o.ShellLine != "" {
		cmd = shell(o.ShellLine)
	}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = o.Dir, o.Env, os.Stderr, os.Stderr
	// Some dev servers quit when their input ends, so it is a pipe that stays open.
	input, err := cmd.StdinPipe()
	if err == nil {
		defer func() { _ = input.Close() }()
		err = cmd.Start()
	}
	if err != nil {
		_ = reports.Encode(startReport{Failure: err.Error()})
		return 1
	}
	_ = reports.Encode(startReport{PID: cmd.Process.Pid})
	go reap(cmd.Process, func(e exitReport) { _ = reports.Encode(e) })
	_, _ = io.Copy(io.Discard, os.Stdin)
	return 0
}
