package session

import (
	"cmp"
	"sync"
	"time"
)

// Enter makes a workspace its own Source.
func (w *Workspace) Enter(session, _ string) (*Workspace, func()) {
	return w, w.Retain(cmp.Or(session, DefaultSession), "")
}

// Retain marks the workspace as in use until release is called, and the session and run too, if they are named.
func (w *Workspace) Retain(session, run string) (release func()) {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	return w.retainLocked(session, run)
}

func (w *Workspace) retainLocked(session, run string) (release func()) {
	w.sessionUsers[session]++
	if w.users++; run != "" {
		w.runs[run] = true
	}
	return sync.OnceFunc(func() {
		w.pool.mu.Lock()
		defer w.pool.mu.Unlock()
		w.users--
		if w.sessionUsers[session]--; w.sessionUsers[session] == 0 {
			delete(w.sessionUsers, session)
		}
		delete(w.runs, run)
		w.touch()
	})
}

// Listen records an open stream, which shows that the client is still there, until stop is called.
func (w *Workspace) Listen() (stop func()) {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	w.streams, w.streamed = w.streams+1, true
	return func() {
		w.pool.mu.Lock()
		defer w.pool.mu.Unlock()
		w.streams--
		w.touch()
	}
}

func (w *Workspace) expire() {
	w.pool.mu.Lock()
	inUse := w.streams > 0 || w.isPending()
	if inUse && w.life.Err() == nil {
		w.idle.Reset(w.pool.IdleTimeout)
	}
	w.pool.mu.Unlock()
	if !inUse {
		w.Close()
	}
}

// The methods below are called with the pool locked.

// touch restarts the idle timer, and removes a stateless workspace that no id refers to.
func (w *Workspace) touch() {
	if w.used = time.Now(); w.idle != nil && w.life.Err() == nil {
		w.idle.Reset(w.pool.IdleTimeout)
	}
	if w.kind == stateless && w.users == 0 && len(w.sessions) == 0 {
		w.end()
		delete(w.pool.open, w)
	}
}

func (w *Workspace) isPending() bool { return w.users > 0 || len(w.Requests.Pending("")) > 0 }

// hasLeft guesses that a client has gone. Most never end their MCP session.
func (w *Workspace) hasLeft() bool {
	calling := w.users > len(w.runs)
	return w.kind == connected && w.streams == 0 && !calling && (w.streamed || time.Since(w.used) > quietTimeout)
}
