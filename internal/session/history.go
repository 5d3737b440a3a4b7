package session

import (
	"slices"
	"sync"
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
	mu            sync.Mutex
	actions       []Action
	dropped, size int
}

// Add drops the oldest actions to make room.
func (h *History) Add(a Action) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.actions, h.size = append(h.actions, a), h.size+a.Size
	for len(h.actions) > maxActions || h.size > maxHistorySize {
		h.size, h.dropped = h.size-h.actions[0].Size, h.dropped+1
		h.actions[0], h.actions = Action{}, h.actions[1:]
	}
}

// Count is how many actions there have been.
func (h *History) Count() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.dropped + len(h.actions)
}

// Since returns the actions after the first count, and how many of those have been dropped.
func (h *History) Since(count int) (actions []Action, dropped int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.actions[max(0, count-h.dropped):]), max(0, h.dropped-count)
}
