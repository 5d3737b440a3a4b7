// Package tab tracks the tabs of one connected browser: their navigation, frames, popups, dialogs and downloads.
// Every document request is paused here until the guard has admitted it.
package tab

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
)

const blank = "about:blank"

// ErrClosed is the cause of a tab that was closed, by us, its page or the human.
var ErrClosed = fault.New(fault.BrowserCrashed, "the tab was closed").Try("call again, which opens a new one")

// Config says how a browser's tabs are run.
type Config struct {
	// Guards returns those of the clients that use the browser, and at least one. What belongs to no tab must pass them all.
	Guards      func() []*guard.Guard
	Proxy       *netgate.Proxy
	DownloadDir string
	// KnownHosts returns domains and origins that the policy may allow.
	KnownHosts func() []string
	// Timeout is for a page to answer one command, or to load. The browser itself gets half as long.
	Timeout time.Duration

	// Windowless says that the human cannot see the tabs. For a remote browser it is detected.
	Windowless bool
	// Remote is nil for a browser that we started. App is set if the remote browser is an Electron app.
	Remote *Remote
	App    *App
	// EndProcess, unless nil, ends the browser's process, and Release frees what it held.
	EndProcess func(grace time.Duration)
	Release    func()
}

// Connection is one running browser. It is safe for concurrent use.
type Connection struct {
	Config
	// Version is the product and its version, as the browser gives them.
	Version string

	remote    *remoteState // nil for a browser that we started
	transport devtools.Transport
	client    *devtools.Client

	life    context.Context
	cancel  context.CancelCauseFunc
	stopped sync.Once
	// noSocketRules is set for a browser that is too old to take rules for WebSockets.
	noSocketRules atomic.Bool
	// newWindows counts the app's windows that no call has reported yet.
	newWindows atomic.Int32
	// transfers are the downloads in progress. Only dispatch uses the map.
	transfers map[string]*transfer
	// sparing is held while a spare tab is made.
	sparing sync.Mutex

	mu               sync.Mutex
	byTarget         map[proto.TargetTargetID]*Tab // also maps each popup to its opener
	bySession        map[proto.TargetSessionID]*Tab
	sessionListeners map[proto.TargetSessionID]func(*cdp.Event)
	// spare is a blank tab. It keeps the browser open when the last of ours closes.
	spare proto.TargetTargetID
}

// Connect takes control of a browser, and starts intercepting its requests before any tab is opened. The
// connection ends with life. If Connect fails, it has closed everything in config.
func Connect(ctx, life context.Context, transport devtools.Transport, config Config) (*Connection, error) {
	b := &Connection{
		Config: config, transport: transport, client: devtools.NewClient(transport),
		byTarget: map[proto.TargetTargetID]*Tab{}, bySession: map[proto.TargetSessionID]*Tab{},
		sessionListeners: map[proto.TargetSessionID]func(*cdp.Event){}, transfers: map[string]*transfer{},
	}
	b.life, b.cancel = context.WithCancelCause(life)
	setUp := b.setUpLocal
	if b.Remote != nil {
		b.remote, setUp = &remoteState{frames: map[proto.PageFrameID]bool{}, origins: map[string]bool{}}, b.setUpRemote
	}
	go func() {
		b.client.Receive(b.dispatch)
		b.cancel(devtools.ErrCrashed)
	}()
	c := devtools.Link{Ctx: ctx, Client: b.client, Life: b.life, Timeout: time.Minute}
	version, err := proto.BrowserGetVersion{}.Call(c)
	if err == nil {
		b.Version, err = version.Product, setUp(c, version)
	}
	if err != nil {
		b.Close(0)
		return nil, err
	}
	context.AfterFunc(b.life, func() { b.Close(0) })
	go wait.Every(b.life, time.Minute, b.recordRefusals)
	go wait.Every(b.life, b.Timeout/6, b.checkAlive)
	if b.App != nil {
		context.AfterFunc(b.life, func() { b.App.crashed.Store(false) })
		go wait.Every(b.life, time.Second, b.findWindows)
	}
	return b, nil
}

func (b *Connection) setUpLocal(c devtools.Link, _ *proto.BrowserGetVersionResult) error {
	err := errors.Join(
		proto.FetchEnable{HandleAuthRequests: true, Patterns: []*proto.FetchRequestPattern{{ResourceType: proto.NetworkResourceTypeDocument}}}.Call(c),
		proto.TargetSetDiscoverTargets{Discover: true}.Call(c),
		b.interceptDownloads(c, ""),
	)
	if err != nil {
		return err
	}
	pages, err := pagesOf(c)
	for _, page := range pages {
		if page.URL == blank || page.URL == "" {
			b.spare = page.TargetID
		}
	}
	return err
}

