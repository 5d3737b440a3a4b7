package browser

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/browser/profile"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
)

const blank = "about:blank"

var (
	errCrashed = fault.New(fault.BrowserCrashed, "the browser has gone").Try("call again, which starts a new one")
	// ErrClosed is the cause of a tab that was closed, by us, its page or the human.
	ErrClosed = fault.New(fault.BrowserCrashed, "the tab was closed").Try("call again, which opens a new one")
)

// instance is one running browser.
type instance struct {
	options  Options
	headless bool
	name     string
	version  string

	// A browser that we started has a profile and a process. In any other we are a guest.
	guest     *guest
	app       *Windows // set for a guest whose every window is ours
	profile   *profile.Profile
	proxy     *netgate.Proxy
	process   *process
	transport transport
	client    *cdp.Client
	release   func()
	// unowned judges the pages of tabs that the human opened.
	unowned *guard.Scope

	life    context.Context
	die     context.CancelCauseFunc
	stopped sync.Once
	// holdsNoSockets is set for a browser that is too old to take rules for WebSockets.
	holdsNoSockets atomic.Bool
	// newWindows counts those of an app that no call has told of.
	newWindows atomic.Int32
	// transfers are the downloads under way. Only dispatch uses the map.
	transfers map[string]*transfer

	mu        sync.Mutex
	byTarget  map[proto.TargetTargetID]*Tab // also holds each tab's popups
	bySession map[proto.TargetSessionID]*Tab
	taps      map[proto.TargetSessionID]func(*cdp.Event)
	// spare is a blank tab. It keeps the browser open when the last of ours closes.
	spare proto.TargetTargetID
}

func newInstance(o Options, headless bool, g *guard.Guard, proxy *netgate.Proxy) *instance {
	b := &instance{
		options: o, headless: headless, proxy: proxy, unowned: g.Background("browser"),
		byTarget: map[proto.TargetTargetID]*Tab{}, bySession: map[proto.TargetSessionID]*Tab{},
		taps: map[proto.TargetSessionID]func(*cdp.Event){}, transfers: map[string]*transfer{},
	}
	b.life, b.die = context.WithCancelCause(context.Background())
	return b
}

func (b *instance) link(ctx context.Context) link {
	return link{ctx: ctx, life: b.life, client: b.client, timeout: b.timeout(), hung: func() { b.die(errBrowserHung) }}
}

// shutDown asks our own browser to close, so that it saves its cookies, and returns when its process
// has gone and the profile is free. Any other browser it leaves.
func (b *instance) shutDown(grace time.Duration) {
	b.stopped.Do(func() {
		if b.life.Err() != nil {
			grace = 0
		}
		if grace > 0 {
			ctx, cancel := context.WithTimeout(context.Background(), grace)
			if b.guest != nil {
				b.leave(b.link(ctx))
			} else {
				_ = proto.BrowserClose{}.Call(b.link(ctx))
			}
			cancel()
		}
		if b.process != nil {
			b.process.end(grace)
			b.profile.ClearLock(b.process.cmd.Process.Pid)
		}
		b.die(errCrashed)
		if b.transport != nil {
			_ = b.transport.Close()
		}
		if b.app == nil { // whose proxy outlasts a restart
			b.proxy.Close()
		}
		b.recordRefusals()
		b.release()
	})
}

// dispatch hands out the browser's events in order. Replies wait behind it, so no handler may
// call the browser except from a goroutine of its own.
func (b *instance) dispatch() {
	for event := range b.client.Event() {
		if event.SessionID == "" {
			b.handle(event)
			continue
		}
		b.mu.Lock()
		tab, listen := b.bySession[proto.TargetSessionID(event.SessionID)], b.taps[proto.TargetSessionID(event.SessionID)]
		b.mu.Unlock()
		if tab != nil {
			tab.handle(event)
			tab.tellObserver(event)
		} else if listen != nil {
			listen(event)
		}
	}
	b.die(errCrashed)
}

func (b *instance) handle(event *cdp.Event) {
	on(event, func(e *proto.FetchRequestPaused) {
		if b.guest != nil {
			go b.judgeGuestRequest(e)
		} else {
			go b.judgeDocument(e)
		}
	})
	b.trackDownloads(event)
	on(event, func(e *proto.TargetTargetCreated) {
		if b.app != nil {
			b.adoptWindow(e.TargetInfo)
		} else {
			b.adoptPopup(e.TargetInfo)
		}
	})
	on(event, func(e *proto.TargetTargetCrashed) {
		if b.app != nil {
			b.app.setCrashed(true)
		}
		b.lose(e.TargetID, fault.New(fault.BrowserCrashed, "the tab has crashed").Try("call again, which opens a new one"))
	})
	on(event, func(e *proto.TargetTargetDestroyed) {
		b.lose(e.TargetID, ErrClosed)
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.byTarget, e.TargetID)
	})
}

// on calls handle if the event is of its type.
func on[E proto.Event](event *cdp.Event, handle func(*E)) {
	var name E
	if event.Method != name.ProtoEvent() {
		return
	}
	if e := new(E); json.Unmarshal(event.Params, e) == nil {
		handle(e)
	}
}

func (b *instance) lose(target proto.TargetTargetID, cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spare == target {
		b.spare = ""
	}
	if tab := b.byTarget[target]; tab != nil && tab.target == target {
		tab.die(cause)
	} else if tab != nil {
		tab.dropPopup(target)
	}
}
