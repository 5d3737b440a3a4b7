package browser

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// lineupTimeout is how long a window that has its page waits for others that are loading theirs.
const lineupTimeout = 2 * time.Second

// lineup shows an app's windows in the order in which they began to load, not that in which they
// happened to finish, so that the first is the same from one launch to the next.
type lineup struct {
	mu      sync.Mutex
	loading int
	ready   []readyWindow
	shown   []*Tab
	changed chan struct{} // closed and replaced whenever shown grows
	crashed bool
}

type readyWindow struct {
	*Tab
	began float64
}

// Shown returns the windows that have a page, oldest first, and a channel that closes when there is another.
func (l *lineup) Shown() (tabs []*Tab, changed <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shown = slices.DeleteFunc(l.shown, func(t *Tab) bool { return t.Err() != nil })
	return slices.Clone(l.shown), l.changed
}

// PageCrashed reports whether a window's page has crashed since one was last shown.
func (l *lineup) PageCrashed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.crashed
}

func (l *lineup) setCrashed(crashed bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.crashed = crashed
}

// expect must be followed by one call of arrived, with no tab if the window is not to be shown.
func (l *lineup) expect() (arrived func(readyWindow)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.loading++
	return func(w readyWindow) {
		l.mu.Lock()
		if w.Tab != nil {
			l.ready = append(l.ready, w)
		}
		l.loading--
		last := l.loading == 0
		l.mu.Unlock()
		if last {
			l.showReady()
		} else {
			time.AfterFunc(lineupTimeout, l.showReady)
		}
	}
}

func (l *lineup) showReady() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.ready) == 0 {
		return
	}
	slices.SortStableFunc(l.ready, func(a, b readyWindow) int { return cmp.Compare(a.began, b.began) })
	for _, w := range l.ready {
		l.shown = append(l.shown, w.Tab)
	}
	close(l.changed)
	l.ready, l.changed, l.crashed = nil, make(chan struct{}), false
}
