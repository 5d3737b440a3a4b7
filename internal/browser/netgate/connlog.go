package netgate

import (
	"errors"
	"log/slog"
	"sync"
	"time"
)

const maxRemembered = 1024

// Refusals is the count for one host and port.
type Refusals struct {
	Count int
	// Claimed says that a tab is known to have asked for it.
	Claimed bool
}

// connLog records the outcome of connections by host and port, as the browser learns only that one failed.
type connLog struct {
	mu       sync.Mutex
	failures map[string]error
	refusals map[string]int
	claimed  map[string]bool
	lookedUp map[destination]time.Time
}

func newConnLog() *connLog {
	return &connLog{failures: map[string]error{}, refusals: map[string]int{}, claimed: map[string]bool{}, lookedUp: map[destination]time.Time{}}
}

// Failure returns why the last connection to a host and port failed, or nil.
func (l *connLog) Failure(hostPort string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failures[hostPort]
}

// IsRefused reports whether the last connection to a host and port was refused by the policy.
func (l *connLog) IsRefused(hostPort string) bool { return isRefusal(l.Failure(hostPort)) }

func isRefusal(err error) bool {
	var refusal *Refusal
	return errors.As(err, &refusal)
}

// Claim notes that a tab has asked for a host and port.
func (l *connLog) Claim(hostPort string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.claimed) < maxRemembered {
		l.claimed[hostPort] = true
	}
}

// TakeRefusals returns the refusals since it was last called.
func (l *connLog) TakeRefusals() map[string]Refusals {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := map[string]Refusals{}
	for hostPort, count := range l.refusals {
		all[hostPort] = Refusals{count, l.claimed[hostPort]}
	}
	clear(l.refusals)
	clear(l.claimed)
	return all
}

func (l *connLog) record(to destination, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := to.hostPort()
	if err == nil {
		delete(l.failures, key)
		return
	}
	if len(l.failures) >= maxRemembered {
		clear(l.failures)
	}
	if l.failures[key] = err; !isRefusal(err) {
		return
	}
	slog.Debug("connection refused", "to", key, "why", err)
	if len(l.refusals) >= maxRemembered && l.refusals[key] == 0 {
		key = "other hosts"
	}
	l.refusals[key]++
}
