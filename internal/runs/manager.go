// Package runs carries prompts from the call that asks to the stored answer. A run belongs to
// the process; a call only waits for it.
package runs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/workspace"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

const (
	// joinWindow is how long an answer that nobody collected stands in for asking again.
	joinWindow = time.Hour
	maxRuns    = 32
)

// Request is an admitted prompt. With no Prompt it reads the last answer of Conversation.
type Request struct {
	Workspace *workspace.Workspace
	Session   *workspace.Session // nil for a tab of the run's own
	Scope     *gate.Scope

	Site         providers.Manifest
	Prompt       string
	Conversation string
	Files        []string
	Model        string
}

func (r Request) sessionID() string {
	if r.Session == nil {
		return ""
	}
	return r.Session.ID
}

func (r Request) key() string {
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q", []string{r.Site.ID, r.Site.URL, r.sessionID(), r.Conversation, r.Model, r.Prompt})
	for _, path := range r.Files {
		if info, err := os.Stat(path); err == nil {
			_, _ = fmt.Fprintf(digest, "%q %d %d", path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// Manager runs prompts. It is safe for concurrent use.
type Manager struct {
	store       *store.Store
	screen      *screening.Screen
	conventions Conventions

	life    context.Context
	stop    context.CancelFunc
	working sync.WaitGroup
	// starting makes storing a run and listing it as active one step.
	starting sync.Mutex

	mu     sync.Mutex
	active map[string]*run

	paged atomic.Pointer[pagedRun]
}

// NewManager starts nothing.
func NewManager(s *store.Store, screen *screening.Screen, conventions Conventions) *Manager {
	m := &Manager{store: s, screen: screen, conventions: conventions, active: map[string]*run{}}
	m.life, m.stop = context.WithCancel(context.Background())
	return m
}

// Close stops every run. Those that may have been sent stay unfinished in the store, to be recovered.
func (m *Manager) Close() {
	m.starting.Lock()
	m.stop()
	m.starting.Unlock()
	m.working.Wait()
}

// Start begins a run, or joins the one that already asks the same thing, and returns its id.
func (m *Manager) Start(ctx context.Context, req Request) (id string, joined bool, err error) {
	m.starting.Lock()
	defer m.starting.Unlock()
	fresh := store.Run{
		ID: gate.NewID("r"), Key: req.key(), Client: req.Workspace.Client, Provider: req.Site.ID,
		Conversation: req.Scope.Redact(req.Conversation), Prompt: req.Scope.Redact(req.Prompt),
	}
	window := joinWindow
	if req.Prompt == "" {
		window = 0 // a conversation may have gone on since it was last read
	}
	row, err := m.store.Begin(ctx, fresh, window, req.Workspace.Inherits)
	if err != nil {
		return "", false, err
	}
	if row.ID == fresh.ID {
		m.launch(row, req, false)
		return row.ID, false, nil
	}
	if r := m.find(row.ID); r != nil {
		r.update(func() { r.untold = r.unconfirmed != nil }) // this caller has not had it
	}
	return row.ID, true, m.adopt(ctx, row, req, true)
}

// Find returns a client's stored run. Another's is not found.
func (m *Manager) Find(ctx context.Context, w *workspace.Workspace, id string) (store.Run, error) {
	row, err := m.stored(ctx, id)
	if err == nil && !w.Inherits(row.Client) {
		return store.Run{}, errNoRun(id)
	}
	return row, err
}

// ProviderAt names the provider whose site moved to an address after a prompt, if any did.
func (m *Manager) ProviderAt(ctx context.Context, address string) (string, error) {
	return m.store.ProviderAt(ctx, address)
}

func (m *Manager) stored(ctx context.Context, id string) (store.Run, error) {
	if kept := m.paged.Load(); kept != nil && kept.row.ID == id {
		return kept.row, nil
	}
	row, err := m.store.Get(ctx, id)
	if errors.Is(err, store.ErrNoRun) {
		err = errNoRun(id)
	}
	return row, err
}

func errNoRun(id string) error {
	return fault.New(fault.NotFound, "there is no run %.80q; old runs are removed after --retention", id)
}

// Recover takes over a run whose process has died, and does nothing to any other.
// The request gives the site and the means to read it.
func (m *Manager) Recover(ctx context.Context, row store.Run, req Request) error {
	m.starting.Lock()
	defer m.starting.Unlock()
	return m.adopt(ctx, row, req, false)
}

// adopt never sends a prompt that may have been sent. One that provably was not is sent only
// if it has been asked again.
func (m *Manager) adopt(ctx context.Context, row store.Run, req Request, askedAgain bool) error {
	if row.Status != store.Running || m.store.Alive(row.Owner) {
		return nil
	}
	if !askedAgain && row.Submitting && strings.Contains(row.Prompt, secrets.Mark) {
		return fault.New(fault.Interrupted, "the server stopped during this run, and its prompt cannot be looked for in the conversation, because it held a secret that was not stored").
			Try("give the same prompt again, which recovers the run and sends nothing")
	}
	if ours, err := m.store.Adopt(ctx, row); !ours {
		return err
	}
	if !askedAgain {
		req.Prompt = row.Prompt
	}
	if !askedAgain || row.Submitting {
		req.Session, req.Conversation = nil, row.Conversation
	}
	m.launch(row, req, row.Prompt != "" && (row.Submitting || !askedAgain))
	return nil
}

func (m *Manager) launch(row store.Run, req Request, recovering bool) {
	ctx, cancel := context.WithCancel(m.life)
	r := &run{
		Request: req, id: row.ID, manager: m, recovering: recovering, submitting: row.Submitting, copies: row.Copies,
		conversation: row.Conversation, cancel: cancel, done: make(chan struct{}), changed: make(chan struct{}),
	}
	if stored, err := ResultOf(row); err == nil && stored.Status == Unconfirmed {
		r.inherited = &stored
	}
	m.mu.Lock()
	unfinished := 0
	for _, other := range m.active {
		select {
		case <-other.done:
			continue
		default:
			unfinished++
		}
		// Two prompts at once in one conversation would take each other's answers, and a session's go in order.
		if req.Conversation != "" && other.Conversation == req.Conversation && req.Prompt != "" && other.Prompt != "" ||
			req.Session != nil && other.Session == req.Session {
			r.after = append(r.after, other.done)
			other.superseded.Store(true)
		}
	}
	r.crowded, m.active[r.id] = unfinished >= maxRuns, r
	m.mu.Unlock()
	req.Scope.HonourPauses(r.SafePoint)
	done, release := req.Scope.Extend(), req.Workspace.Keep(req.sessionID(), r.id)
	m.working.Go(func() {
		defer cancel()
		defer done()
		defer release()
		r.work(ctx)
	})
}

func (m *Manager) find(id string) *run {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.active[id]
}

func (m *Manager) forget(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.active, id)
}

// Cancel stops a run of this process and waits for it to end. One that has ended is left as it is.
func (m *Manager) Cancel(ctx context.Context, id string) error {
	r := m.find(id)
	if r == nil {
		row, err := m.stored(ctx, id)
		if err == nil && row.Status == store.Running {
			return fault.New(fault.Busy, "run %s belongs to another webpuppet-mcp process, which alone can cancel it", id)
		}
		return err
	}
	r.cancelled.Store(true)
	r.cancel()
	select {
	case <-r.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
