// Package work is the life cycle that prompts, flows, scripts and tasks share. A run belongs to the process: a
// call starts it, and any call of its client may wait for it or cancel it.
package work

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// Kind says what a run does.
type Kind string

// The kinds of run.
const (
	Prompt Kind = "prompt"
	Flow   Kind = "flow"
	Script Kind = "script"
	Task   Kind = "task"
	// Call is any other call, once it has to wait for its turn at the browser or for an approval.
	Call Kind = "call"
)

// ErrClientGone is the cause of a call's context when its client has gone, and has not cancelled it. Its run goes on.
var ErrClientGone = fmt.Errorf("the client has gone: %w", context.Canceled)

// maxEnded is how many ended runs are kept for a caller that comes back for their results.
const maxEnded = 200

// Spec describes a run that is to start.
type Spec struct {
	ID        string
	Kind      Kind
	Workspace *session.Workspace
	// Session, unless nil, is kept open for the run, and stops it by closing.
	Session *session.Session
	// Scope is that of the call which starts the run.
	Scope *guard.Scope
	// Uses names the resources that two runs cannot have at once.
	Uses []string
	// Queues lets the run start while another has one of its resources. It must then call AwaitTurn.
	Queues bool
}

// Manager holds the runs of all clients. It is safe for concurrent use.
type Manager struct {
	mu      sync.Mutex
	runs    []*Run // oldest first
	running sync.WaitGroup
	life    context.Context
	stop    context.CancelFunc
}

// NewManager returns a Manager with no runs.
func NewManager() *Manager {
	m := new(Manager)
	m.life, m.stop = context.WithCancel(context.Background())
	return m
}

// Start calls do in a goroutine, with a scope whose questions go to the call that is waiting and
// whose operations wait out a pause. do must End the run, and may tidy up after that.
func (m *Manager) Start(spec Spec, do func(context.Context, *Run, *guard.Scope)) (*Run, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Closed() {
		return nil, fault.New(fault.Cancelled, "the server is stopping")
	}
	ctx, stop := wait.Either(m.life, spec.Workspace.Pool().Life())
	r := &Run{
		ID: spec.ID, Kind: spec.Kind, workspace: spec.Workspace, requests: spec.Workspace.Requests, uses: spec.Uses,
		life: ctx, stop: stop, done: make(chan struct{}),
	}
	for _, other := range m.runs {
		if other.ended() || !slices.ContainsFunc(other.uses, func(used string) bool { return slices.Contains(spec.Uses, used) }) {
			continue
		}
		if !spec.Queues {
			stop()
			return nil, fault.New(fault.Busy, "the session is in use by the %s %s", other.Kind, other.ID).Try("wait for it with webpuppet_result, or cancel it")
		}
		r.earlier = append(r.earlier, other.done)
		other.superseded.Store(true)
	}
	if i := slices.IndexFunc(m.runs, (*Run).ended); len(m.runs) >= maxEnded && i >= 0 {
		m.runs = slices.Delete(m.runs, i, i+1)
	}
	m.runs = append(m.runs, r)

	unbind := func() bool { return false }
	if spec.Session != nil {
		r.SessionID, unbind = spec.Session.ID, context.AfterFunc(spec.Session.Life(), stop)
	}
	scope, leave := spec.Scope.Extend(r.Ask, r.WaitOutPause)
	release := spec.Workspace.Retain(r.SessionID, r.ID)
	m.running.Go(func() {
		defer stop()
		defer unbind()
		defer leave()
		defer release()
		do(browser.WithQueued(ctx, browser.Queued{RunID: r.ID, Report: r.SetProgress}), r, scope)
	})
	return r, nil
}

// Get returns the run with that id, whoever its client is, or nil.
func (m *Manager) Get(id string) *Run {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.runs, func(r *Run) bool { return r.ID == id }); i >= 0 {
		return m.runs[i]
	}
	return nil
}

// Find is Get for the runs of one client.
func (m *Manager) Find(w *session.Workspace, id string) *Run {
	if r := m.Get(id); r != nil && r.IsOf(w) {
		return r
	}
	return nil
}

// Using returns an unfinished run that has a resource, or nil.
func (m *Manager) Using(resource string) *Run {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.runs, func(r *Run) bool { return !r.ended() && slices.Contains(r.uses, resource) }); i >= 0 {
		return m.runs[i]
	}
	return nil
}

// Unfinished returns a pool's runs that have not ended.
func (m *Manager) Unfinished(pool *session.Pool) (runs []*Run) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.runs {
		if r.workspace.Pool() == pool && !r.ended() {
			runs = append(runs, r)
		}
	}
	return runs
}

// Forget drops an ended run whose result is kept elsewhere, or is no longer wanted.
func (m *Manager) Forget(r *Run) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.runs = slices.DeleteFunc(m.runs, func(other *Run) bool { return other == r })
}

// Closed reports whether runs are stopping because the process is.
func (m *Manager) Closed() bool { return m.life.Err() != nil }

// Close stops every run, and returns when all have ended.
func (m *Manager) Close() {
	m.mu.Lock()
	m.stop()
	m.mu.Unlock()
	m.running.Wait()
}
