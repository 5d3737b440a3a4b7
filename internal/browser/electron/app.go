package electron

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	retryInterval = 100 * time.Millisecond
	// relaunchTimeout is how long the processes left by an app that exited cleanly are given to start it again.
	relaunchTimeout = 10 * time.Second
	// reloadTimeout is for an app to reload a page that has crashed.
	reloadTimeout = 2 * time.Second
)

// State is an app's lifecycle state.
type State string

// The states. The last three are final.
const (
	Starting   State = "starting"
	Running    State = "running"
	Restarting State = "restarting"
	Exited     State = "exited"
	Crashed    State = "crashed"
	Stopped    State = "stopped"
)

// App is an Electron app that a session has launched or attached to. It is safe for concurrent use.
type App struct {
	*browser.Windows
	ports      Ports
	launched   bool
	supervised *supervised // nil unless launched
	output     output

	life     context.Context
	end      context.CancelFunc
	finished chan struct{}
	release  func()

	mu       sync.Mutex
	state    State
	version  string
	restarts int
}

func (a *App) connect(ctx context.Context) (lost <-chan struct{}, err error) {
	version, lost, err := a.Connect(ctx)
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.state == Restarting {
		a.restarts++
	}
	a.state, a.version = Running, version
	slog.Info("app connected", "app", a.Name(), "version", version, "restarts", a.restarts)
	return lost, nil
}

// monitor connects whenever the app's port answers, until the app has ended or is stopped.
func (a *App) monitor(lost <-chan struct{}) {
	var crashed <-chan struct{}
	if a.launched {
		crashed = a.supervised.crashed
	}
	for since := time.Now(); a.life.Err() == nil; {
		var retry <-chan time.Time
		if lost == nil {
			if a.launched && a.supervised.hasEnded(since) {
				a.finish(a.supervised.outcome())
				return
			}
			retry = time.After(retryInterval)
		}
		select {
		case <-a.life.Done():
		case <-crashed:
			a.finish(Crashed)
			return
		case <-lost:
			a.setState(Restarting)
			lost, since = nil, time.Now()
		case <-retry:
			lost, _ = a.connect(a.life)
		}
	}
	a.finish(Stopped)
}

func (a *App) setState(state State) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.state = state
}

// finish ends the processes before it closes their network gate.
func (a *App) finish(state State) {
	if a.supervised != nil {
		a.supervised.end()
	}
	a.Close()
	a.end()
	a.release()
	a.setState(state)
	close(a.finished)
}

// Stop returns when a launched app's processes and data folder are gone. An attached app is only disconnected.
func (a *App) Stop() {
	a.end()
	<-a.finished
}

// Attached reports whether somebody else started the app.
func (a *App) Attached() bool { return !a.launched }

// Finished closes when the app has ended or been stopped.
func (a *App) Finished() <-chan struct{} { return a.finished }

// AwaitWindow returns when the app has a window, and says why if it gets none in time.
func (a *App) AwaitWindow(ctx context.Context, timeout time.Duration) error {
	for deadline := time.After(timeout); ; {
		shown, changed := a.Shown()
		if len(shown) > 0 {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-a.finished:
			return a.exitError()
		case <-time.After(reloadTimeout):
			if a.PageCrashed() {
				return fault.New(fault.BrowserCrashed, "the page in the app's window has crashed").Try("have the app reload it, or launch the app again").Quoting(a.outputTail())
			}
		case <-deadline:
			return a.timeoutError(timeout)
		}
	}
}

func (a *App) exitError() error {
	s := a.basicStatus()
	if s.State == Stopped {
		return fault.New(fault.Cancelled, "the app has been stopped")
	}
	failure := fault.New(fault.BrowserCrashed, "the app has %s (%s)", s.State, s.Exit).Try("webpuppet_electron_logs has its output, and webpuppet_electron_launch starts it again")
	if s.Version == "" {
		failure = fault.New(fault.NoBrowser, "the app ended before its debugging port opened (%s)", s.Exit).
			Try("check that it starts by itself; Electron needs a display, and some apps allow only one instance")
	}
	return failure.Quoting(a.outputTail())
}

func (a *App) timeoutError(timeout time.Duration) error {
	state := a.basicStatus().State
	failure := fault.New(fault.Timeout, "the app has had no window for %s, and is %s", timeout, state)
	if state == Starting {
		failure = fault.New(fault.Timeout, "the app did not open its debugging port within %s", timeout).
			Try("a dev command must pass --remote-debugging-port=$%s to Electron, and a packaged app must accept that flag", cdpVariable)
	}
	return failure.Quoting(a.outputTail())
}

func (a *App) outputTail() string { return strings.Join(a.Output(Query{Limit: 15}).Lines, "\n") }

// CloseWindow closes one of the app's windows, but never the last of an attached app, which might end with it.
func (a *App) CloseWindow(ctx context.Context, window *tab.Tab) error {
	if shown, _ := a.Shown(); !a.launched && len(shown) <= 1 {
		return fault.New(fault.InvalidArgument, "that is the last window of an attached app, which is never ended").Try("webpuppet_electron_stop leaves the app")
	}
	return window.CloseWindow(ctx)
}

// Status describes an app.
type Status struct {
	App      string `json:"app"`
	State    State  `json:"state"`
	Attached bool   `json:"attached"`
	Restarts int    `json:"restarts"`
	// Version is the app's Chromium version, or empty until the app has answered.
	Version string `json:"version,omitempty"`
	Windows int    `json:"windows"`
	// The rest is known only for a launched app.
	PID       int       `json:"pid,omitempty"`
	Exit      string    `json:"exit,omitempty"`
	DataDir   string    `json:"data_dir,omitempty"`
	Processes []Process `json:"processes"`
	// Memory is RSS, so shared pages count more than once.
	Memory uint64 `json:"memory_bytes"`
}

// Process is one process of an app.
type Process struct {
	PID    int    `json:"pid"`
	Name   string `json:"name"`
	Memory uint64 `json:"memory_bytes"`
}

func (a *App) basicStatus() Status {
	shown, _ := a.Shown()
	a.mu.Lock()
	defer a.mu.Unlock()
	s := Status{App: a.Name(), State: a.state, Attached: !a.launched, Restarts: a.restarts, Version: a.version, Windows: len(shown), Processes: []Process{}}
	if s.State == Exited || s.State == Crashed {
		s.Exit = a.supervised.exit.How
	}
	return s
}

// Status measures the app's processes.
func (a *App) Status(ctx context.Context) Status {
	s := a.basicStatus()
	if !a.launched || a.life.Err() != nil {
		return s
	}
	s.PID, s.DataDir = a.supervised.pid, a.supervised.data
	for _, member := range a.supervised.members() {
		p := Process{PID: int(member.Pid)}
		p.Name, _ = member.NameWithContext(ctx)
		if memory, err := member.MemoryInfoWithContext(ctx); err == nil {
			p.Memory = memory.RSS
		}
		s.Processes, s.Memory = append(s.Processes, p), s.Memory+p.Memory
	}
	return s
}
