package session

import (
	"context"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/attach"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// Browser is the one in which the session's tabs open.
func (s *Session) Browser() *browser.Manager {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.browser
}

// Isolated reports whether the session goes without its browser's sign-ins.
func (s *Session) Isolated() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.options.Isolated
}

// MoveTo gives the session a blank tab in another browser. Its old tabs close only once that has opened.
func (s *Session) MoveTo(ctx context.Context, admission guard.Admission, endpoint *attach.Endpoint, isolated bool) (Tab, error) {
	release, err := s.Reserve(ctx)
	if err != nil {
		return Tab{}, err
	}
	defer release()
	if err := admission.Check(ctx, policy.AttachBrowser); err != nil {
		return Tab{}, err
	}
	next, options := s.workspace.pool.Browsers.Lease(endpoint, admission), tab.Options{Isolated: isolated}
	opened, err := next.Open(ctx, options)
	if err != nil {
		next.Release()
		return Tab{}, err
	}
	s.dropApp()
	old := s.Tabs()
	t, err := s.keep(ctx, dom.New(opened))
	s.mu.Lock()
	if err == nil && s.life.Err() == nil {
		next, s.browser, s.options = s.browser, next, options
	}
	s.mu.Unlock()
	if err == nil {
		s.Select(t)
	}
	for _, t := range old {
		t.Close()
	}
	next.Release()
	return t, err
}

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
	if !wanted && len(w.Requests.Pending(s.ID)) == 0 {
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
			do()
			return
		default:
		}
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
