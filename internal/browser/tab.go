package browser

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
	"github.com/go-rod/stealth"

	"github.com/webpuppet/webpuppet/internal/guard"
)

// Tab is one page target. Its state may be read from any goroutine, but one caller at a time
// should drive it.
type Tab struct {
	browser *instance
	target  proto.TargetTargetID
	session proto.TargetSessionID
	context proto.BrowserBrowserContextID // set for an isolated tab, and shared with those beside it
	// proxied says that the tab's connections go through our proxy. Otherwise its requests are intercepted.
	proxied bool

	life                context.Context
	die                 context.CancelCauseFunc
	owned               bool // we opened it; a popup keeps the size that its page asked for
	closing, discarding sync.Once
	closed              func()
	popups              []*popup // oldest first; guarded by the browser's lock

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced whenever document changes
	scope    *guard.Scope
	provider string
	stealth  proto.PageScriptIdentifier // empty unless go-rod/stealth is loaded
	document Document
	showsOwn bool // the document is a page of the tab's app
	loading  loading
	hosts    map[string]int // requests by host and port
	// refusedPages holds the last few addresses that were refused only because no list names their hosts.
	refusedPages []string
	traffic      *Traffic
	frames       chan Frame
	chooser      chan proto.DOMBackendNodeID
	dragged      chan *proto.InputDragData
	children     map[proto.TargetSessionID]proto.TargetTargetID
	frameIDs     map[proto.PageFrameID]bool

	observer Observer
	below    map[proto.TargetSessionID]Target
	guide    PointerGuide

	attended bool
	dialog   *Dialog
	// underWay says that the top frame is loading.
	underWay bool
	// unstopped ends while a dialog is open, with that as its cause.
	unstopped context.Context
	stop      context.CancelCauseFunc

	events            Events
	awaited, answered map[string]time.Time
	downloadBegan     time.Time
}

func (b *instance) newTab() *Tab {
	t := &Tab{
		browser: b, scope: b.unowned, changed: make(chan struct{}), hosts: map[string]int{},
		document: Document{URL: blank, Parsed: true, Loaded: true}, closed: func() {},
		children: map[proto.TargetSessionID]proto.TargetTargetID{}, frameIDs: map[proto.PageFrameID]bool{},
		below: map[proto.TargetSessionID]Target{}, awaited: map[string]time.Time{}, answered: map[string]time.Time{},
	}
	t.life, t.die = context.WithCancelCause(b.life)
	t.unstopped, t.stop = context.WithCancelCause(context.Background())
	return t
}

