package session

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
)

// sessionLock lets one call or run at a time drive a session.
type sessionLock struct {
	taken *semaphore.Weighted
	run   atomic.Pointer[string] // the id of the run that has it
	// stepping counts the flows, scripts and tasks in the session.
	stepping atomic.Int32
}

// RunID names the run that is using the tab, if any.
func (t *sessionLock) RunID() string { return *cmp.Or(t.run.Load(), new("")) }

// Take waits for the session's lock and returns its page, in a new tab if the old one has gone. A run passes its
// id, so that calls behind it fail at once. The caller must call release.
func (s *Session) Take(ctx context.Context, runID string) (p *dom.Page, release func(), err error) {
	if runID != "" && s.App() != nil {
		return nil, nil, fault.New(fault.InvalidArgument, "session %s is on an app, whose windows cannot take a prompt", s.ID).Try("leave out session_id")
	}
	if runID != "" {
		if err := s.Browser().AwaitTurn(ctx); err != nil {
			return nil, nil, err
		}
	}
	if release, err = s.lock(ctx, runID); err != nil {
		return nil, nil, err
	}
	// Whoever takes the tab has given up on the challenge, or the dialog, that it showed.
	for _, r := range s.handoffs() {
		r.Cancel()
	}
	s.resumeCapture()
	if err := s.AwaitWindow(ctx); err != nil {
		release()
		return nil, nil, err
	}
	if p = s.Page(); p == nil || p.Err() != nil {
		var opened Tab
		opened, err = s.NewTab(ctx)
		p = opened.Page
	} else {
		err = p.SetAttended(ctx, false)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return p, release, nil
}

func (s *Session) lock(ctx context.Context, runID string) (release func(), err error) {
	if other := s.RunID(); other != "" && runID == "" {
		return nil, cmp.Or[error](s.checkHandedOver(),
			fault.New(fault.Busy, "the session's tab is in use by run %s", other).Try("wait for it with webpuppet_result, or cancel it"))
	}
	if err := s.acquire(ctx, runID); err != nil {
		return nil, err
	}
	s.run.Store(&runID)
	return func() {
		s.touch()
		s.run.Store(nil)
		s.taken.Release(1)
	}, nil
}

// acquire does not keep a call waiting behind one that waits for the human.
func (s *Session) acquire(ctx context.Context, runID string) error {
	if runID != "" || ctx.Err() != nil {
		return s.taken.Acquire(ctx, 1)
	} else if s.taken.TryAcquire(1) {
		return nil
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		if r := s.workspace.Requests.AwaitApproval(ctx, s.ID); r != nil {
			stop(fault.New(fault.Busy, "the session's tab is in use by a call that waits for the owner's approval").Try("webpuppet_result with run_id `%s` waits for it, or cancels it", r.RunID))
		}
	}()
	if s.taken.Acquire(ctx, 1) != nil {
		return context.Cause(ctx)
	}
	return nil
}

// Reserve waits for the session's lock, and fails while the human has the tab. The caller must call release.
func (s *Session) Reserve(ctx context.Context) (release func(), err error) {
	if release, err = s.lock(ctx, ""); err != nil {
		return nil, err
	}
	if err := s.checkHandedOver(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// Borrow returns the current page without opening one. A call that does not act may read during a run. The caller
// must call release.
func (s *Session) Borrow(ctx context.Context, acts bool) (p *dom.Page, release func(), err error) {
	if release, err = s.Reserve(ctx); fault.Is(err, fault.Busy) && !acts && s.Page() != nil && s.Page().Err() == nil {
		release = func() {}
	} else if err != nil {
		return nil, nil, err
	} else {
		s.resumeCapture()
	}
	switch err, p = s.AwaitWindow(ctx), s.Page(); {
	case err != nil:
	case p != nil && p.Err() != nil:
		err = fault.From(p.Err()).Try("open the page again with webpuppet_navigate")
	case p == nil || p.Document().Generation == 0:
		err = fault.New(fault.NotFound, "no page is open in this session").Try("open one with webpuppet_navigate")
	default:
		return p, release, nil
	}
	release()
	return nil, nil, err
}

// whileQueued makes calls fail at once, with the run's id, while a run that has the session's lock waits for the browser.
func (s *Session) whileQueued(ctx context.Context) context.Context {
	queued, isRun := browser.QueuedOf(ctx)
	if !isRun {
		return ctx
	}
	return browser.WithQueued(ctx, browser.Queued{RunID: queued.RunID, Report: func(message string) {
		s.run.Store(&queued.RunID)
		queued.Report(message)
	}})
}

// KeepForSteps keeps the browser from other clients between the calls of a flow, script or task, until release is called.
func (s *Session) KeepForSteps() (release func()) {
	s.stepping.Add(1)
	return func() { s.stepping.Add(-1) }
}

// Yield takes the session's lock if its tabs may be closed for another client. They load again at their next use.
func (s *Session) Yield() (resume func(), refusal browser.Obstacle) {
	switch {
	case len(s.workspace.Requests.Pending(s.ID)) > 0:
		return nil, browser.WaitsForHuman
	case s.stepping.Load() > 0:
		return nil, browser.Obstacle{Text: "a flow, script or task of its own is in progress"}
	case !s.taken.TryAcquire(1):
		return nil, browser.Obstacle{Text: "one of its sessions is in use", Passing: true}
	case slices.ContainsFunc(s.Tabs(), func(t Tab) bool { return t.HoldsDraft() }):
		s.taken.Release(1)
		return nil, browser.Obstacle{Text: "one of its sessions holds typed text or a filled form, until it leaves that page or is closed"}
	}
	return func() { s.taken.Release(1) }, refusal
}
