package session

import (
	"context"
	"slices"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/attach"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

const maxTabs = 16

// Tab is one of a session's pages. Its number is never used again in that session.
type Tab struct {
	*dom.Page
	Number int
}

// tabSet is a session's tabs, and the browser in which they open.
type tabSet struct {
	browser   *browser.Manager
	options   tab.Options
	tabs      []Tab
	page      *dom.Page // the current tab's
	lastTab   int
	emulation tab.Emulation
}

var errTooManyTabs = fault.New(fault.TooLarge, "the session has %d tabs, which is the limit", maxTabs).Try("close one with webpuppet_tabs")

// Tabs returns the session's tabs, oldest first.
func (s *Session) Tabs() []Tab {
	s.prune()
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.tabs)
}

// prune forgets the tabs that have gone. If the current one has, another is selected; if there is no other, it
// stays, for its address.
func (s *Session) prune() {
	s.mu.Lock()
	var gone []Tab
	if len(s.tabs) > 1 {
		for _, t := range s.tabs {
			if s.page.Err() != nil && t.Err() == nil {
				s.page, s.conversation.Showing = t.Page, false
			}
		}
		s.tabs = slices.DeleteFunc(s.tabs, func(t Tab) bool {
			dead := t.Page != s.page && t.Err() != nil
			if dead {
				gone = append(gone, t)
			}
			return dead
		})
	}
	s.mu.Unlock()
	for _, t := range gone {
		t.Close()
	}
}

// addTab adds a page, or closes it if the session has ended.
func (s *Session) addTab(ctx context.Context, p *dom.Page) (Tab, error) {
	if err := p.Emulate(ctx, s.Emulation()); err != nil {
		p.Close()
		return Tab{}, err
	}
	if s.Capture != nil {
		s.Capture.Watch(ctx, p.Tab)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		p.Close()
		return Tab{}, fault.New(fault.NotFound, "session %s was closed", s.ID)
	}
	s.lastTab++
	p.Refs = &s.refs
	s.tabs = append(s.tabs, Tab{p, s.lastTab})
	return s.tabs[len(s.tabs)-1], nil
}

// The methods below need the session's lock.

// NewTab opens a blank tab, and makes it the current one.
func (s *Session) NewTab(ctx context.Context) (Tab, error) {
	options := s.options // changes only under the session's lock
	if s.App() != nil {
		return Tab{}, fault.New(fault.InvalidArgument, "only the app can open its windows").Try("use its own controls, or another session for a web page")
	}
	if len(s.Tabs()) >= maxTabs {
		return Tab{}, errTooManyTabs
	}
	if p := s.Page(); p != nil && p.Err() == nil {
		options.Beside = p.Tab
	}
	opened, err := s.Browser().Open(s.whileQueued(ctx), options, s)
	if err != nil {
		return Tab{}, err
	}
	t, err := s.addTab(ctx, dom.New(opened))
	if err == nil {
		s.Select(t)
	}
	return t, err
}

// Adopt adds a page's popup to the session's tabs, without selecting it.
func (s *Session) Adopt(ctx context.Context, opener, window *dom.Page) (Tab, error) {
	if len(s.Tabs()) >= maxTabs {
		opener.ClosePopup(ctx, window.Tab)
		return Tab{}, errTooManyTabs
	}
	if !s.Browser().Adopt(opener.Tab, window.Tab, s) {
		return Tab{}, fault.New(fault.NotFound, "the new tab has closed itself")
	}
	return s.addTab(ctx, window)
}

// Select makes a tab the current one.
func (s *Session) Select(t Tab) {
	s.mu.Lock()
	changed := s.page != t.Page
	if changed && s.page != nil && s.page.Err() == nil {
		s.conversation = Conversation{}
	}
	s.page, s.conversation.Showing = t.Page, s.conversation.Showing && !changed
	s.mu.Unlock()
	s.prune()
}

// CloseTab closes a tab. With its last one gone, the session is as if it had never had any.
func (s *Session) CloseTab(ctx context.Context, t Tab) error {
	if app := s.App(); app != nil {
		return app.CloseWindow(ctx, t.Tab)
	}
	t.Close()
	s.prune()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.page == t.Page {
		s.page, s.tabs, s.conversation = nil, nil, Conversation{}
	}
	return nil
}

// LostAddress returns the last address of a tab that was lost with its browser, or "" while the tab lives. It is
// also "" for an app, which reopens its own windows.
func (s *Session) LostAddress() string {
	if p := s.Page(); s.App() == nil && p != nil && p.Err() != nil && p.Document().Generation > 0 {
		return p.Document().URL
	}
	return ""
}

// Page is the session's page, or nil before its first use.
func (s *Session) Page() *dom.Page {
	s.prune()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.page
}

// Browser returns the browser in which the session's tabs open.
func (s *Session) Browser() *browser.Manager {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.browser
}

// Isolated reports whether the session goes without its browser's sign-ins.
func (s *Session) Isolated() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.options.Isolated
}

// MoveTo gives the session a blank tab in another browser. Its old tabs close only once that has opened.
func (s *Session) MoveTo(ctx context.Context, admission guard.Admission, endpoint *attach.Endpoint, isolated bool) (Tab, error) {
	release, err := s.Reserve(ctx)
	if err != nil {
		return Tab{}, err
	}
	defer release()
	if err := admission.Check(ctx, policy.AttachBrowser); err != nil {
		return Tab{}, err
	}
	next, options := s.workspace.pool.Browsers.Lease(endpoint, admission), tab.Options{Isolated: isolated}
	opened, err := next.Open(s.whileQueued(ctx), options, s)
	if err != nil {
		next.Release()
		return Tab{}, err
	}
	s.dropApp()
	old := s.Tabs()
	t, err := s.addTab(ctx, dom.New(opened))
	s.mu.Lock()
	if err == nil && s.life.Err() == nil {
		next, s.browser, s.options = s.browser, next, options
	}
	s.mu.Unlock()
	if err == nil {
		s.Select(t)
	}
	for _, t := range old {
		t.Close()
	}
	next.Release()
	return t, err
}