func (b *instance) openTab(ctx context.Context, o TabOptions, proxied bool) (*Tab, error) {
	t := b.newTab()
	t.owned, t.proxied = true, proxied
	err := t.create(ctx, o)
	if err == nil {
		err = t.attach(ctx)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Tab) create(ctx context.Context, o TabOptions) (err error) {
	b := t.browser
	c := b.link(context.WithoutCancel(ctx)) // an abandoned call would leave a tab that nobody closes
	if o.Beside != nil && o.Beside.context != "" && o.Beside.browser == b {
		t.context = o.Beside.context
	} else if o.Isolated {
		create := proto.TargetCreateBrowserContext{DisposeOnDetach: true}
		if t.proxied {
			create.ProxyServer, create.ProxyBypassList = "http://"+b.proxy.Addr(), "<-loopback>"
		}
		made, err := create.Call(c)
		if err != nil {
			return err
		}
		t.context = made.BrowserContextID
		if !t.proxied {
			b.hearOfDownloads(c, t.context)
		} else if err := b.takeDownloads(c, t.context); err != nil {
			return err
		}
	} else {
		b.mu.Lock()
		t.target, b.spare = b.spare, ""
		b.mu.Unlock()
	}
	if t.target == "" {
		if t.target, err = b.createTarget(c, t.context); err != nil {
			return err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.byTarget[t.target] = t
	return nil
}

// createTarget gives a headless tab a window of its own, where it renders as the front tab does.
func (b *instance) createTarget(c link, in proto.BrowserBrowserContextID) (proto.TargetTargetID, error) {
	made, err := proto.TargetCreateTarget{URL: blank, BrowserContextID: in, NewWindow: b.headless || in != "", Background: !b.headless}.Call(c)
	if err != nil {
		return "", err
	}
	return made.TargetID, nil
}

func (t *Tab) attach(ctx context.Context) error {
	b := t.browser
	attached, err := proto.TargetAttachToTarget{TargetID: t.target, Flatten: true}.Call(b.link(ctx))
	if err != nil {
		return err
	}
	b.mu.Lock()
	t.session = attached.SessionID
	b.bySession[t.session] = t
	b.mu.Unlock()

	c, postData := t.Client(ctx), maxPostData
	steps := []func(proto.Client) error{
		proto.PageEnable{}.Call,
		proto.NetworkEnable{MaxPostDataSize: &postData}.Call,
		watchChildren.Call,
		proto.EmulationSetFocusEmulationEnabled{Enabled: true}.Call, // keeps timers and frames going in the background
	}
	if size := b.options.Viewport; b.headless && t.owned {
		steps = append(steps, proto.EmulationSetDeviceMetricsOverride{Width: size.Width, Height: size.Height, DeviceScaleFactor: 1}.Call)
	}
	failures := make([]error, len(steps))
	var all sync.WaitGroup
	for i, step := range steps {
		all.Go(func() { failures[i] = step(c) })
	}
	all.Wait()
	t.restrain(t.link(ctx))
	return errors.Join(failures...)
}

// Client returns what proto's commands are called on.
func (t *Tab) Client(ctx context.Context) proto.Client { return t.link(ctx) }

func (t *Tab) link(ctx context.Context) link {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := link{ctx: ctx, life: t.life, unstopped: t.unstopped, client: t.browser.client, session: t.session, timeout: t.browser.timeout()}
	if t.browser.app == nil { // an app's window may be at a breakpoint, and is not ours to close
		c.hung = t.hung
	}
	return c
}

// FrameID is the id of the tab's main frame.
func (t *Tab) FrameID() proto.PageFrameID { return proto.PageFrameID(t.target) }

// IsGuest reports whether the tab is in a browser that we did not start, and which may not share our disk.
func (t *Tab) IsGuest() bool { return t.browser.guest != nil && t.browser.app == nil }

// Headless reports whether the human cannot see the tab.
func (t *Tab) Headless() bool { return t.browser.headless }

// Err says why the tab has gone, or is nil while it lives.
func (t *Tab) Err() error { return context.Cause(t.life) }

// Govern makes scope the judge of the pages that the tab goes to from now on. A provider's tab
// may also arrive at that provider's sign-in pages. wantsStealth says that its manifest asks for that.
func (t *Tab) Govern(ctx context.Context, scope *guard.Scope, provider string, wantsStealth bool) error {
	mode := t.browser.options.Stealth
	t.mu.Lock()
	t.scope, t.provider = scope, provider
	loaded := t.stealth
	t.mu.Unlock()
	var script proto.PageScriptIdentifier
	switch wanted := mode == "on" || mode == "auto" && wantsStealth && t.browser.headless; {
	case wanted == (loaded != ""):
		return nil
	case wanted:
		added, err := proto.PageAddScriptToEvaluateOnNewDocument{Source: stealth.JS}.Call(t.Client(ctx))
		if err != nil {
			return err
		}
		script = added.Identifier
	default: // it breaks some apps, so it does not follow the tab to another site
		if err := (proto.PageRemoveScriptToEvaluateOnNewDocument{Identifier: loaded}).Call(t.Client(ctx)); err != nil {
			return err
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stealth = script
	return nil
}

// Provider is the provider that the tab was last given to, if any.
func (t *Tab) Provider() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.provider
}

// Show brings the tab to the front, for the human.
func (t *Tab) Show(ctx context.Context) error { return proto.PageBringToFront{}.Call(t.Client(ctx)) }

// Close closes the tab and its popups, or lets go of an app's window. It may be called more than once.
func (t *Tab) Close() {
	t.discard()
	t.closing.Do(t.closed)
}

func (t *Tab) discard() {
	t.discarding.Do(func() {
		t.die(ErrClosed)
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		b := t.browser
		c := b.link(ctx)
		if b.app != nil {
			b.letGo(c, t)
			return
		}
		targets, last, shared := b.forget(t)
		if last {
			if spare, err := b.createTarget(c, ""); err == nil {
				b.mu.Lock()
				b.spare = spare
				b.mu.Unlock()
			}
		}
		for _, target := range targets {
			_, _ = proto.TargetCloseTarget{TargetID: target}.Call(c)
		}
		if t.context != "" && !shared {
			_ = proto.TargetDisposeBrowserContext{BrowserContextID: t.context}.Call(c)
		}
	})
}

// forget returns a tab's targets, whether the profile would be left with no window, and whether
// another tab is in its context.
func (b *instance) forget(t *Tab) (targets []proto.TargetTargetID, last, shared bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(t.popups) > 0 {
		t.dropPopup(t.popups[0].target)
	}
	maps.DeleteFunc(b.bySession, func(_ proto.TargetSessionID, owner *Tab) bool { return owner.life.Err() != nil })
	last = b.spare == "" && t.context == "" && b.guest == nil
	for target, owner := range b.byTarget {
		if owner == t {
			targets = append(targets, target)
			delete(b.byTarget, target)
		} else {
			last, shared = last && owner.context != "", shared || owner.context == t.context
		}
	}
	if b.guest != nil {
		b.noteParting(t, targets)
	}
	return targets, last, shared
}

func (t *Tab) handle(event *cdp.Event) {
	t.trackChildren(event)
	t.trackSockets(event)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.traffic != nil {
		t.traffic.track(event)
	}
	if t.trackActivity(event); event.SessionID != string(t.session) {
		return
	}
	t.trackDialogs(event)
	t.trackDocument(event)
	t.trackCast(event)
	on(event, func(e *proto.InputDragIntercepted) {
		select {
		case t.dragged <- e.Data:
		default:
		}
	})
}

// Drags delivers what the page begins to drag, while drags are intercepted.
func (t *Tab) Drags() <-chan *proto.InputDragData {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dragged = make(chan *proto.InputDragData, 1)
	return t.dragged
}

// Resize sets the size of the tab's viewport.
func (t *Tab) Resize(ctx context.Context, size Size) error {
	return proto.EmulationSetDeviceMetricsOverride{Width: size.Width, Height: size.Height, DeviceScaleFactor: 1}.Call(t.Client(ctx))
}
