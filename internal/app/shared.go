package app

import (
	"context"
	"errors"
	"sync"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/human/localweb"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/work"
)

// Shared is what the clients of one process have in common. Only a host has more than one.
type Shared struct {
	Store *store.Store

	log     *audit.Log
	work    *work.Manager
	prompts *prompt.Manager
	slot    *browser.Slot
	web     *localweb.Server
	hosted  bool
	// clients has each *App as a key, with whether its client is still there.
	clients sync.Map

	reloading sync.Mutex
	watching  sync.Once
	opening   sync.Once
	life      context.Context
	end       context.CancelFunc
}

func newShared(paths Paths) (s *Shared, err error) {
	s = &Shared{Store: store.New(paths.Database()), work: work.NewManager(), slot: browser.NewSlot(), web: localweb.New(paths.Handoffs())}
	s.prompts = prompt.NewManager(s.work, s.Store, prompt.Conventions(paths.Conventions()))
	s.life, s.end = context.WithCancel(context.Background())
	s.log, err = audit.Open(paths.Audit())
	return s, err
}

// NewHost returns a Shared that clients Join. The caller must Close it, after their apps.
func NewHost(data string) (*Shared, error) {
	s, err := newShared(Paths{Data: data})
	s.hosted = true
	return s, err
}

// Join builds a client's app.
func (s *Shared) Join(origin Origin, lastGood RuleFiles) (*App, error) {
	s.reloadRules() // or the others' rules would be older than the newcomer's, and seem to differ
	a, err := build(origin, s, lastGood)
	if err == nil {
		a.Tell(a.rules.problem)
	}
	return a, err
}

func (s *Shared) isConnected(id string) bool {
	for a, connected := range s.clients.Range {
		if a.(*App).ID == id && connected.(bool) {
			return true
		}
	}
	return false
}

// ReleaseRuns lets another client take over this one's runs.
func (a *App) ReleaseRuns() { a.clients.Store(a, false) }

// Leave is for a client that has gone. It returns a function that waits for its runs, or nil if all have ended.
func (a *App) Leave() (awaitRuns func()) {
	a.ReleaseRuns()
	a.Workspace.Requests.Standing.Clear()
	for _, run := range a.work.Unfinished(a.Pool) {
		if run.Kind == work.Call { // it would only open a page that nobody is left to use, or do what nobody is left to want
			run.Cancel()
		}
	}
	if len(a.work.Unfinished(a.Pool)) == 0 {
		return nil
	}
	return func() {
		for runs := a.work.Unfinished(a.Pool); len(runs) > 0; runs = a.work.Unfinished(a.Pool) {
			a.Workspace.Abandon()
			<-runs[0].Done()
		}
	}
}

// Collect lets the prompts of some runs start new ones, now that their results have been delivered.
func (s *Shared) Collect(ctx context.Context, runs []string) (err error) {
	for _, id := range runs {
		_, failed := s.Store.SetCollected(ctx, id, true)
		err = errors.Join(err, failed)
	}
	return err
}

// StopWork stops every run. A prompt that may have been sent stays unfinished in the store, to be recovered.
func (s *Shared) StopWork() {
	s.end()
	s.work.Close()
}

// Close closes the database and the log.
func (s *Shared) Close() error {
	s.StopWork()
	s.web.Close()
	s.reloading.Lock()
	defer s.reloading.Unlock()
	return errors.Join(s.Store.Close(), s.log.Close())
}
