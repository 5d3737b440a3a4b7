package browser

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/webpuppet/webpuppet/internal/browser/attach"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/guard"
)

// Source hands out either the shared browser or a dedicated one. It is safe for concurrent use.
type Source struct {
	options Options
	guard   *guard.Guard
	// shared is the local browser, or the running one at --connect. With a browser service it is never started.
	shared *Manager
	// reserved, unless nil, reports the ports of this client's apps.
	reserved func(port uint16) bool
	// proxies has the network gate of each of its apps as a key.
	proxies sync.Map

	mu     sync.Mutex
	leased map[*Manager]bool
	closed bool
}

// NewSource returns a client's Source, whose shared browser runs in the slot. None starts until a tab is opened.
func NewSource(o Options, g *guard.Guard, slot *Slot) *Source {
	s := &Source{options: o, guard: g, reserved: o.Routes.Reserved, leased: map[*Manager]bool{}}
	s.options.Routes.Reserved = slot.isReserved
	s.shared = &Manager{options: s.options, guard: g, slot: slot}
	slot.sources.Store(s, true)
	return s
}

// Recheck applies changed rules to the browsers and apps that only this client uses.
func (s *Source) Recheck() {
	for _, m := range s.all()[1:] {
		m.slot.Recheck()
	}
	for proxy := range s.proxies.Range {
		proxy.(*netgate.Proxy).Recheck(context.Background())
	}
}

// Lease returns the browser at an admitted endpoint, or the configured browser if e is nil. It does not start it.
// The caller must Release it.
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
	m.closed, s.leased[m] = s.closed, true
	m.released = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.leased, m)
	}
	return m
}

// Release closes a dedicated browser, or stops the shared one if it has no open tab.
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
	t, err := m.Open(ctx, tab.Options{}, nil)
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

// Status describes the configured browser. With a service, it describes any one that is running.
func (s *Source) Status() Status {
	for _, m := range s.all() {
		if status := m.Status(); status.Running && m.options.admission.Verify() != nil {
			return status
		}
	}
	return s.shared.Status()
}

// Coverages lists the kinds of network enforcement that tabs in the configured browser can get.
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

// Shield blocks pages from a loopback port of this process, in every browser and app, also those that already run.
func (s *Source) Shield(port uint16) { s.shared.slot.shielded.Store(port, true) }

// Close stops or disconnects from every browser. No more can be started.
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

// Forget frees the ports of the client's apps, which must have ended.
func (s *Source) Forget() { s.shared.slot.sources.Delete(s) }
