package electron

import "context"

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
