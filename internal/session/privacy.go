package session

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/intervention"
)

// lookAway keeps what the human does during a hold out of the sessions' logs and recordings.
func (w *Workspace) lookAway(pending *human.Request, isHeld func(*Session) bool) {
	for _, s := range w.Sessions() {
		switch {
		case s.Capture == nil:
		case isHeld(s) && !pending.IsPause():
			s.Capture.Suspend(s.untilPassed(pending), true)
		default:
			s.Capture.Suspend(pending.Life(), isHeld(s))
		}
	}
}

// untilPassed ends when the human has passed a wall. If the wait is given up they may still be at
// it, so then it ends only at the page's next use.
func (s *Session) untilPassed(pending *human.Request) context.Context {
	away, back := context.WithCancel(s.life)
	context.AfterFunc(pending.Life(), func() {
		if pending.State() == intervention.Running {
			back()
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.away = append(s.away, back)
	return away
}

// lookAgain is for a call that is about to use the page, when no wall waits for the human.
func (s *Session) lookAgain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, back := range s.away {
		back()
	}
	s.away = nil
}
