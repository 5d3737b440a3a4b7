package session

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/human/liveview"
	"github.com/webpuppet/webpuppet/internal/signins"
	"github.com/webpuppet/webpuppet/internal/wait"
)

const (
	maxClients  = 256
	localPrefix = "local:"
	// quietTimeout is how long a silent client that never opened a stream counts as connected.
	quietTimeout = time.Minute
)

// Options applies to every client.
type Options struct {
	Browsers *browser.Source
	Views    *liveview.Views
	// MaxSessions bounds the opened sessions of all clients together, and separately their default ones.
	MaxSessions int
	IdleTimeout time.Duration // zero keeps sessions forever
	// HandoffTimeout is how long the human is waited for.
	HandoffTimeout time.Duration
	// Captures gives each session a capture.Recorder.
	Captures bool
	// SignIns, unless nil, is told what a hand-off has shown of the profile's sign-in to a site.
	SignIns *signins.Record
	// MaxPrompts bounds the prompts that have not ended.
	MaxPrompts int
	// LocalID is the local client's id at a host, and IsConnected reports whether one with an id is still there.
	LocalID     string
	IsConnected func(id string) bool
}

// Pool holds the workspaces of all clients. It is safe for concurrent use.
type Pool struct {
	Options

	life     context.Context
	end      context.CancelFunc
	released wait.Signal

	mu   sync.Mutex // also guards the workspaces
	open map[*Workspace]bool
	// memories are those of the stateless clients, which outlive each workspace.
	memories map[string]*guard.Memory
}

// NewPool returns a pool with no clients.
func NewPool(o Options) *Pool {
	p := &Pool{Options: o, open: map[*Workspace]bool{}, memories: map[string]*guard.Memory{}}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

// Life ends when the pool's runs are to stop.
func (p *Pool) Life() context.Context { return p.life }

// StopRuns returns when all have let go of their workspaces.
func (p *Pool) StopRuns() {
	p.end()
	_ = p.released.Until(context.Background(), func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return !slices.ContainsFunc(slices.Collect(maps.Keys(p.open)), func(w *Workspace) bool { return len(w.sessionRuns) > 0 })
	})
}

type clientKind int

const (
	// local is the process's one client: on stdio, or one of our commands.
	local clientKind = iota
	// connected has an MCP session over HTTP.
	connected
	// stateless has no identity. Its workspace is found by a session or run that a call names.
	stateless
)

// Source gives a call its workspace, by the session and run that it names, if any. The call must release it.
type Source interface {
	Enter(session, run string) (w *Workspace, release func())
}

func (p *Pool) add(kind clientKind, client string) *Workspace {
	w := &Workspace{
		ID: guard.NewID("w"), Requests: human.NewRequests(p.HandoffTimeout), Client: client, pool: p, kind: kind,
		sessions: map[string]*Session{}, runs: map[string]bool{}, sessionUsers: map[string]int{}, sessionRuns: map[string]int{}, used: time.Now(),
	}
	w.life, w.end = context.WithCancel(context.Background())
	if kind == stateless {
		w.Memory = p.memoryOf(client)
	} else {
		w.Memory = guard.NewMemory()
		w.Requests.Standing.Memory = w.Memory
	}
	if p.Views != nil {
		w.Requests.OnApproval = p.Views.OfferApproval
	}
	p.open[w] = true
	return w
}

// Local returns a workspace for the process's own client.
func (p *Pool) Local() *Workspace {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.add(local, "")
}

// Connect returns a workspace for a new MCP session, which closes itself when it has been idle too long.
func (p *Pool) Connect(name string) (*Workspace, error) {
	isFull := func() bool { return p.countLocked().Clients >= maxClients }
	p.evict(isFull, func(*Workspace) bool { return true })
	p.mu.Lock()
	defer p.mu.Unlock()
	if isFull() {
		return nil, fault.New(fault.TooLarge, "%d clients are connected, which is the limit", maxClients)
	}
	w := p.add(connected, name+guard.NewID("#")[:10])
	if p.IdleTimeout > 0 {
		w.idle = time.AfterFunc(p.IdleTimeout, w.expire)
	}
	return w, nil
}

// Stateless returns the source for a client that has no MCP session. An id is all the proof that it
// can give; its name only keeps an id that was pasted into another program from working there.
func (p *Pool) Stateless(name string) Source { return byHandle{p, name + "#"} }

type byHandle struct {
	pool   *Pool
	client string
}

func (h byHandle) Enter(session, run string) (*Workspace, func()) {
	h.pool.mu.Lock()
	defer h.pool.mu.Unlock()
	for w := range h.pool.open {
		if w.Client == h.client && (w.sessions[session] != nil || session == "" && w.runs[run]) {
			return w, w.retainLocked(session, "")
		}
	}
	w := h.pool.add(stateless, h.client)
	return w, w.retainLocked(session, "")
}

// Inherits reports whether the workspace may take over a run that was stored for a client. A client that
// reconnects gets the runs of its earlier connection, or its prompt would be sent twice.
func (w *Workspace) Inherits(client string) bool {
	if client == w.Client || client == w.Owner() {
		return true
	}
	if id, isLocal := strings.CutPrefix(client, localPrefix); isLocal && !strings.Contains(id, "#") {
		return w.kind == local && (w.pool.IsConnected == nil || !w.pool.IsConnected(id))
	}
	cut := strings.LastIndexByte(client, '#') + 1
	if cut == 0 || cut == len(client) || w.Client[:strings.LastIndexByte(w.Client, '#')+1] != client[:cut] {
		return false
	}
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	for other := range w.pool.open {
		if other.Client == client {
			return other.hasLeft()
		}
	}
	return true
}

// evict closes clients that left without disconnecting, least recently used first, while a limit is reached.
func (p *Pool) evict(isFull func() bool, usesSlot func(*Workspace) bool) {
	for {
		var oldest *Workspace
		p.mu.Lock()
		if isFull() {
			for w := range p.open {
				if w.hasLeft() && !w.isPending() && usesSlot(w) && (oldest == nil || w.used.Before(oldest.used)) {
					oldest = w
				}
			}
		}
		p.mu.Unlock()
		if oldest == nil {
			return
		}
		oldest.Close()
	}
}

// Counts counts what all clients have.
type Counts struct {
	// Clients have an MCP session over HTTP.
	Clients int
	// Opened and Default count the two kinds of session.
	Opened, Default int
	Runs, Waits     int
}

// Count returns the current totals.
func (p *Pool) Count() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.countLocked()
}

func (p *Pool) countLocked() (c Counts) {
	for w := range p.open {
		if w.kind == connected {
			c.Clients++
		}
		if c.Opened += len(w.sessions); w.sessions[DefaultSession] != nil {
			c.Opened--
			c.Default++
		}
		c.Runs += len(w.runs)
		c.Waits += len(w.Requests.Pending(""))
	}
	return c
}

// Close ends every workspace.
func (p *Pool) Close() {
	for _, w := range p.Workspaces() {
		w.Close()
	}
}

// Workspaces returns those that are open.
func (p *Pool) Workspaces() []*Workspace {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.open))
}
