package session

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/intervention"
)

// suspendCapture keeps what the human does during a pause or hand-off out of the sessions' logs and recordings.
func (w *Workspace) suspendCapture(pending *human.Request, affects func(*Session) bool) {
	for _, s := range w.Sessions() {
		switch {
		case s.Capture == nil:
		case affects(s) && !pending.IsPause():
			s.Capture.Suspend(s.untilSolved(pending), true)
		default:
			s.Capture.Suspend(pending.Life(), affects(s))
		}
	}
}

// untilSolved returns a context that ends when the human has solved a challenge. If the wait is abandoned they may
// still be working on it, so then it ends only at the page's next use.
func (s *Session) untilSolved(pending *human.Request) context.Context {
	suspended, resume := context.WithCancel(s.life)
	context.AfterFunc(pending.Life(), func() {
		if pending.State() == intervention.Running {
			resume()
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.captureResumers = append(s.captureResumers, resume)
	return suspended
}

// resumeCapture is called before a call uses the page, when no hand-off is pending.
func (s *Session) resumeCapture() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, resume := range s.captureResumers {
		resume()
	}
	s.captureResumers = nil
}
