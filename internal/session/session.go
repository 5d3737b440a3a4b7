package session

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/capture"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

// Session is one tab or more that last from call to call. One call or run drives it at a time.
type Session struct {
	ID string
	// refs counts the refs that have been given out, so that none ever names a second element.
	refs    atomic.Int64
	History History
	// Paging keeps a page's long text from one of its parts to the next.
	Paging atomic.Pointer[Reading]
	// Inspector is nil unless the workspace inspects.
	Inspector *capture.Inspector

	workspace *Workspace
	opened    time.Time
	turn      chan struct{}
	life      context.Context
	end       context.CancelFunc

	// gathering is held while an app's windows become tabs, or cease to be.
	gathering sync.Mutex
	missed    missedWindow

	mu            sync.Mutex
	app           *electron.App // unless nil, its windows are the tabs
	browser       *browser.Manager
	options       tab.Options
	idle, metered *time.Timer
	page          *dom.Page // the current tab's
	tabs          []Tab
	lastTab       int
	runID         string // of the run that has the turn
	conversation  Conversation
	away          []context.CancelFunc // see untilPassed
}

// Conversation is the chat that a session's last prompt went to.
type Conversation struct {
	Provider string
	URL      string // empty while it has no lasting address
	// Showing says that the tab has stayed on it since.
	Showing bool
}

// Excerpt is a part of one document of one tab.
type Excerpt struct {
	Page              *dom.Page
	Serial            int
	Address, Selector string
}

// Reading is the screened text of an Excerpt.
type Reading struct {
	From Excerpt
	screening.Result
	// URL is where the page was when it was read.
	URL    string
	Frames int
}

// Key tells the session from every other client's, which its id does not.
func (s *Session) Key() string { return s.workspace.Client + s.ID }

// Life ends when the session is closed.
func (s *Session) Life() context.Context { return s.life }

// Take waits for the session's turn and returns its page, in a new tab if the old one has gone.
// A run names itself, so that calls behind it are told at once. The caller must call release.
func (s *Session) Take(ctx context.Context, runID string) (p *dom.Page, release func(), err error) {
	if runID != "" && s.App() != nil {
		return nil, nil, fault.New(fault.InvalidArgument, "session %s is on an app, whose windows cannot take a prompt", s.ID).Try("leave out session_id")
	}
	if release, err = s.takeTurn(ctx, runID); err != nil {
		return nil, nil, err
	}
	// Whoever moves the tab on has given up on the wall, or the dialog, that it showed.
	for _, h := range s.walls() {
		h.Cancel()
	}
	s.lookAgain()
	if err := s.AwaitWindow(ctx); err != nil {
		release()
		return nil, nil, err
	}
	if p = s.Page(); p == nil || p.Err() != nil {
		var opened Tab
		opened, err = s.NewTab(ctx)
		p = opened.Page
	} else {
		err = p.Attend(ctx, false)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return p, release, nil
}

func (s *Session) takeTurn(ctx context.Context, runID string) (release func(), err error) {
	if other := s.RunID(); other != "" && runID == "" {
		return nil, cmp.Or[error](s.checkHandedOver(),
			fault.New(fault.Busy, "the session's tab is in use by run %s", other).Try("wait for it with webpuppet_result, or cancel it"))
	}
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	setRun := func(id string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.runID = id
	}
	setRun(runID)
	return func() {
		setRun("")
		s.touch()
		<-s.turn
	}, nil
}

// Reserve waits for the session's turn, which is refused while the human has its tab. The caller must call release.
func (s *Session) Reserve(ctx context.Context) (release func(), err error) {
	if release, err = s.takeTurn(ctx, ""); err != nil {
		return nil, err
	}
	if err := s.checkHandedOver(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// Borrow returns the page as it is. A call that does not act may read beside a run. The caller must call release.
func (s *Session) Borrow(ctx context.Context, acts bool) (p *dom.Page, release func(), err error) {
	if release, err = s.Reserve(ctx); fault.Is(err, fault.Busy) && !acts {
		release = func() {}
	} else if err != nil {
		return nil, nil, err
	} else {
		s.lookAgain()
	}
	switch err, p = s.AwaitWindow(ctx), s.Page(); {
	case err != nil:
	case p != nil && p.Err() != nil:
		err = fault.From(p.Err()).Try("open the page again with webpuppet_navigate")
	case p == nil || p.Document().Serial == 0:
		err = fault.New(fault.NotFound, "no page is open in this session").Try("open one with webpuppet_navigate")
	default:
		return p, release, nil
	}
	release()
	return nil, nil, err
}

func (s *Session) checkHandedOver() error {
	walls := s.walls()
	if len(walls) == 0 {
		return nil
	}
	return fault.New(fault.Paused, "the tab shows %s and belongs to the human until that is dealt with", walls[0].Challenge().Kind).
		Try("webpuppet_intervention_status shows the wait, and webpuppet_intervention_complete ends it")
}

// HandedOver reports whether the tab is waiting for the human.
func (s *Session) HandedOver() bool { return len(s.walls()) > 0 }

func (s *Session) walls() (walls []*human.Request) {
	for _, h := range s.workspace.Requests.Pending(s.ID) {
		if !h.IsPause() {
			walls = append(walls, h)
		}
	}
	return walls
}

// HandOver gives the page to the human until its wall has gone, and does not wait for that.
func (s *Session) HandOver(scope *guard.Scope, p *dom.Page, site providers.Manifest, wall intervention.Challenge) *human.Request {
	h := s.workspace.HandOver(s.life, scope, p, site, human.Handoff{Session: s.ID, Challenge: wall})
	go func() { _ = h.Await(s.life) }() // how it ended is in the hold's state and in the log
	return h
}

// HandOver brings a page before the human and starts the wait, which the caller must Await.
func (w *Workspace) HandOver(ctx context.Context, scope *guard.Scope, p *dom.Page, site providers.Manifest, wall human.Handoff) *human.Request {
	wall.Provider, wall.SiteName, wall.Headless, wall.Blocked = site.ID, site.Name, p.Headless(), p.Blocked
	if wall.Check == nil {
		wall.Check = p.StillBlocked(site, wall.Challenge)
	}
	_ = p.Attend(ctx, false)
	pending := w.Requests.HandOver(scope, wall)
	w.lookAway(pending, func(s *Session) bool { return s.ID == wall.Session })
	w.pool.Views.Offer(ctx, scope, pending, p)
	return pending
}

// LostAddress returns where the session's tab was when it went with its browser, or "" while it is there.
// An app opens its own windows again.
func (s *Session) LostAddress() string {
	if p := s.Page(); s.App() == nil && p != nil && p.Err() != nil && p.Document().Serial > 0 {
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

// RunID names the run that is using the tab, if any.
func (s *Session) RunID() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runID
}

// Conversation returns the chat that a prompt in this session would continue.
func (s *Session) Conversation() Conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conversation
}

// SetConversation is for whoever has the turn.
func (s *Session) SetConversation(c Conversation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conversation = c
}
