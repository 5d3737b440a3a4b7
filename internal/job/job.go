// Package job runs work that is made of many calls and may outlive the one that began it: a flow or a task.
package job

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/internal/workspace"
	"github.com/webpuppet/webpuppet/screening"
)

const (
	idPrefix = "j"
	// maxEnded is how many results are kept for a caller that comes back for them.
	maxEnded = 200
)

// Manager holds the jobs of all clients. Its zero value is ready, and it is safe for concurrent use.
type Manager struct {
	mu      sync.Mutex
	jobs    []*Job // oldest first
	running sync.WaitGroup
}

// Job is one piece of work in one session.
type Job struct {
	ID, SessionID string
	// Session and Call are nil in a job that is found after its end.
	Session *workspace.Session
	// Call is the one that began it, and the parent of all that it makes.
	Call *call.Call

	kind       string
	client     string
	ownSession bool
	cancel     context.CancelFunc
	questions  chan question
	done       chan struct{}

	mu       sync.Mutex
	changed  chan struct{}
	request  *gate.Request
	confined func(address string) bool
	untold   []string
	latest   string
	findings []screening.Finding
	result   *call.Result
}

// Work is what a job does. The Data of its result must be a map[string]any.
type Work func(context.Context, *Job) *call.Result

// Start begins a job of a kind, such as "flow". A client that has no default session gets an isolated one.
func (m *Manager) Start(c *call.Call, kind, sessionID string, work Work) (*Job, error) {
	session, err := c.Workspace.Session(sessionID)
	ownSession := errors.Is(err, workspace.ErrNeedsSession)
	if ownSession {
		session, err = c.Workspace.Open(browser.TabOptions{Isolated: true})
	}
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.jobs, func(j *Job) bool { return j.Session == session && !j.ended() }); i >= 0 {
		return nil, fault.New(fault.Busy, "the session is in use by the %s %s", m.jobs[i].kind, m.jobs[i].ID).Try("wait for it with webpuppet_result, or cancel it")
	}
	ctx, cancel := context.WithCancel(session.Life())
	parent := *c
	j := &Job{
		ID: gate.NewID(idPrefix), SessionID: session.ID, Session: session, Call: &parent, kind: kind, client: c.Workspace.Client, ownSession: ownSession, cancel: cancel,
		questions: make(chan question), done: make(chan struct{}), changed: make(chan struct{}),
	}
	parent.Client.Ask, parent.Client.Progress, parent.Client.Whole = j.ask, nil, true
	if i := slices.IndexFunc(m.jobs, (*Job).ended); len(m.jobs) >= maxEnded && i >= 0 {
		m.jobs = slices.Delete(m.jobs, i, i+1)
	}
	m.jobs = append(m.jobs, j)
	release, leave := c.Workspace.Keep(session.ID, j.ID), c.Extend()
	m.running.Go(func() {
		defer m.retire(j)
		defer close(j.done)
		defer release()
		defer leave()
		defer cancel()
		j.finish(j.run(ctx, work))
	})
	return j, nil
}

// retire keeps only the result of a job that has ended, so that its session and that one's logs can go.
func (m *Manager) retire(j *Job) {
	j.mu.Lock()
	remains := &Job{ID: j.ID, SessionID: j.SessionID, kind: j.kind, client: j.client, cancel: func() {}, done: j.done, findings: j.findings, result: j.result}
	j.mu.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.Index(m.jobs, j); i >= 0 {
		m.jobs[i] = remains
	}
}

func (j *Job) run(ctx context.Context, work Work) (result *call.Result) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("job panicked", "kind", j.kind, "panic", j.Call.Redact(fmt.Sprint(cause)), "stack", string(debug.Stack()))
			result = new(call.Result).Fail(j.Call.RedactFailure(fault.New(fault.Internal, "the %s failed on an internal error: %v", j.kind, cause)))
		}
	}()
	return work(ctx, j)
}

func (j *Job) finish(result *call.Result) {
	if j.ownSession && j.Session.Page() == nil {
		j.Session.Close()
	}
	j.identify(result)
	j.Call.Note(j.kind, gate.Outcome{Result: result.Outcome.Result, Detail: map[string]string{"run": j.ID}})
	j.update(func() { j.result = result })
}

// identify adds the ids by which a caller goes on.
func (j *Job) identify(result *call.Result) {
	data := result.Data.(map[string]any)
	if data["run_id"] = j.ID; j.ownSession && j.Session.Life().Err() == nil {
		data["session_id"] = j.Session.ID
		result.Say("session_id: `%s`", j.Session.ID)
	}
}

func (j *Job) ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func (j *Job) update(change func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change()
	close(j.changed)
	j.changed = make(chan struct{})
}

// IsID tells a job's id from that of a prompt's run.
func IsID(id string) bool { return strings.HasPrefix(id, idPrefix+"_") }

// Find returns a job of the workspace's client.
func (m *Manager) Find(w *workspace.Workspace, id string) (*Job, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.jobs, func(j *Job) bool { return j.ID == id }); i >= 0 && w.Inherits(m.jobs[i].client) {
		return m.jobs[i], nil
	}
	return nil, fault.New(fault.NotFound, "there is no run %.80q; flows and tasks are kept only while their server runs", id)
}

// Cancel returns once the job has stopped.
func (j *Job) Cancel() {
	j.cancel()
	<-j.done
}

// Close stops every job.
func (m *Manager) Close() {
	m.mu.Lock()
	for _, j := range m.jobs {
		j.cancel()
	}
	m.mu.Unlock()
	m.running.Wait()
}
