// Package workspace holds one client's sessions and their tabs.
package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/inspect"
	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/internal/handoff"
)

// DefaultSession is the id of the session that a call uses when it names none.
const DefaultSession = "default"

// Limits bound what a client may hold on to.
type Limits struct {
	MaxSessions int
	IdleTimeout time.Duration // zero keeps sessions for good
}

// Workspace is safe for concurrent use.
type Workspace struct {
	Desk *gate.Desk
	// Inspects gives each session an Inspector. It is set before the first one opens.
	Inspects bool

	browser *browser.Manager
	views   *handoff.Views
	limits  Limits

	mu       sync.Mutex
	sessions map[string]*Session
}

// New returns a workspace with no sessions.
func New(b *browser.Manager, desk *gate.Desk, views *handoff.Views, limits Limits) *Workspace {
	return &Workspace{Desk: desk, browser: b, views: views, limits: limits, sessions: map[string]*Session{}}
}

// Open starts a session. Its tab opens on first use.
func (w *Workspace) Open(o browser.TabOptions) (*Session, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	opened := len(w.sessions)
	if w.sessions[DefaultSession] != nil {
		opened--
	}
	if opened >= w.limits.MaxSessions {
		return nil, fault.New(fault.TooLarge, "%d sessions are open, which is the limit (--max-sessions)", opened).
			Try("close one with webpuppet_session_close")
	}
	return w.add(gate.NewID("s"), o), nil
}

func (w *Workspace) add(id string, o browser.TabOptions) *Session {
	s := &Session{ID: id, workspace: w, options: o, turn: make(chan struct{}, 1), opened: time.Now()}
	s.life, s.end = context.WithCancel(context.Background())
	if w.Inspects {
		s.Inspector = inspect.New(s.life)
	}
	if w.limits.IdleTimeout > 0 {
		s.idle = time.AfterFunc(w.limits.IdleTimeout, s.expire)
	}
	w.sessions[id] = s
	return s
}

// Session returns the session with that id, or the default one for an empty id.
func (w *Workspace) Session(id string) (*Session, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if id == "" {
		id = DefaultSession
	}
	switch s := w.sessions[id]; {
	case s != nil:
		return s, nil
	case id == DefaultSession:
		return w.add(id, browser.TabOptions{}), nil
	}
	return nil, fault.New(fault.NotFound, "there is no session %.80q; it may have been closed, or left idle too long", id).
		Try("open one with webpuppet_session_open")
}

// Sessions returns the sessions, oldest first.
func (w *Workspace) Sessions() []*Session {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(maps.Values(w.sessions), func(a, b *Session) int { return a.opened.Compare(b.opened) })
}

// OpenPage returns a tab that belongs to no session. The caller must close it.
func (w *Workspace) OpenPage(ctx context.Context) (*page.Page, error) {
	tab, err := w.browser.Open(ctx, browser.TabOptions{})
	if err != nil {
		return nil, err
	}
	return page.New(tab), nil
}

// Pause stops a session's work, or all work, and lets the human have the session's page.
func (w *Workspace) Pause(ctx context.Context, scope *gate.Scope, id string) {
	hold := w.Desk.Pause(scope, id)
	if hold != nil {
		w.lookAway(hold, func(s *Session) bool { return id == "" || s.ID == id })
	}
	w.mu.Lock()
	s := w.sessions[cmp.Or(id, DefaultSession)]
	w.mu.Unlock()
	if hold == nil || s == nil {
		return
	}
	if p := s.Page(); p != nil && p.Err() == nil && !s.HandedOver() {
		w.views.Offer(ctx, scope, hold, p)
	}
}

// Close ends every session.
func (w *Workspace) Close() {
	for _, s := range w.Sessions() {
		s.Close()
	}
}
