// Package session holds each client's sessions and their tabs, out of the other clients' reach.
package session

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
)

// DefaultSession is the id of the session that a call uses when it names none.
const DefaultSession = "default"

// Workspace is one client's sessions, runs and requests to the human. It is safe for concurrent use.
type Workspace struct {
	ID       string
	Requests *human.Requests
	// Memory has the private origins that the client has read.
	Memory *guard.Memory
	// Client identifies a client over HTTP, as NAME#TAG. It is stored with its runs.
	Client string

	pool *Pool
	kind clientKind
	life context.Context
	end  context.CancelFunc

	name atomic.Pointer[string]

	// The pool's lock guards the rest.
	sessions     map[string]*Session
	runs         map[string]bool // the ids of unfinished runs
	signedIn     []string        // the origins whose sign-in was handed over in an isolated session
	users        int             // calls and runs
	sessionUsers map[string]int  // users, by the session that they name
	sessionRuns  map[string]int  // the runs among those
	streams      int
	streamed     bool
	used         time.Time
	idle         *time.Timer
}

// Life ends when the workspace is closed.
func (w *Workspace) Life() context.Context { return w.life }

// SetName records what the client calls itself.
func (w *Workspace) SetName(name string) { w.name.Store(&name) }

// Name is empty until the client has made a call.
func (w *Workspace) Name() string { return *cmp.Or(w.name.Load(), new("")) }

// Pool returns the pool that the workspace is in.
func (w *Workspace) Pool() *Pool { return w.pool }

// Owner is Client, but also tells the local clients of one host apart. It is stored with a session's runs.
func (w *Workspace) Owner() string {
	if w.kind == local && w.pool.LocalID != "" {
		return localPrefix + w.pool.LocalID
	}
	return w.Client
}

// Isolates reports whether page work goes without the profile's sign-ins unless it asks for them.
func (w *Workspace) Isolates() bool { return w.kind != local }

// Stateless reports whether the client has no default session, and sees only what a call names.
func (w *Workspace) Stateless() bool { return w.kind == stateless }

// ErrNeedsSession is for a stateless client's call that names none.
var ErrNeedsSession = fault.New(fault.InvalidArgument, "session_id is required: over HTTP, the 2026-07-28 protocol has no default session").
	Try("get one from webpuppet_session_open")

