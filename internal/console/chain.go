package console

import (
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/audit"
)

// chain verifies the audit log in the background, as a million entries take seconds.
type chain struct {
	dir string

	mu   sync.Mutex
	last chainState
	took time.Duration
	done chan struct{} // closed when the check in progress has ended
}

type chainState struct {
	Checking bool
	// At is when the last check began, and zero before one has ended.
	At time.Time
	audit.Report
	Err error
}

// state begins a check if again is set, or the last is old for what it cost. It waits a moment for a short one.
func (c *chain) state(again bool) chainState {
	c.mu.Lock()
	if !c.last.Checking && (again || time.Since(c.last.At) > 100*c.took) {
		c.last.Checking, c.done = true, make(chan struct{})
		go c.check()
	}
	done := c.done
	c.mu.Unlock()
	select {
	case <-done:
	case <-time.After(50 * time.Millisecond):
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.last
}

func (c *chain) check() {
	began := time.Now()
	report, err := audit.Verify(c.dir)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last, c.took = chainState{At: began, Report: report, Err: err}, time.Since(began)
	close(c.done)
}

func (c *Console) chainState(p page) { p.write("chain", c.chain.state(p.param("again") != "")) }
