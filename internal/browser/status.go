package browser

import (
	"context"
	"os"

	psutil "github.com/shirou/gopsutil/v4/process"
)

// Status describes the browser.
type Status struct {
	Running  bool   `json:"running"`
	Name     string `json:"name,omitempty"`
	Version  string `json:"version,omitempty"`
	PID      int    `json:"pid,omitempty"`
	Headless bool   `json:"headless"`
	Profile  string `json:"profile"`
	Tabs     int    `json:"tabs"`
	// Endpoint is the origin of a browser that we did not start.
	Endpoint string `json:"endpoint,omitempty"`
	Service  bool   `json:"service,omitempty"`
}

// Status describes the browser without starting it.
func (m *Manager) Status() Status {
	m.slot.mu.Lock()
	defer m.slot.mu.Unlock()
	s := Status{Headless: m.options.Headless, Profile: m.options.Profile}
	if e := m.options.Connect; e != nil {
		s = Status{Endpoint: e.Origin(), Service: e.IsService()}
	}
	if b := m.slot.running; b != nil && b.Life().Err() == nil {
		if s.Running, s.Name, s.Version, s.Headless, s.Tabs = true, b.name, b.Version, b.Windowless, len(m.slot.uses); b.process != nil {
			s.PID = b.process.PID()
		}
	}
	return s
}

// Usage is the resource use of the browser and the server. Memory is RSS, so shared pages count more than once.
type Usage struct {
	Processes    int    `json:"processes"`
	Memory       uint64 `json:"memory_bytes"`
	ServerMemory uint64 `json:"server_memory_bytes"`
	// ServerPID is the process that runs the browser, which is usually the host.
	ServerPID int `json:"server_pid"`
}

// Usage measures the browser's process and all that descend from it.
func (s Status) Usage(ctx context.Context) Usage {
	usage := Usage{ServerPID: os.Getpid(), ServerMemory: resident(ctx, int32(os.Getpid()))}
	if s.PID == 0 {
		return usage
	}
	all, _ := psutil.PidsWithContext(ctx)
	children := map[int32][]int32{}
	for _, pid := range all {
		if parent, err := (&psutil.Process{Pid: pid}).PpidWithContext(ctx); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	for queue := []int32{int32(s.PID)}; len(queue) > 0; queue = queue[1:] {
		usage.Processes++
		usage.Memory += resident(ctx, queue[0])
		queue = append(queue, children[queue[0]]...)
		delete(children, queue[0])
	}
	return usage
}

func resident(ctx context.Context, pid int32) uint64 {
	memory, err := (&psutil.Process{Pid: pid}).MemoryInfoWithContext(ctx)
	if err != nil {
		return 0
	}
	return memory.RSS
}
