// Package prompt carries a prompt from the call that asks to the stored answer, and never sends it twice.
package prompt

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/providers/adapter"
	"github.com/webpuppet/webpuppet/screening"
)

// joinWindow is how long an uncollected answer is returned for a repeat of its prompt.
const joinWindow = time.Hour

// Reading is what a request with no prompt reads.
type Reading string

// The readings.
const (
	LastAnswer Reading = ""
	AllTurns   Reading = "turns"
	Account    Reading = "account"
)

// Request is an admitted prompt, or with no Prompt a Reading.
type Request struct {
	Workspace *session.Workspace
	Session   *session.Session // nil for a tab of the run's own
	Scope     *guard.Scope
	Screen    *screening.Screen
	// LostSession names the session of a repeated call, which has gone with the host that had it.
	LostSession string
	// Repeated says that a host died after it was given this request.
	Repeated bool

	Site         providers.Manifest
	Prompt       string
	Conversation string
	Files        []guard.File
	Model        string
	Settings     adapter.Settings
	Reading      Reading
	// Inline has the files whose text is in the Prompt.
	Inline []guard.File
	// Notes are for the result.
	Notes []string
	// Folders has the artifacts, among which the answer's pictures and files are saved.
	Folders guard.Folders
}

// isTransient reports whether the run is removed from the store once it has been collected.
func (r Request) isTransient() bool { return r.Settings.Temporary || r.Reading != LastAnswer }

func (r Request) sessionID() string {
	if r.Session == nil {
		return r.LostSession
	}
	return r.Session.ID
}

