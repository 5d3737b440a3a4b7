package session

import (
	"time"
)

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
	s.dropApp()
	for _, t := range s.Tabs() {
		t.Close()
	}
	s.Browser().Release()
}