// unowned returns a scope for what belongs to no call, such as a tab that the human opened.
func (b *Connection) unowned() *guard.Scope { return b.backgroundOf(b.Guards()[0]) }

func (b *Connection) backgroundOf(g *guard.Guard) *guard.Scope {
	if b.App != nil {
		return g.BackgroundIn(b.App)
	}
	return g.Background("browser")
}

// Recheck applies rules that have changed to what the browser has open.
func (b *Connection) Recheck() {
	b.Proxy.Recheck(b.life)
	if b.remote != nil {
		b.seedSockets(b.life)
		b.remote.configuring.Lock()
		defer b.remote.configuring.Unlock()
		b.sendSocketRulesToAll()
		return
	}
	contexts := map[proto.BrowserBrowserContextID]bool{"": true}
	b.mu.Lock()
	for _, t := range b.byTarget {
		contexts[t.context] = true
	}
	b.mu.Unlock()
	for in := range contexts {
		_ = b.interceptDownloads(b.link(b.life), in) // each download is admitted whatever comes of this
	}
}

// Life ends when the browser has exited or been disconnected.
func (b *Connection) Life() context.Context { return b.life }

func (b *Connection) link(ctx context.Context) devtools.Link {
	return devtools.Link{Ctx: ctx, Life: b.life, Client: b.client, Timeout: b.Timeout, OnHang: func() { b.cancel(errBrowserHung) }}
}

// Close saves the cookies of a browser that we started, asks it to close, and returns when its process has
// exited and the profile is free. It only disconnects from a remote browser.
func (b *Connection) Close(grace time.Duration) {
	b.stopped.Do(func() {
		if b.life.Err() != nil {
			grace = 0
		}
		if grace > 0 {
			ctx, cancel := context.WithTimeout(context.Background(), grace)
			if b.remote != nil {
				b.disconnect(b.link(ctx))
			} else {
				b.SaveCookies(ctx)
				_ = proto.BrowserClose{}.Call(b.link(ctx))
			}
			cancel()
		}
		if b.EndProcess != nil {
			b.EndProcess(grace)
		}
		b.cancel(devtools.ErrCrashed)
		_ = b.transport.Close()
		if b.App == nil { // an app's proxy outlasts a restart
			b.Proxy.Close()
		}
		if b.recordRefusals(); b.Release != nil {
			b.Release()
		}
	})
}

// dispatch hands out the browser's events in order. Replies wait behind it, so no handler may
// call the browser except from a goroutine of its own.
func (b *Connection) dispatch(event *cdp.Event) {
	if event.SessionID == "" {
		b.handle(event)
		return
	}
	b.mu.Lock()
	tab, listen := b.bySession[proto.TargetSessionID(event.SessionID)], b.sessionListeners[proto.TargetSessionID(event.SessionID)]
	b.mu.Unlock()
	if tab != nil {
		tab.handle(event)
		tab.notifyObserver(event)
	} else if listen != nil {
		listen(event)
	}
}

func (b *Connection) handle(event *cdp.Event) {
	devtools.On(event, func(e *proto.FetchRequestPaused) { go b.checkRequest(e) })
	devtools.On(event, func(e *proto.FetchAuthRequired) { go b.answerChallenge(e) })
	b.trackDownloads(event)
	devtools.On(event, func(e *proto.TargetTargetCreated) {
		if b.App != nil {
			b.adoptWindow(e.TargetInfo)
		} else {
			b.adoptPopup(e.TargetInfo)
		}
	})
	devtools.On(event, func(e *proto.TargetTargetCrashed) {
		if b.App != nil {
			b.App.crashed.Store(true)
		}
		b.targetGone(e.TargetID, fault.New(fault.BrowserCrashed, "the tab has crashed").Try("call again, which opens a new one"))
	})
	devtools.On(event, func(e *proto.TargetTargetDestroyed) {
		b.targetGone(e.TargetID, ErrClosed)
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.byTarget, e.TargetID)
	})
}

func (b *Connection) targetGone(target proto.TargetTargetID, cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spare == target {
		b.spare = ""
	}
	if tab := b.byTarget[target]; tab != nil && tab.target == target {
		tab.cancel(cause)
	} else if tab != nil {
		tab.dropPopup(target)
	}
}
