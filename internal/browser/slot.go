package browser

import (
	"context"
	"log/slog"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/launch"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/policy"
)

// Slot runs one browser at a time, for any number of clients. A profile's tabs have one network gate, so clients use
// the browser together only if their policies reach the same hosts. Others take turns. It is safe for concurrent use.
type Slot struct {
	// lifecycle is a lock that is held while the browser starts or stops. It is a channel so that a wait can be
	// cancelled.
	lifecycle chan struct{}
	// shielded has this process's own loopback ports as its keys, and sources each *Source that has reserved more.
	shielded, sources sync.Map
	changed           wait.Signal

	mu      sync.Mutex
	running *instance
	// members are the clients that have used the running browser. Their pages' workers may outlive their tabs.
	members []member
	uses    []*use
	idle    *time.Timer
	turns
}

// member has a client's rules as the browser is under them, which is as of the last Recheck.
type member struct {
	*Manager
	gate  *guard.Guard
	reach string
}

func (m *Manager) asMember() member {
	frozen := m.guard.Frozen()
	return member{m, frozen, frozen.Policy().Reach()}
}

// use is a tab that is open, or about to be.
type use struct {
	manager *Manager
	holder  Holder
	tab     *tab.Tab
}

// NewSlot returns a Slot with no browser.
func NewSlot() *Slot { return &Slot{lifecycle: make(chan struct{}, 1)} }

func (s *Slot) isReserved(port uint16) bool {
	for source := range s.sources.Range {
		if reserved := source.(*Source).reserved; reserved != nil && reserved(port) {
			return true
		}
	}
	return s.isShielded(port)
}

func (s *Slot) isShielded(port uint16) bool {
	_, shielded := s.shielded.Load(port)
	return shielded
}

// start needs the lifecycle lock.
func (s *Slot) start(ctx context.Context, m *Manager, visible *bool) (b *instance, err error) {
	s.stop()
	options := m.options
	if visible != nil {
		options.Headless = !*visible
	}
	s.mu.Lock()
	s.members = []member{m.asMember()}
	s.mu.Unlock()
	gate := gate(func() []*guard.Guard { return s.guards(m) })
	if options.Connect != nil {
		b, err = connect(ctx, m.options, gate)
	} else if b, err = start(ctx, options, gate); err == nil {
		go wait.Every(b.Life(), turnInterval, func() { s.yieldIfWanted(b) })
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running = b; err != nil {
		s.members = nil
	}
	return b, err
}

// guards returns one guard for each reach among the members. There is more than one only after rules have changed.
func (s *Slot) guards(otherwise *Manager) (guards []*guard.Guard) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, m := range s.members {
		if slices.IndexFunc(s.members, func(other member) bool { return other.reach == m.reach }) == i {
			guards = append(guards, m.gate)
		}
	}
	if len(guards) == 0 {
		return []*guard.Guard{otherwise.guard}
	}
	return guards
}

// gate returns the guards that a browser's connections must pass.
type gate func() []*guard.Guard

func gateOf(g *guard.Guard) gate { return func() []*guard.Guard { return []*guard.Guard{g} } }

func (g gate) reachable(ctx context.Context, origin string, address netip.Addr) (d policy.Decision) {
	guards := g()
	for _, one := range guards {
		if d = one.Reachable(ctx, origin, address); !d.Allowed {
			break
		}
	}
	if !d.Allowed && len(guards) > 1 {
		d.Reason += ". Clients whose policies now differ are in this browser, and until all are idle it reaches only what all of them allow"
	}
	return d
}

// Recheck applies the clients' changed rules to the running browser. An idle client whose reach has changed leaves it
// first, so that its edit does not cut the work of the others.
func (s *Slot) Recheck() {
	s.lifecycle <- struct{}{}
	s.mu.Lock()
	b, all := s.running, len(s.members)
	changed := slices.DeleteFunc(slices.Clone(s.members), func(m member) bool { return m.reach == m.guard.Policy().Reach() })
	s.mu.Unlock()
	for _, m := range changed {
		if len(changed) < all {
			s.ifIdle(func(u *use) bool { return u.manager == m.Manager }, func() { s.remove(m.Manager) })
		}
	}
	s.mu.Lock()
	for i, m := range s.members {
		s.members[i] = m.asMember()
	}
	s.mu.Unlock()
	<-s.lifecycle
	if b != nil {
		b.Recheck()
		s.yieldIfWanted(b)
	}
}

// yieldIfWanted ends an idle browser that another process waits for, or whose clients' policies have come to differ.
func (s *Slot) yieldIfWanted(b *instance) {
	if b.process == nil || len(b.Guards()) == 1 && !b.process.Profile.Wanted() {
		return
	}
	select {
	case s.lifecycle <- struct{}{}:
		defer func() { <-s.lifecycle }()
	case <-b.Life().Done():
	}
	if b.Life().Err() == nil && s.stopIfIdle() == (Obstacle{}) {
		slog.Info("gave the browser up for another client or process")
	}
}

func (s *Slot) unreserve(u *use) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.Index(s.uses, u)
	if at < 0 {
		return
	}
	s.uses = slices.Delete(s.uses, at, at+1)
	s.changed.Notify()
	s.startIdleTimer(u.manager)
}

func (s *Slot) startIdleTimer(m *Manager) {
	if len(s.uses) > 0 {
		return
	}
	if s.idle != nil {
		s.idle.Stop()
	}
	if timeout := m.options.IdleTimeout; timeout > 0 {
		s.idle = time.AfterFunc(timeout, func() { s.stopIf(func() bool { return len(s.uses) == 0 }) })
	}
}

func (s *Slot) hasOtherThan(m *Manager) bool {
	return slices.ContainsFunc(s.members, func(other member) bool { return other.Manager != m })
}

// stopIf ends the browser if a condition holds, which it checks with the slot locked.
func (s *Slot) stopIf(holds func() bool) {
	s.lifecycle <- struct{}{}
	defer func() { <-s.lifecycle }()
	s.mu.Lock()
	unused := holds()
	s.mu.Unlock()
	if unused {
		s.stop()
	}
}

func (s *Slot) leave(m *Manager) {
	s.lifecycle <- struct{}{}
	defer func() { <-s.lifecycle }()
	s.remove(m)
}

// remove closes a client's tabs before its policy stops applying to the browser. It needs the lifecycle lock.
func (s *Slot) remove(m *Manager) {
	s.mu.Lock()
	shared := s.hasOtherThan(m)
	var tabs []*tab.Tab
	for _, u := range s.uses {
		if u.manager == m && u.tab != nil {
			tabs = append(tabs, u.tab)
		}
	}
	s.mu.Unlock()
	if !shared {
		s.stop()
		return
	}
	for _, t := range tabs {
		t.Close()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.members = slices.DeleteFunc(s.members, func(other member) bool { return other.Manager == m })
	s.startIdleTimer(s.members[0].Manager)
}

// stop needs the lifecycle lock.
func (s *Slot) stop() {
	s.mu.Lock()
	b := s.running
	s.running, s.uses, s.obstacle, s.contested = nil, nil, Obstacle{}, time.Time{}
	if s.idle != nil {
		s.idle.Stop()
	}
	s.mu.Unlock()
	if b != nil {
		b.Close(launch.CloseGrace)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.members = nil
	s.changed.Notify()
}
