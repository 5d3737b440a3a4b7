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

// SupervisorArgument makes the program a keeper: a process between the server and an app, which ends
// all of the app when its input closes. So not even a server that is killed leaves one running.
const SupervisorArgument = "--app-keeper"

// order is the first and only thing that a keeper reads.
type order struct {
	Program   string
	Args, Env []string
	// Line, unless empty, is for the shell, in place of Program.
	Line string
	Dir  string
	// Data is the folder to remove at the end.
	Data string
}

// start is a keeper's first report.
type start struct {
	PID     int
	Failure string
}

// exit is a keeper's second report, when the app's first process has ended.
type exit struct {
	How    string
	Failed bool
}

// Supervise is the whole life of a keeper, and returns its exit code. The app's output goes to its stderr.
func Supervise() int {
	// A dev script may signal its whole group, and a server that has gone breaks the pipes.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	var o order
	if json.NewDecoder(os.Stdin).Decode(&o) != nil {
		return 1
	}
	adoptOrphans()
	defer family{keeper: os.Getpid(), data: o.Data, since: time.Now()}.end()
	cmd, reports := exec.Command(o.Program, o.Args...), json.NewEncoder(os.Stdout)
	if o.Line != "" {
		cmd = shell(o.Line)
	}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = o.Dir, o.Env, os.Stderr, os.Stderr
	// Some dev servers quit when their input ends, so it is a pipe that stays open.
	input, err := cmd.StdinPipe()
	if err == nil {
		defer func() { _ = input.Close() }()
		err = cmd.Start()
	}
	if err != nil {
		_ = reports.Encode(start{Failure: err.Error()})
		return 1
	}
	_ = reports.Encode(start{PID: cmd.Process.Pid})
	go reap(cmd.Process, func(e exit) { _ = reports.Encode(e) })
	_, _ = io.Copy(io.Discard, os.Stdin)
	return 0
}
