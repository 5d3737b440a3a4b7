package session

import (
	"time"
)

// idleTimers close a session that goes unused, and sooner a browser that is paid for by the second.
type idleTimers struct{ idle, metered *time.Timer }

// touch starts the idle times again.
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

// ifIdle calls do with the session's turn, unless a call, a run or the human has or awaits that.
func (s *Session) ifIdle(do func()) {
	w := s.workspace
	w.pool.mu.Lock()
	wanted := w.wanted[s.ID] > 0
	w.pool.mu.Unlock()
	if !wanted && len(w.Requests.Pending(s.ID)) == 0 && s.tryAcquire() {
		defer s.release()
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
	s.touch() // which now stops the timers
	w.pool.mu.Lock()
	if w.sessions[s.ID] == s {
		delete(w.sessions, s.ID)
	}
	if w.Stateless() {
		w.touch()
	}
	w.pool.mu.Unlock()
	for _, h := range w.Requests.Pending(s.ID) {
		if h.Session == s.ID {
			h.Cancel()
		}
	}
	s.dropApp()
	for _, t := range s.Tabs() {
		t.Close()
	}
	s.Browser().Release()
}
