// Package browser starts or connects to browsers on demand, behind the network gate, and hands out their tabs.
package browser

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/launch"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// wantedInterval is how often to check whether another process is waiting for the profile.
const wantedInterval = 200 * time.Millisecond

// Manager starts and stops one browser. It is safe for concurrent use.
type Manager struct {
	options Options
	guard   *guard.Guard
	// lifecycle is a lock that is held while the browser starts or stops. It is a channel so that a wait can be
	// cancelled.
	lifecycle chan struct{}
	// released is nil unless the browser is leased to one session.
	released func()

	mu      sync.Mutex
	running *instance
	tabs    int
	idle    *time.Timer
	closed  bool
}

// NewManager returns a Manager. The browser starts with the first tab.
func NewManager(o Options, g *guard.Guard) *Manager {
	return &Manager{options: o, guard: g, lifecycle: make(chan struct{}, 1)}
}

// Open returns a blank tab, starting the browser if need be. The caller must Close it.
func (m *Manager) Open(ctx context.Context, o tab.Options) (*tab.Tab, error) {
	b, err := m.reserve(ctx, o.Visible)
	if err != nil {
		return nil, err
	}
	if b.Remote != nil && o.Visible != nil && *o.Visible == b.Windowless {
		m.unreserve(b)
		return nil, fault.New(fault.InvalidArgument, "the browser at %s runs %s, which only whoever started it can change", m.options.Connect.Origin(), modeName(b.Windowless)).
			Try("leave out visible")
	}
	t, err := b.Open(ctx, o)
	if err != nil {
		m.unreserve(b)
		return nil, err
	}
	t.OnClose(func() { m.unreserve(b) })
	return t, nil
}

// Adopt turns a popup into a separate tab, which the caller must Close. It reports false if the popup has closed.
func (m *Manager) Adopt(opener, window *tab.Tab) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	b := m.running
	if b == nil || !b.Adopt(opener, window) {
		return false
	}
	window.OnClose(func() { m.unreserve(b) })
	m.tabs++
	return true
}

func (m *Manager) reserve(ctx context.Context, visible *bool) (*instance, error) {
	select {
	case m.lifecycle <- struct{}{}:
		defer func() { <-m.lifecycle }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	m.mu.Lock()
	b, tabs, closed := m.running, m.tabs, m.closed
	m.mu.Unlock()
	alive := b != nil && b.Life().Err() == nil
	wrongMode := alive && b.Remote == nil && visible != nil && *visible == b.Windowless
	switch {
	case closed:
		return nil, fault.New(fault.Cancelled, "the session has been closed, or the server is stopping")
	case wrongMode && tabs > 0:
		return nil, fault.New(fault.Busy, "the browser is already running %s, and other work is using it", modeName(b.Windowless)).
			Try("close the other sessions first, or leave out visible")
	case wrongMode || !alive:
		m.stop()
		options := m.options
		if visible != nil {
			options.Headless = !*visible
		}
		var err error
		if options.Connect != nil {
			b, err = connect(ctx, m.options, m.guard)
		} else if b, err = start(ctx, options, m.guard); err == nil {
			go wait.Every(b.Life(), wantedInterval, func() { m.yieldIfWanted(b) })
		}
		if err != nil {
			return nil, err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running = b
	m.tabs++
	return b, nil
}

func modeName(headless bool) string {
	if headless {
		return "headless"
	}
	return "with a window"
}

func (m *Manager) unreserve(b *instance) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.running != b {
		return
	}
	if m.tabs--; m.tabs > 0 || m.options.IdleTimeout <= 0 {
		return
	}
	if m.idle != nil {
		m.idle.Stop()
	}
	m.idle = time.AfterFunc(m.options.IdleTimeout, func() { m.StopIfUnused() })
}

// StopIfUnused ends the browser unless a tab is open, and reports whether it is now stopped.
func (m *Manager) StopIfUnused() bool {
	m.lifecycle <- struct{}{}
	defer func() { <-m.lifecycle }()
	m.mu.Lock()
	unused := m.tabs == 0
	m.mu.Unlock()
	if unused {
		m.stop()
	}
	return unused
}

// MeteredTimeout returns the idle timeout of a browser service, or zero for any other browser.
func (m *Manager) MeteredTimeout() time.Duration {
	if e := m.options.Connect; e == nil || !e.IsService() {
		return 0
	}
	return m.options.MeteredTimeout
}

// Stop ends the browser with its tabs. The next tab starts another.
func (m *Manager) Stop() {
	m.lifecycle <- struct{}{}
	defer func() { <-m.lifecycle }()
	m.stop()
}

// Close ends the browser for good.
func (m *Manager) Close() {
	m.mu.Lock()
	m.closed = true
	m.mu.Unlock()
	m.Stop()
}

func (m *Manager) stop() {
	m.mu.Lock()
	b := m.running
	m.running, m.tabs = nil, 0
	if m.idle != nil {
		m.idle.Stop()
	}
	m.mu.Unlock()
	if b != nil {
		b.Close(launch.CloseGrace)
	}
}

// yieldIfWanted gives the profile up to a process that waits for it, unless work is pending here.
func (m *Manager) yieldIfWanted(b *instance) {
	if !b.process.Profile.Wanted() {
		return
	}
	m.guard.IfIdle(func() {
		m.lifecycle <- struct{}{}
		defer func() { <-m.lifecycle }()
		if b.Life().Err() == nil {
			slog.Info("giving the profile to another process")
			m.stop()
		}
	})
}
