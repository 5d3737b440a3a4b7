package testbed

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/host"
)

// Hosts returns the process ids of a home's hosts.
func Hosts(home string) []int { return host.Running(app.Paths{Data: home}) }

// KillHost kills the process that runs the server's browser, and returns when it has gone.
func (b *Bed) KillHost() {
	b.t.Helper()
	process := b.Host()
	if err := process.Kill(); err != nil {
		b.t.Fatal(err)
	}
	Until(b.t, "the host to die", func() bool { return !slices.Contains(Hosts(b.Home), process.Pid) })
}

// Host returns the process that runs the server's calls, which is the server's own until it needs a browser.
func (b *Bed) Host() *os.Process {
	for _, pid := range Hosts(b.Home) {
		if process, err := os.FindProcess(pid); err == nil {
			return process
		}
	}
	return b.Process
}

// homesInUse has as its keys the homes whose hosts a test will end.
var homesInUse sync.Map

// endHostsAfter stops the hosts that still have a run when the test ends, as its home is about to be removed.
func endHostsAfter(t testing.TB, home string) {
	if _, known := homesInUse.LoadOrStore(home, true); known {
		return
	}
	t.Cleanup(func() {
		defer homesInUse.Delete(home)
		for _, pid := range Hosts(home) {
			if process, err := os.FindProcess(pid); err == nil && process.Signal(syscall.SIGTERM) != nil {
				_ = process.Kill()
			}
		}
		Until(t, "the hosts to end", func() bool { return len(Hosts(home)) == 0 })
		logs, _ := filepath.Glob(filepath.Join(app.Paths{Data: home}.Hosts(), "*.log"))
		for _, path := range logs {
			text, _ := os.ReadFile(path)
			checkLog(t, string(text))
		}
	})
}
