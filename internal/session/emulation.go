package session

import (
	"context"
	"errors"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// Emulation returns what the session's tabs pretend.
func (s *Session) Emulation() tab.Emulation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.emulation
}

// Emulate sets that for the session's tabs, and for those that it gets later. It needs the session's lock. After an
// error they are as they were.
func (s *Session) Emulate(ctx context.Context, admission guard.Admission, e tab.Emulation) error {
	if err := admission.Check(ctx, policy.ReadContent); err != nil {
		return err
	}
	apply := func(ctx context.Context, e tab.Emulation) (err error) {
		for _, t := range s.Tabs() {
			if t.Err() == nil {
				err = errors.Join(err, t.Emulate(ctx, e))
			}
		}
		return err
	}
	if err := apply(ctx, e); err != nil {
		_ = apply(context.WithoutCancel(ctx), s.Emulation())
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emulation = e
	return nil
}