func (r Request) key() string {
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q", []string{r.Site.ID, r.Site.URL, r.sessionID(), r.Conversation, r.Model, r.Prompt})
	if r.Settings != (adapter.Settings{}) || r.Reading != LastAnswer {
		_, _ = fmt.Fprintf(digest, "%#v %q", r.Settings, r.Reading)
	}
	for _, file := range guard.Sources(r.Files) {
		_, _ = fmt.Fprintf(digest, "%q %d %d", file.Path(), len(file.Bytes()), file.Modified().UnixNano())
	}
	if r.isTransient() {
		return store.TransientKey + hex.EncodeToString(digest.Sum(nil))
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// Manager runs prompts. It is safe for concurrent use.
type Manager struct {
	store       *store.Store
	conventions Conventions

	work *work.Manager

	// starting makes storing a run and starting it one step.
	starting sync.Mutex
	paged    atomic.Pointer[pagedRun]
}

// NewManager returns a Manager. When the work manager closes, a prompt that may have been sent stays unfinished in
// the store, to be recovered.
func NewManager(w *work.Manager, s *store.Store, conventions Conventions) *Manager {
	return &Manager{work: w, store: s, conventions: conventions}
}

// Start begins a run, or joins the one that already asks the same thing, and returns its id.
func (m *Manager) Start(ctx context.Context, req Request) (id string, joined bool, err error) {
	m.starting.Lock()
	defer m.starting.Unlock()
	fresh := store.Run{
		ID: guard.NewID("r"), Key: req.key(), Client: req.Workspace.Client, Provider: req.Site.ID,
		Conversation: req.Scope.Redact(req.Conversation), Prompt: req.Scope.Redact(req.Prompt),
	}
	if req.Settings.Temporary {
		fresh.Prompt = "(a temporary chat)"
	}
	if req.sessionID() != "" {
		fresh.Client = req.Workspace.Owner() // every client has a session named default
	}
	// A new run would go to another conversation, or send files again that have changed since.
	if req.Repeated && (req.LostSession != "" || len(req.Files)+len(req.Inline) > 0) {
		return m.rejoin(ctx, fresh.Key, req)
	}
	window := joinWindow
	if req.Prompt == "" {
		window = 0 // a conversation may have gone on since it was last read
	}
	row, err := m.store.Begin(ctx, fresh, window, req.Workspace.Inherits)
	if err != nil {
		return "", false, notSent(err)
	}
	if row.ID == fresh.ID {
		return row.ID, false, m.launch(row, req, false)
	}
	if r := m.work.Find(req.Workspace, row.ID); r != nil {
		r.Republish()
	}
	return row.ID, true, m.adopt(ctx, row, req, true)
}

// rejoin finds the run that a repeated request began, and starts no other.
func (m *Manager) rejoin(ctx context.Context, key string, req Request) (id string, joined bool, err error) {
	row, err := m.store.Uncollected(ctx, key, req.Workspace.Owner())
	if errors.Is(err, store.ErrNoRun) {
		return "", false, m.notRejoined(ctx, req)
	}
	if err != nil {
		return "", false, err
	}
	return row.ID, true, m.adopt(ctx, row, req, row.Submitting || req.LostSession == "")
}

// notRejoined says whether the prompt may have been sent with files that have changed since.
func (m *Manager) notRejoined(ctx context.Context, req Request) error {
	row, err := m.store.SentUncollected(ctx, req.Site.ID, req.Workspace.Owner(), func(stored store.Run) bool {
		return stored.Prompt == req.Scope.Redact(req.Prompt) || stored.IsTransient() || len(req.Inline) > 0
	})
	switch {
	case errors.Is(err, store.ErrNoRun):
		return fault.New(fault.Interrupted, "the host process stopped before this prompt was sent").Try("ask again")
	case err != nil:
		return err
	}
	return fault.New(fault.Interrupted, "the host process stopped, and this prompt may have been sent with its files as they were then").
		Try("do not send it again: webpuppet_result with run_id `%s` recovers that run", row.ID)
}

// notSent is for a failure that came before Send.
func notSent(err error) error {
	failure := fault.From(err)
	failure.Text += "; nothing was sent"
	return failure
}

// Find returns a client's stored run. Another client's is not found.
func (m *Manager) Find(ctx context.Context, w *session.Workspace, id string) (store.Run, error) {
	row, err := m.stored(ctx, id)
	if err == nil && !w.Inherits(row.Client) {
		return store.Run{}, errNoRun(id)
	}
	return row, err
}

// Visible yields the prompts that a client may see, newest first.
func (m *Manager) Visible(ctx context.Context, w *session.Workspace) iter.Seq2[store.Run, error] {
	return func(yield func(store.Run, error) bool) {
		for row, err := range m.store.Newest(ctx, nil) {
			if err == nil && (!w.Inherits(row.Client) || row.Prompt == "" || row.IsTransient()) {
				continue
			}
			if row.Status = StatusOf(m.store, row); !yield(row, err) {
				return
			}
		}
	}
}

// Conversation returns what a client may see of a run's conversation, oldest first.
func (m *Manager) Conversation(ctx context.Context, w *session.Workspace, of store.Run) ([]store.Run, error) {
	rows, err := m.store.Conversation(ctx, of)
	return slices.DeleteFunc(rows, func(row store.Run) bool { return !w.Inherits(row.Client) }), err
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
	return fault.New(fault.NotFound, "there is no run %.80q; old prompts are removed after --retention, and flows and tasks are kept only while their server runs", id)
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
	if !askedAgain && row.Submitting && strings.Contains(row.Prompt, secrets.Placeholder) {
		return fault.New(fault.Interrupted, "the server stopped during this run, and its prompt cannot be looked for in the conversation, because it held a secret that was not stored").
			Try("give the same prompt again, which recovers the run and sends nothing")
	}
	if ours, err := m.store.Adopt(ctx, row); !ours {
		return err
	}
	if !askedAgain {
		req.Prompt, req.Settings.Temporary = row.Prompt, row.IsTransient()
	}
	if !askedAgain || row.Submitting {
		req.Session, req.Conversation = nil, row.Conversation
	}
	return m.launch(row, req, row.Prompt != "" && (row.Submitting || !askedAgain))
}

func (m *Manager) launch(row store.Run, req Request, recovering bool) error {
	r := &run{
		Request: req, manager: m, recovering: recovering, submitting: row.Submitting, copies: row.Copies, conversation: row.Conversation,
	}
	pool := req.Workspace.Pool()
	r.overLimit = len(slices.DeleteFunc(m.work.Unfinished(pool), func(other *work.Run) bool { return other.Kind != work.Prompt })) >= pool.MaxPrompts
	if stored, err := ResultOf(row); err == nil && stored.Status == work.Unconfirmed {
		r.inherited = &stored
	}
	// Two prompts at once in one conversation would take each other's answers, and a session's go in order.
	spec := work.Spec{ID: row.ID, Kind: work.Prompt, Workspace: req.Workspace, Session: req.Session, Scope: req.Scope, Queues: true}
	if req.Conversation != "" && req.Prompt != "" {
		spec.Uses = append(spec.Uses, "prompts at "+req.Conversation)
	}
	if req.Session != nil {
		spec.Uses = append(spec.Uses, "prompts in "+req.Session.Key())
	}
	_, err := m.work.Start(spec, func(ctx context.Context, started *work.Run, scope *guard.Scope) {
		r.Run, r.Scope = started, scope
		r.execute(ctx)
	})
	return err
}

// Cancel stops one of the client's runs and waits for it to end. One that has ended is left as it is.
func (m *Manager) Cancel(ctx context.Context, w *session.Workspace, id string) error {
	if r := m.work.Find(w, id); r != nil {
		r.Cancel()
		return nil
	}
	row, err := m.stored(ctx, id)
	if err == nil && row.Status == store.Running {
		return fault.New(fault.Busy, "run %s goes on: it belongs to another client or process, which alone can cancel it", id)
	}
	return err
}
