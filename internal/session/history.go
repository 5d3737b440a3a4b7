package session

import (
	"slices"
	"sync"

	"github.com/webpuppet/webpuppet/internal/ring"
)

const (
	maxActions     = 10_000
	maxHistorySize = 4 << 20
)

// Action is a call that did something in a session.
type Action struct {
	Tool string
	// Args has the element's query in place of each target that was found, and Redacted in place of a password.
	Args map[string]any
	Size int
}

// Redacted stands for a text that was not kept.
type Redacted struct{}

// History holds a session's latest actions. Its zero value is empty.
type History struct {
	mu  sync.Mutex
	log ring.Log[Action]
}

// Add drops the oldest actions to make room.
func (h *History) Add(a Action) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.log.Add(a, a.Size, maxActions, maxHistorySize)
}

// Count is how many actions there have been.
func (h *History) Count() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.log.Count()
}

// Since returns the actions after the first count, and how many of those have been dropped.
func (h *History) Since(count int) (actions []Action, dropped int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.log.Entries[max(0, count-h.log.Dropped):]), max(0, h.log.Dropped-count)
}
