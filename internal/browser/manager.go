// Package browser starts or connects to browsers on demand, behind the network gate, and hands out their tabs.
// It uses rod as a typed DevTools client only.
package browser

import (
	"context"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
)

// Manager owns one browser's life. It is safe for concurrent use.
type Manager struct {
	options Options
	gate    *guard.Guard
	// turn is held while the browser starts or stops, and can be waited for with a context.
	turn chan struct{}
	// released is nil unless the browser is one session's own.
	released func()

	mu       sync.Mutex
	running  *instance
	tabs     int
	idle     *time.Timer
	closed   bool
	shielded []uint16
}

// NewManager starts nothing.
func NewManager(o Options, g *guard.Guard) *Manager {
	return &Manager{options: o, gate: g, turn: make(chan struct{}, 1)}
}

// TabOptions says what kind of tab is wanted.
type TabOptions struct {
	Visible *bool // nil for whichever the browser is
	// Beside, unless nil, is an isolated tab whose cookies this one shares.
	Beside   *Tab
	Isolated bool // with none of the profile's cookies
}

// Open returns a blank tab, starting the browser if need be. The caller must Close it.
func (m *Manager) Open(ctx context.Context, o TabOptions) (*Tab, error) {
	b, err := m.reserve(ctx, o.Visible)
	if err != nil {
		return nil, err
	}
	if b.guest != nil && o.Visible != nil && *o.Visible == b.headless {
		m.unreserve(b)
		return nil, fault.New(fault.InvalidArgument, "the browser at %s runs %s, which only whoever started it can change", b.guest.Origin(), modeName(b.headless)).Try("leave out visible")
	}
	var tab *Tab
	if b.guest != nil {
		tab, err = b.openGuestTab(ctx, o)
	} else {
		tab, err = b.openTab(ctx, o, true)
	}
	if err != nil {
		m.unreserve(b)
		return nil, err
	}
	tab.closed = func() { m.unreserve(b) }
	return tab, nil
}

func (m *Manager) reserve(ctx context.Context, visible *bool) (*instance, error) {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	m.mu.Lock()
	b, tabs, closed, shielded := m.running, m.tabs, m.closed, m.shielded
	m.mu.Unlock()
	alive := b != nil && b.life.Err() == nil
	wrongMode := alive && visible != nil && *visible == b.headless
	switch {
	case closed:
		return nil, fault.New(fault.Cancelled, "the session has been closed, or the server is stopping")
	case m.options.Connect != nil && !alive:
		m.stop()
		var err error
		if b, err = connect(ctx, m.options, m.gate, shielded); err != nil {
			return nil, err
		}
		context.AfterFunc(b.life, func() { b.shutDown(closeGrace) })
	case m.options.Connect != nil:
	case wrongMode && tabs > 0:
		return nil, fault.New(fault.Busy, "the browser is already running %s, and other work is using it", modeName(b.headless)).
			Try("close the other sessions first, or leave out visible")
	case wrongMode || !alive:
		m.stop()
		headless := m.options.Headless
		if visible != nil {
			headless = !*visible
		}
		var err error
		if b, err = launch(ctx, m.options, headless, m.gate); err != nil {
			return nil, err
		}
		context.AfterFunc(b.life, func() { b.shutDown(closeGrace) })
		go b.every(wantedInterval, func() { m.yieldIfWanted(b) })
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, port := range m.shielded {
		b.proxy.Shield(port)
	}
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
	m.turn <- struct{}{}
	defer func() { <-m.turn }()
	m.mu.Lock()
	unused := m.tabs == 0
	m.mu.Unlock()
	if unused {
		m.stop()
	}
	return unused
}

// MeteredTimeout is how long the browser should be kept unused, if it is a service's, and else zero.
func (m *Manager) MeteredTimeout() time.Duration {
	if e := m.options.Connect; e == nil || !e.service {
		return 0
	}
	return m.options.MeteredTimeout
}

// Stop ends the browser with its tabs. The next tab starts another.
func (m *Manager) Stop() {
	m.turn <- struct{}{}
	defer func() { <-m.turn }()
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
		b.shutDown(closeGrace)
	}
}

// Shield puts a loopback port of this process out of every page's reach, in this browser and later ones.
func (m *Manager) Shield(port uint16) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.shielded = append(m.shielded, port); m.running != nil {
		m.running.proxy.Shield(port)
	}
}
