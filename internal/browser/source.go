package browser

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/webpuppet/webpuppet/internal/browser/attach"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/guard"
)

// Source says which browser a piece of work gets: the one that all share, or one of its own. It is
// safe for concurrent use.
type Source struct {
	options Options
	guard   *guard.Guard
	// shared is ours, or the running browser of --connect. With a service it is never started.
	shared *Manager

	mu       sync.Mutex
	leased   map[*Manager]bool
	shielded []uint16
	closed   bool
}

// NewSource starts nothing.
func NewSource(o Options, g *guard.Guard) *Source {
	return &Source{options: o, guard: g, shared: NewManager(o, g), leased: map[*Manager]bool{}}
}

// Lease returns the browser at an endpoint that was admitted, or for nil the owner's
// choice. It starts nothing. The caller must Release it.
func (s *Source) Lease(e *attach.Endpoint, admission guard.Admission) *Manager {
	o := s.options
	if e != nil && e != o.Connect {
		o.Connect, o.admission = e, admission
	} else if o.Connect == nil || !o.Connect.IsService() {
		return s.shared
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	m := NewManager(o, s.guard)
	m.shielded, m.closed, s.leased[m] = slices.Clone(s.shielded), s.closed, true
	m.released = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.leased, m)
	}
	return m
}

// Release ends a browser that was the caller's own, and the shared one unless a tab is open.
func (m *Manager) Release() {
	if m.released == nil {
		m.StopIfUnused()
		return
	}
	m.Close()
	m.released()
}

// Open returns a tab for one piece of work. Closing it ends a browser that was leased for it.
func (s *Source) Open(ctx context.Context) (*tab.Tab, error) {
	m := s.Lease(nil, guard.Admission{})
	t, err := m.Open(ctx, tab.Options{})
	switch {
	case m == s.shared:
	case err != nil:
		m.Release()
	default:
		t.OnClose(m.Release)
	}
	return t, err
}

func (s *Source) all() []*Manager {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.AppendSeq([]*Manager{s.shared}, maps.Keys(s.leased))
}

// Status is of the owner's choice of browser. Of a service's, it is one that is running, if any.
func (s *Source) Status() Status {
	for _, m := range s.all() {
		if status := m.Status(); status.Running && m.options.admission.Proves() != nil {
			return status
		}
	}
	return s.shared.Status()
}

// Coverages lists the means that tabs in the owner's choice of browser can get.
func (s *Source) Coverages() []tab.Coverage {
	if e := s.options.Connect; e != nil {
		return tab.Coverages(&tab.Remote{OnLoopback: e.OnLoopback()})
	}
	return tab.Coverages(nil)
}

// Count returns the browsers that are running, and our tabs in them.
func (s *Source) Count() (browsers, tabs int) {
	for _, m := range s.all() {
		if status := m.Status(); status.Running {
			browsers, tabs = browsers+1, tabs+status.Tabs
		}
	}
	return browsers, tabs
}

// Shield puts a loopback port of this process out of every page's reach, in every browser.
func (s *Source) Shield(port uint16) {
	s.mu.Lock()
	s.shielded = append(s.shielded, port)
	s.mu.Unlock()
	for _, m := range s.all() {
		m.shield(port)
	}
}

// Close ends every browser, or our part in it, for good.
func (s *Source) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	var all sync.WaitGroup
	for _, m := range s.all() {
		all.Go(m.Close)
	}
	all.Wait()
}
