// Package browser starts or connects to browsers on demand, behind the network gate, and hands out their tabs.
package browser

import (
	"context"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
)

// Manager is one client's way to one browser. It is safe for concurrent use.
type Manager struct {
	options Options
	guard   *guard.Guard
	slot    *Slot
	// released is nil unless the browser is leased to one session.
	released func()
	closed   bool // guarded by the slot's lock
}

// NewManager returns a Manager with a browser of its own, which starts with the first tab.
func NewManager(o Options, g *guard.Guard) *Manager {
	return &Manager{options: o, guard: g, slot: NewSlot()}
}

// Open returns a blank tab, starting the browser if need be. The caller must Close it. With no holder, the tab counts
// as in use until then.
func (m *Manager) Open(ctx context.Context, o tab.Options, holder Holder) (*tab.Tab, error) {
	u := &use{manager: m, holder: holder}
	b, err := m.slot.reserve(ctx, u, o.Visible)
	if err != nil {
		return nil, err
	}
	if b.Remote != nil && o.Visible != nil && *o.Visible == b.Windowless {
		m.slot.unreserve(u)
		return nil, fault.New(fault.InvalidArgument, "the browser at %s runs %s, which only whoever started it can change", m.options.Connect.Origin(), modeName(b.Windowless)).
			Try("leave out visible")
	}
	o.Client = tab.Client{Guard: m.guard, Viewport: m.options.Viewport, Stealth: m.options.Stealth}
	t, err := b.Open(ctx, o)
	if err != nil {
		m.slot.unreserve(u)
		return nil, err
	}
	t.OnClose(func() { m.slot.unreserve(u) })
	m.slot.mu.Lock()
	defer m.slot.mu.Unlock()
	u.tab = t
	return t, nil
}

// Adopt turns a popup into a separate tab, which the caller must Close. It reports false if the popup has closed.
func (m *Manager) Adopt(opener, window *tab.Tab, holder Holder) bool {
	s := m.slot
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil || !s.running.Adopt(opener, window) {
		return false
	}
	u := &use{manager: m, holder: holder, tab: window}
	window.OnClose(func() { s.unreserve(u) })
	s.uses = append(s.uses, u)
	return true
}

func modeName(headless bool) string {
	if headless {
		return "headless"
	}
	return "with a window"
}

// StopIfUnused ends the browser, unless a tab is open or another client uses it.
func (m *Manager) StopIfUnused() {
	m.slot.stopIf(func() bool { return len(m.slot.uses) == 0 && !m.slot.hasOtherThan(m) })
}

// MeteredTimeout returns the idle timeout of a browser service, or zero for any other browser.
func (m *Manager) MeteredTimeout() time.Duration {
	if e := m.options.Connect; e == nil || !e.IsService() {
		return 0
	}
	return m.options.MeteredTimeout
}

// Stop ends the client's tabs, and the browser unless another client uses it. The next tab starts it again.
func (m *Manager) Stop() { m.slot.leave(m) }

// Close is Stop for good.
func (m *Manager) Close() {
	m.slot.mu.Lock()
	m.closed = true
	m.slot.mu.Unlock()
	m.Stop()
}
