package electron

import "context"

// Status describes an app.
type Status struct {
	App      string `json:"app"`
	State    State  `json:"state"`
	Attached bool   `json:"attached"`
	Restarts int    `json:"restarts"`
	// Version is of its Chromium, and empty until that has answered.
	Version string `json:"version,omitempty"`
	Windows int    `json:"windows"`
	// The rest is known only of a launched app.
	PID       int       `json:"pid,omitempty"`
	Exit      string    `json:"exit,omitempty"`
	DataDir   string    `json:"data_dir,omitempty"`
	Processes []Process `json:"processes"`
	// Memory is resident, so what processes share counts more than once.
	Memory uint64 `json:"memory_bytes"`
}

// Process is one of an app's.
type Process struct {
	PID    int    `json:"pid"`
	Name   string `json:"name"`
	Memory uint64 `json:"memory_bytes"`
}

func (a *App) brief() Status {
	shown, _ := a.Shown()
	a.mu.Lock()
	defer a.mu.Unlock()
	s := Status{App: a.Name(), State: a.state, Attached: !a.launched, Restarts: a.restarts, Version: a.version, Windows: len(shown), Processes: []Process{}}
	if s.State == Exited || s.State == Crashed {
		s.Exit = a.kept.exit.How
	}
	return s
}

// Status measures the app's processes.
func (a *App) Status(ctx context.Context) Status {
	s := a.brief()
	if !a.launched || a.life.Err() != nil {
		return s
	}
	s.PID, s.DataDir = a.kept.pid, a.kept.data
	for _, member := range a.kept.members() {
		p := Process{PID: int(member.Pid)}
		p.Name, _ = member.NameWithContext(ctx)
		if memory, err := member.MemoryInfoWithContext(ctx); err == nil {
			p.Memory = memory.RSS
		}
		s.Processes, s.Memory = append(s.Processes, p), s.Memory+p.Memory
	}
	return s
}
