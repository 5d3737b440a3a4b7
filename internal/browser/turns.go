package browser

import (
	"context"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
)

const (
	turnInterval = 200 * time.Millisecond
	// While another waits for the browser, its clients may begin prompts for turnLength and then not for drainTime,
	// and so on. So a prompt that lasts an hour does not stop them for that long.
	turnLength, drainTime = 5 * time.Second, time.Minute
	// maxWorkTabs bounds the tabs that belong to no session. More work waits for one to close.
	maxWorkTabs = 32
)

// TurnRule marks the error of a call that has waited for its turn for as long as a call may. It has done nothing.
const TurnRule = "browser.turn"

// Holder keeps tabs between calls, and can tell whether they may be closed.
type Holder interface {
	// Yield keeps calls from the tabs until resume is called, or else says why they must stay open.
	Yield() (resume func(), refusal Obstacle)
}

// Queued is work that waits for its turn for as long as that takes.
type Queued struct {
	RunID string
	// Report is told whom the work waits for.
	Report func(message string)
}

type queuedKey struct{}

// WithQueued marks the context of a run.
func WithQueued(ctx context.Context, q Queued) context.Context {
	return context.WithValue(ctx, queuedKey{}, q)
}

// QueuedOf returns what WithQueued was given, and whether it was called.
func QueuedOf(ctx context.Context) (Queued, bool) {
	q, ok := ctx.Value(queuedKey{}).(Queued)
	return q, ok
}

// turns is the state of those that wait. The slot's lock guards it.
type turns struct {
	queue []*use // oldest first
	// obstacle is what kept the first of them from the browser when it last tried, and contested is since when it has.
	obstacle  Obstacle
	contested time.Time
}

// Obstacle is why a client cannot give the browser up. The zero value is none.
type Obstacle struct {
	Text string
	// Passing says that it is only work which ends by itself, so that holding back new prompts clears it.
	Passing bool
}

// WaitsForHuman is the Obstacle of a hand-off or a pause.
var WaitsForHuman = Obstacle{Text: "one of its tabs waits for the human, who can reach it with `webpuppet-mcp handoff`"}

// AwaitTurn holds back a prompt whose tab is already open, for as long as one that needs a new tab would be.
func (m *Manager) AwaitTurn(ctx context.Context) error {
	s := m.slot
	queued, isRun := QueuedOf(ctx)
	return wait.Until(ctx, turnInterval, func() (bool, error) {
		s.mu.Lock()
		rival := slices.IndexFunc(s.queue, func(other *use) bool { return !m.agreesWith(other.manager) })
		if !isRun || rival < 0 || !s.isDraining() {
			s.mu.Unlock()
			return true, nil
		}
		next := s.queue[rival].manager
		s.mu.Unlock()
		queued.Report(waitingPrefix + next.hasNextTurn())
		return false, nil
	})
}

const waitingPrefix = "waiting for the browser: "

func (m *Manager) hasNextTurn() string { return m.options.Client() + " has the next turn" }

// reserve returns the browser once the client may open a tab in it.
func (s *Slot) reserve(ctx context.Context, u *use, visible *bool) (*instance, error) {
	s.mu.Lock()
	s.queue = append(s.queue, u)
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.queue = slices.DeleteFunc(s.queue, func(other *use) bool { return other == u }); len(s.queue) == 0 {
			s.obstacle, s.contested = Obstacle{}, time.Time{}
		}
		s.changed.Notify()
	}()
	queued, isRun := QueuedOf(ctx)
	for began := time.Now(); ; {
		changed := s.changed.Changed()
		b, waitsFor, err := s.tryReserve(ctx, u, visible)
		switch {
		case b != nil || err != nil:
			return b, err
		case isRun:
			queued.Report(waitingPrefix + waitsFor)
		case time.Since(began) >= u.manager.options.ProfileWait:
			failure := fault.New(fault.ProfileBusy, "%s", waitingPrefix+waitsFor)
			failure.Rule = TurnRule
			return nil, failure
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-changed:
		case <-time.After(turnInterval):
		}
	}
}

