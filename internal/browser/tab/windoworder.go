package tab

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/wait"
)

// orderTimeout is how long a loaded window waits for others that are still loading.
const orderTimeout = 2 * time.Second

// windowOrder shows an app's windows in the order in which they began to load, not that in which they
// happened to finish, so that the first is the same from one launch to the next.
type windowOrder struct {
	mu      sync.Mutex
	loading int
	ready   []readyWindow
	shown   []*Tab
	grown   wait.Signal
	crashed atomic.Bool
}

type readyWindow struct {
	*Tab
	began float64
}

// Shown returns the windows that have a page, oldest first, and a channel that closes when there is another.
func (o *windowOrder) Shown() (tabs []*Tab, changed <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.shown = slices.DeleteFunc(o.shown, func(t *Tab) bool { return t.Err() != nil })
	return slices.Clone(o.shown), o.grown.Changed()
}

// PageCrashed reports whether a window's page has crashed since one was last shown.
func (o *windowOrder) PageCrashed() bool { return o.crashed.Load() }

// expect announces a loading window. The caller must call arrived once, with no tab if the window is not to be
// shown.
func (o *windowOrder) expect() (arrived func(readyWindow)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.loading++
	return func(w readyWindow) {
		o.mu.Lock()
		if w.Tab != nil {
			o.ready = append(o.ready, w)
		}
		o.loading--
		last := o.loading == 0
		o.mu.Unlock()
		if last {
			o.showReady()
		} else {
			time.AfterFunc(orderTimeout, o.showReady)
		}
	}
}

func (o *windowOrder) showReady() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.ready) == 0 {
		return
	}
	slices.SortStableFunc(o.ready, func(a, b readyWindow) int { return cmp.Compare(a.began, b.began) })
	for _, w := range o.ready {
		o.shown = append(o.shown, w.Tab)
	}
	o.ready = nil
	o.crashed.Store(false)
	o.grown.Notify()
}
