package session

import (
	"context"
	"slices"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
)

const maxTabs = 16

// Tab is one of a session's pages. Its number is never used again in that session.
type Tab struct {
	*dom.Page
	Number int
}

var errTooManyTabs = fault.New(fault.TooLarge, "the session has %d tabs, which is the limit", maxTabs).Try("close one with webpuppet_tabs")

// Tabs returns the session's tabs, oldest first.
func (s *Session) Tabs() []Tab {
	s.prune()
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.tabs)
}

// prune forgets the tabs that have gone. The current one gives way to another if there is one, and
// else stays, for its address.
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

// keep adds a page, or closes it if the session has ended.
func (s *Session) keep(ctx context.Context, p *dom.Page) (Tab, error) {
	if s.Inspector != nil {
		s.Inspector.Watch(ctx, p.Tab)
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

// The methods below are for whoever has the turn.

// NewTab opens a blank tab, and makes it the current one.
func (s *Session) NewTab(ctx context.Context) (Tab, error) {
	options := s.options // which changes only with the turn
	if s.App() != nil {
		return Tab{}, fault.New(fault.InvalidArgument, "only the app can open its windows").Try("use its own controls, or another session for a web page")
	}
	if len(s.Tabs()) >= maxTabs {
		return Tab{}, errTooManyTabs
	}
	if p := s.Page(); p != nil && p.Err() == nil {
		options.Beside = p.Tab
	}
	opened, err := s.Browser().Open(ctx, options)
	if err != nil {
		return Tab{}, err
	}
	t, err := s.keep(ctx, dom.New(opened))
	if err == nil {
		s.Select(t)
	}
	return t, err
}

// Adopt makes a window that a page has opened a tab of the session, behind the current one.
func (s *Session) Adopt(ctx context.Context, opener, window *dom.Page) (Tab, error) {
	if len(s.Tabs()) >= maxTabs {
		opener.ClosePopup(ctx, window.Tab)
		return Tab{}, errTooManyTabs
	}
	if !s.Browser().Adopt(opener.Tab, window.Tab) {
		return Tab{}, fault.New(fault.NotFound, "the new tab has closed itself")
	}
	return s.keep(ctx, window)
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