// tryReserve returns the browser, or else what the client has to wait for.
func (s *Slot) tryReserve(ctx context.Context, u *use, visible *bool) (b *instance, waitsFor string, err error) {
	select {
	case s.lifecycle <- struct{}{}:
		defer func() { <-s.lifecycle }()
	case <-ctx.Done():
		return nil, "", ctx.Err()
	}
	m := u.manager
	s.mu.Lock()
	b, closed, tabs, place := s.running, m.closed, len(s.uses), s.placeOf(u)
	s.mu.Unlock()
	switch wrongMode := place.inside && b.Remote == nil && visible != nil && *visible == b.Windowless; {
	case closed:
		return nil, "", fault.New(fault.Cancelled, "the session has been closed, or the server is stopping")
	case place.waitsFor != "":
		return nil, place.waitsFor, nil
	case wrongMode && tabs > 0:
		return nil, "", fault.New(fault.Busy, "the browser is already running %s, and other work is using it", modeName(b.Windowless)).
			Try("close the other sessions first, or leave out visible")
	case place.contests:
		if waitsFor := s.contest(); waitsFor != "" {
			return nil, waitsFor, nil
		}
		fallthrough
	case wrongMode || !place.inside:
		if b, err = s.start(ctx, m, visible); err != nil {
			return nil, "", err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isMember(m) {
		s.members = append(s.members, m.asMember())
	}
	s.uses = append(s.uses, u)
	return b, "", nil
}

// place says what a client that wants a tab may do. With no field set, it starts the browser.
type place struct {
	// inside says that it may use the running browser, and contests that it may ask that browser's clients to leave.
	inside, contests bool
	waitsFor         string
}

// The methods from here to contest need the slot's lock.

func (s *Slot) placeOf(u *use) place {
	m := u.manager
	ahead := slices.DeleteFunc(slices.Clone(s.queue[:slices.Index(s.queue, u)]), func(other *use) bool { return slices.Contains(s.uses, other) })
	rival := slices.IndexFunc(ahead, func(other *use) bool { return !m.agreesWith(other.manager) })
	alive := s.running != nil && s.running.Life().Err() == nil
	switch {
	case alive && u.holder != nil && slices.ContainsFunc(s.uses, func(open *use) bool { return open.holder == u.holder }):
		return place{inside: true}
	case alive && !s.admits(m):
		if slices.ContainsFunc(ahead, func(other *use) bool { return !s.admits(other.manager) }) {
			return place{waitsFor: s.blocker()}
		}
		return place{contests: true}
	case rival >= 0 && (!alive || s.isDraining()):
		return place{waitsFor: ahead[rival].manager.hasNextTurn()}
	}
	// Only work that this browser would take is ahead in the line for a tab.
	ahead = slices.DeleteFunc(ahead, func(other *use) bool { return !m.agreesWith(other.manager) })
	if alive && u.holder == nil && len(slices.DeleteFunc(slices.Concat(s.uses, ahead), func(other *use) bool { return other.holder != nil })) >= maxWorkTabs {
		return place{waitsFor: "earlier prompts have all the tabs that may be open at once"}
	}
	return place{inside: alive}
}

func (s *Slot) isDraining() bool {
	return s.obstacle.Passing && time.Since(s.contested)%(turnLength+drainTime) > turnLength
}

func (s *Slot) blocker() string {
	if s.obstacle.Text != "" {
		return s.obstacle.Text
	}
	return s.members[0].options.Client() + " has it, under another policy or other settings"
}

func (s *Slot) isMember(m *Manager) bool {
	return slices.ContainsFunc(s.members, func(other member) bool { return other.Manager == m })
}

// admits reports whether a client may use the running browser beside its members.
func (s *Slot) admits(m *Manager) bool {
	reach := m.guard.Policy().Reach()
	agrees := !slices.ContainsFunc(s.members, func(other member) bool { return other.Manager != m && other.reach != reach })
	if s.isMember(m) {
		return agrees || slices.ContainsFunc(s.uses, func(open *use) bool { return open.manager == m })
	}
	return agrees && m.options.accepts(s.running)
}

func (m *Manager) agreesWith(other *Manager) bool {
	return m == other || m.options.Launch == other.options.Launch && m.guard.Policy().Reach() == other.guard.Policy().Reach()
}

// contest ends the browser if its clients are idle, or else says what they are doing. It needs the lifecycle lock.
func (s *Slot) contest() string {
	found := s.stopIfIdle()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.obstacle = found; found.Text != "" && s.contested.IsZero() {
		s.contested = time.Now()
	}
	return found.Text
}

// stopIfIdle ends the browser unless one of its tabs must stay open. It needs the lifecycle lock.
func (s *Slot) stopIfIdle() Obstacle { return s.ifIdle(func(*use) bool { return true }, s.stop) }

// ifIdle calls do, and keeps calls from some tabs meanwhile, unless one of those must stay open.
func (s *Slot) ifIdle(concerns func(*use) bool, do func()) (found Obstacle) {
	s.mu.Lock()
	uses := slices.DeleteFunc(slices.Clone(s.uses), func(u *use) bool { return !concerns(u) })
	s.mu.Unlock()
	asked := map[Holder]bool{}
	for _, u := range uses {
		options, refusal := u.manager.options, Obstacle{"its work is in progress", true}
		switch {
		case u.holder == nil && options.NeedsHuman != nil && options.NeedsHuman():
			refusal = WaitsForHuman
		case u.holder == nil:
		case asked[u.holder]:
			continue
		default:
			var resume func()
			asked[u.holder] = true
			if resume, refusal = u.holder.Yield(); resume != nil {
				defer resume()
				continue
			}
		}
		if found = (Obstacle{options.Client() + " has it, under another policy or other settings, and " + refusal.Text, refusal.Passing}); !found.Passing {
			break
		}
	}
	if found.Text == "" {
		do()
	}
	return found
}
