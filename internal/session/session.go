package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/screening"
)

// Session is one tab or more that last from call to call. One call or run drives it at a time.
type Session struct {
	ID string
	// refs counts the refs that have been given out, so that none ever names a second element.
	refs    atomic.Int64
	History History
	// Paging keeps a page's long text from one of its parts to the next.
	Paging atomic.Pointer[Reading]
	// Capture is nil unless Options.Captures is set.
	Capture *capture.Recorder

	sessionLock
	appWindows

	workspace *Workspace
	opened    time.Time
	life      context.Context
	end       context.CancelFunc

	mu sync.Mutex // guards the rest
	tabSet
	idleTimers
	app             *electron.App // unless nil, its windows are the tabs
	conversation    Conversation
	captureResumers []context.CancelFunc // see untilSolved
}

// Conversation is the chat that a session's last prompt went to.
type Conversation struct {
	Provider string
	URL      string // empty while it has no lasting address
	// Showing says that the tab has stayed on it since.
	Showing bool
	// Temporary says that the site keeps none of it, and neither does the store.
	Temporary bool
}

// Excerpt is a part of one document of one tab.
type Excerpt struct {
	Page       *dom.Page
	Generation int
	Address    string
	dom.Section
	// File is set for a download, whose Address is where it came from.
	File string
}

// Reading is the screened text of an Excerpt.
type Reading struct {
	From Excerpt
	screening.Result
	// URL is where the page was when it was read.
	URL    string
	Frames int
	// Next is where the next section of the page begins, if it has one.
	Next dom.Handle
	// Notes say what else the reader should know of the text.
	Notes []string
}

// Key identifies the session among those of all clients, which its id does not.
func (s *Session) Key() string { return s.workspace.Owner() + s.ID }

// Life ends when the session is closed.
func (s *Session) Life() context.Context { return s.life }

// Conversation returns the chat that a prompt in this session would continue.
func (s *Session) Conversation() Conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conversation
}

// SetConversation needs the session's lock.
func (s *Session) SetConversation(c Conversation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conversation = c
}

// idleTimers close an unused session, and sooner a browser that is paid for by the second.
type idleTimers struct{ idle, metered *time.Timer }

// touch restarts the idle timers.
func (s *Session) touch() {
	s.mu.Lock()
	defer s.mu.Unlock()
	restart := func(timer **time.Timer, after time.Duration, do func()) {
		if *timer != nil {
			(*timer).Stop()
		}
		if after > 0 && s.life.Err() == nil {
			*timer = time.AfterFunc(after, do)
		}
	}
	restart(&s.idle, s.workspace.pool.IdleTimeout, func() { s.ifIdle(s.Close) })
	// The session outlasts a browser that is paid for by the second, and loads its page again in the next.
	restart(&s.metered, s.browser.MeteredTimeout(), func() { s.ifIdle(s.Browser().Stop) })
}

// ifIdle calls do with the session's lock, unless a call, a run or the human is using or waiting for the session.
func (s *Session) ifIdle(do func()) {
	w := s.workspace
	w.pool.mu.Lock()
	inUse := w.sessionUsers[s.ID] > 0
	w.pool.mu.Unlock()
	if !inUse && len(w.Requests.Pending(s.ID)) == 0 && s.taken.TryAcquire(1) {
		defer s.taken.Release(1)
		do()
		return
	}
	s.touch()
}

// Close ends the session, its tabs and any run in it. The last session takes the browser with it,
// unless other work is using that.
func (s *Session) Close() {
	w := s.workspace
	s.end()
	s.touch() // stops the timers, as the session has ended
	w.pool.mu.Lock()
	if w.sessions[s.ID] == s {
		delete(w.sessions, s.ID)
	}
	if w.Stateless() {
		w.touch()
	}
	w.pool.mu.Unlock()
	for _, r := range w.Requests.Pending(s.ID) {
		if r.Session == s.ID {
			r.Cancel()
		}
	}
	w.Requests.Forget(s.ID)
	s.dropApp()
	for _, t := range s.Tabs() {
		t.Close()
	}
	s.Browser().Release()
}
