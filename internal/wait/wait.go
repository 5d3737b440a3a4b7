// Package wait is the one way to wait for a condition: poll it, or be told when it may have changed.
package wait

import (
	"context"
	"math"
	"sync"
	"time"
)

// Forever is the timeout of a wait that only its context can end.
const Forever = time.Duration(math.MaxInt64)

// Sleep returns after d, or with ctx's error when that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// For polls a condition, at least once, and reports whether it held within the timeout. An error of
// the condition or of ctx ends the wait.
func For(ctx context.Context, timeout, interval time.Duration, holds func() (bool, error)) (bool, error) {
	for started := time.Now(); ; {
		checked := time.Now()
		if ok, err := holds(); ok || err != nil || time.Since(started) >= timeout {
			return ok && err == nil, err
		}
		// A slow check leaves the page as much time as it took, up to a bound.
		if err := Sleep(ctx, max(interval, min(time.Since(checked), 20*interval))); err != nil {
			return false, err
		}
	}
}

// Until is For with no timeout.
func Until(ctx context.Context, interval time.Duration, holds func() (bool, error)) error {
	_, err := For(ctx, Forever, interval, holds)
	return err
}

// Briefly is For where the caller goes on whether or not the condition came to hold.
func Briefly(ctx context.Context, timeout, interval time.Duration, holds func() bool) {
	_, _ = For(ctx, timeout, interval, func() (bool, error) { return holds(), nil })
}

// Every calls do after each interval, until ctx ends.
func Every(ctx context.Context, interval time.Duration, do func()) {
	for Sleep(ctx, interval) == nil {
		do()
	}
}

// Signal wakes all that wait for a change of some state. Its zero value is ready, and it is safe for concurrent use.
type Signal struct {
	mu      sync.Mutex
	changed chan struct{}
}

// Changed returns a channel that the next Notify closes. Take it before reading the state.
func (s *Signal) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}

// Notify says that the state has changed.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// Until checks a condition now and after each change, until it holds or ctx ends.
func (s *Signal) Until(ctx context.Context, holds func() bool) error {
	for changed := s.Changed(); !holds(); changed = s.Changed() {
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Either returns a context that ends with ctx or with life, and keeps the cause.
func Either(ctx, life context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(life, func() { cancel(context.Cause(life)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
