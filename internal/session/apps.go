package session

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
)

const (
	// These bound the wait for an app's first window, and for one after a restart. Clients give up on a call after
	// a minute.
	launchTimeout, restartTimeout = 50 * time.Second, 20 * time.Second
	// returnTimeout is how long after a restart's first window the previously current one may reappear.
	returnTimeout = 2 * time.Second
)

// appWindows is the state that keeps the session's tabs in step with an app's windows.
type appWindows struct {
	// syncing is held while windows are added as tabs or removed.
	syncing sync.Mutex
	lost    lostWindow
}

// App returns the app that the session is on, or nil. One that has ended stays, for its state and its output.
func (s *Session) App() *electron.App {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.app
}

// AppOf is Session.App for the guard. It opens no session.
func (w *Workspace) AppOf(id string) guard.App {
	w.pool.mu.Lock()
	s := w.sessions[cmp.Or(id, DefaultSession)]
	w.pool.mu.Unlock()
	if s != nil {
		if app := s.App(); app != nil {
			return app
		}
	}
	return nil
}

// MoveToApp calls start, and makes that app's windows the session's tabs. An app that the session was on is
// stopped first, as it may allow only one instance. Other tabs close once there is a window.
func (s *Session) MoveToApp(ctx context.Context, start func(context.Context) (*electron.App, error)) (*electron.App, error) {
	release, err := s.Reserve(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	ctx, cancel := wait.Either(ctx, s.life)
	defer cancel()
	s.dropApp()
	app, err := start(ctx)
	if err != nil {
		return nil, err
	}
	if err := app.AwaitWindow(ctx, launchTimeout); err != nil {
		app.Stop()
		return nil, err
	}
	s.replaceTabs(app)
	if err := s.life.Err(); err != nil { // Close may have looked for the app before it was there
		s.dropApp()
		return nil, err
	}
	s.Browser().StopIfUnused()
	s.syncWindows(app)
	go func() {
		for {
			select {
			case <-s.syncWindows(app):
			case <-app.Finished():
				return
			}
		}
	}()
	return app, nil
}

// LeaveApp stops the session's app, and reports which that was. The session goes back to its browser.
func (s *Session) LeaveApp(ctx context.Context) (*electron.App, error) {
	release, err := s.lock(ctx, "")
	if err != nil {
		return nil, err
	}
	defer release()
	app := s.App()
	if app != nil {
		for _, r := range s.handoffs() {
			r.Cancel()
		}
		s.dropApp()
	}
	return app, nil
}

func (s *Session) dropApp() {
	if app := s.App(); app != nil {
		app.Stop()
		s.replaceTabs(nil)
	}
}

// replaceTabs closes the session's tabs, and sets the app that supplies the next ones.
func (s *Session) replaceTabs(app *electron.App) {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	s.mu.Lock()
	old := s.tabs
	s.app, s.page, s.tabs, s.conversation = app, nil, nil, Conversation{}
	s.mu.Unlock()
	for _, t := range old {
		t.Close()
	}
}

// syncWindows adds the app's new windows as tabs, and returns a channel that closes when there are more.
func (s *Session) syncWindows(app *electron.App) <-chan struct{} {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	windows, changed := app.Shown()
	for _, window := range windows {
		if s.App() != app || slices.ContainsFunc(s.Tabs(), func(t Tab) bool { return t.Tab == window }) {
			continue
		}
		current := s.Page()
		if current != nil && current.Err() != nil {
			s.lost = lostWindow{pageOf(current.Tab), time.Now().Add(returnTimeout)}
		}
		isBack := s.lost.page == pageOf(window) && time.Now().Before(s.lost.until)
		if t, err := s.addTab(s.life, dom.New(window)); err == nil && (current == nil || isBack) {
			s.Select(t)
			s.lost = lostWindow{}
		}
	}
	return changed
}

// lostWindow is the window that was current when the app restarted. It is selected again if its page is back in
// time.
type lostWindow struct {
	page  string
	until time.Time
}

func pageOf(window *tab.Tab) string {
	address, _, _ := strings.Cut(window.Document().URL, "#")
	return address
}

// AwaitWindow blocks while the session's app, if it is on one, restarts.
func (s *Session) AwaitWindow(ctx context.Context) error {
	app := s.App()
	if app == nil {
		return nil
	}
	for {
		if err := app.AwaitWindow(ctx, restartTimeout); err != nil {
			return err
		}
		changed := s.syncWindows(app)
		s.syncing.Lock()
		left := time.Until(s.lost.until)
		s.syncing.Unlock()
		if left <= 0 {
			return nil
		}
		select {
		case <-changed:
		case <-time.After(left):
		}
	}
}