// Open starts a session. Its tab opens on first use.
func (w *Workspace) Open(o tab.Options) (*Session, error) {
	p := w.pool
	isFull := func() bool { return p.countLocked().Opened >= p.MaxSessions }
	p.evict(isFull, func(other *Workspace) bool {
		return len(other.sessions) > 1 || len(other.sessions) == 1 && other.sessions[DefaultSession] == nil
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	if isFull() {
		return nil, fault.New(fault.TooLarge, "%d sessions are open, which is the limit (--max-sessions)", p.MaxSessions).
			Try("close one with webpuppet_session_close")
	}
	return w.add(guard.NewID("s"), o)
}

func (w *Workspace) add(id string, o tab.Options) (*Session, error) {
	if w.life.Err() != nil {
		return nil, fault.New(fault.Cancelled, "the client's MCP session has ended")
	}
	s := &Session{ID: id, workspace: w, tabSet: tabSet{options: o}, sessionLock: sessionLock{taken: semaphore.NewWeighted(1)}, opened: time.Now()}
	s.life, s.end = context.WithCancel(context.Background())
	s.browser = w.pool.Browsers.Lease(nil, guard.Admission{})
	if w.pool.Captures {
		s.Capture = capture.New(s.life)
	}
	w.sessions[id] = s
	s.touch()
	return s, nil
}

// Session returns the session with that id, or the default one for an empty id.
func (w *Workspace) Session(id string) (*Session, error) {
	id = cmp.Or(id, DefaultSession)
	p := w.pool
	isFull := func() bool { return w.sessions[id] == nil && p.countLocked().Default >= p.MaxSessions }
	if id == DefaultSession && w.kind == connected {
		p.evict(isFull, func(other *Workspace) bool { return other.sessions[DefaultSession] != nil })
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch s := w.sessions[id]; {
	case s != nil:
		return s, nil
	case id != DefaultSession:
		return nil, fault.New(fault.NotFound, "there is no session %.80q; it may have been closed, or left idle too long", id).
			Try("open one with webpuppet_session_open")
	case w.Stateless():
		return nil, ErrNeedsSession
	case w.kind == connected && isFull():
		return nil, fault.New(fault.TooLarge, "%d clients have a default session open, which is the limit (--max-sessions)", p.MaxSessions).
			Try("try again when one has closed its own, or use webpuppet_session_open")
	}
	return w.add(id, tab.Options{Isolated: w.Isolates()})
}

// SessionOrNew is Session, but opens an isolated one for a client that has no default session.
// The caller must tell the client of a new one's id, or close it.
func (w *Workspace) SessionOrNew(id string) (s *Session, isNew bool, err error) {
	if s, err = w.Session(id); !errors.Is(err, ErrNeedsSession) {
		return s, false, err
	}
	s, err = w.Open(tab.Options{Isolated: true})
	return s, err == nil, err
}

// Sessions returns the sessions, oldest first.
func (w *Workspace) Sessions() []*Session {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	return slices.SortedFunc(maps.Values(w.sessions), func(a, b *Session) int { return a.opened.Compare(b.opened) })
}

// OpenPage returns a signed-in tab that belongs to no session. The caller must close it.
func (w *Workspace) OpenPage(ctx context.Context) (*dom.Page, error) {
	tab, err := w.pool.Browsers.Open(ctx)
	if err != nil {
		return nil, err
	}
	return dom.New(tab), nil
}

// Close ends every session, and the pauses that nobody is left to end. A run with no session goes on.
func (w *Workspace) Close() {
	w.pool.mu.Lock()
	w.end()
	delete(w.pool.open, w)
	if w.idle != nil {
		w.idle.Stop()
	}
	w.pool.mu.Unlock()
	for _, s := range w.Sessions() {
		s.Close()
	}
	w.disconnect()
}

// disconnect ends what lasts only as long as the client. The owner's pause holds the runs that it leaves behind.
func (w *Workspace) disconnect() {
	w.Requests.Standing.Clear()
	for _, r := range w.Requests.Pending("") {
		if r.IsPause() && (!r.ByOwner || w.life.Err() != nil) {
			r.Cancel()
		}
	}
}

// Abandon is for a client that has gone while its runs go on. It ends the pauses, and the sessions that no run uses.
func (w *Workspace) Abandon() {
	w.disconnect()
	for _, s := range w.Sessions() {
		w.pool.mu.Lock()
		running := w.sessionRuns[s.ID] > 0
		w.pool.mu.Unlock()
		if !running {
			s.Close()
		}
	}
}

// Enter makes a workspace its own Source.
func (w *Workspace) Enter(session, _ string) (*Workspace, func()) {
	return w, w.Retain(cmp.Or(session, DefaultSession), "")
}

// Retain marks the workspace as in use until release is called, and the session and run too, if they are named.
func (w *Workspace) Retain(session, run string) (release func()) {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	return w.retainLocked(session, run)
}

func (w *Workspace) retainLocked(session, run string) (release func()) {
	w.sessionUsers[session]++
	if w.users++; run != "" {
		w.runs[run] = true
		w.sessionRuns[session]++
	}
	return sync.OnceFunc(func() {
		w.pool.mu.Lock()
		defer w.pool.mu.Unlock()
		w.users--
		if w.sessionUsers[session]--; w.sessionUsers[session] == 0 {
			delete(w.sessionUsers, session)
		}
		if run != "" {
			delete(w.runs, run)
			if w.sessionRuns[session]--; w.sessionRuns[session] == 0 {
				delete(w.sessionRuns, session)
			}
		}
		w.touch()
		w.pool.released.Notify()
	})
}

// Listen records an open stream, which shows that the client is still there, until stop is called.
func (w *Workspace) Listen() (stop func()) {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	w.streams, w.streamed = w.streams+1, true
	return func() {
		w.pool.mu.Lock()
		defer w.pool.mu.Unlock()
		w.streams--
		w.touch()
	}
}

func (w *Workspace) expire() {
	w.pool.mu.Lock()
	inUse := w.streams > 0 || w.isPending()
	if inUse && w.life.Err() == nil {
		w.idle.Reset(w.pool.IdleTimeout)
	}
	w.pool.mu.Unlock()
	if !inUse {
		w.Close()
	}
}

// The methods below are called with the pool locked.

// touch restarts the idle timer, and removes a stateless workspace that no id refers to.
func (w *Workspace) touch() {
	if w.used = time.Now(); w.idle != nil && w.life.Err() == nil {
		w.idle.Reset(w.pool.IdleTimeout)
	}
	if w.kind == stateless && w.users == 0 && len(w.sessions) == 0 {
		w.end()
		delete(w.pool.open, w)
	}
}

func (w *Workspace) isPending() bool { return w.users > 0 || len(w.Requests.Pending("")) > 0 }

// hasLeft guesses that a client has gone. Most never end their MCP session.
func (w *Workspace) hasLeft() bool {
	calling := w.users > len(w.runs)
	return w.kind == connected && w.streams == 0 && !calling && (w.streamed || time.Since(w.used) > quietTimeout)
}
