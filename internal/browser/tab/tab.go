package tab

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
	"github.com/go-rod/stealth"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// Tab is one page target. Its state may be read from any goroutine, but one caller at a time
// should drive it.
type Tab struct {
	browser *Connection
	client  Client
	target  proto.TargetTargetID
	session proto.TargetSessionID
	context proto.BrowserBrowserContextID // set for an isolated tab; see Options.Beside
	// proxied says that the tab's connections go through our proxy. Otherwise its requests are intercepted.
	proxied bool

	life                context.Context
	cancel              context.CancelCauseFunc
	owned               bool // we opened it; a popup keeps the size that its page asked for
	closing, discarding sync.Once
	onClose             func()
	popups              []*popup // oldest first; guarded by the browser's lock

	// Refusals counts the tab's requests that the policy has blocked.
	Refusals Refusals
	// Pointer says how the pointer travels.
	Pointer Pointer

	changed wait.Signal // notified when anything that mu guards changes

	mu          sync.Mutex
	scope       *guard.Scope
	provider    string
	stealth     proto.PageScriptIdentifier // empty unless go-rod/stealth is loaded
	document    Document
	showsOwn    bool // the document is a page of the tab's app
	loading     loading
	children    map[proto.TargetSessionID]Target
	frameIDs    map[proto.PageFrameID]bool
	observer    Observer
	listeners   []*func(*cdp.Event)
	credentials *credentials
	wanted      wanted
	carried     carried
	dialogState
	presence
	emulating
	activity
}

// Client returns what proto's commands are called on.
func (t *Tab) Client(ctx context.Context) proto.Client { return t.link(ctx) }

func (t *Tab) link(ctx context.Context) devtools.Link {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := devtools.Link{Ctx: ctx, Life: t.life, Running: t.running, Client: t.browser.client, Session: t.session, Timeout: t.browser.Timeout}
	if t.browser.App == nil { // an app's window may be at a breakpoint, and is not ours to close
		c.OnHang = t.onHang
	}
	return c
}

// FrameID is the id of the tab's main frame.
func (t *Tab) FrameID() proto.PageFrameID { return proto.PageFrameID(t.target) }

// IsIsolated reports whether the tab goes without the profile's cookies.
func (t *Tab) IsIsolated() bool { return t.context != "" }

// InOwnersBrowser reports whether the browser is one that the owner runs, whose sign-ins are not known.
func (t *Tab) InOwnersBrowser() bool { return t.browser.Remote != nil && !t.browser.Remote.Service }

// Headless reports whether the human cannot see the tab.
func (t *Tab) Headless() bool { return t.browser.Windowless }

// Life ends when the tab has gone.
func (t *Tab) Life() context.Context { return t.life }

// Err says why the tab has gone, or is nil while it lives.
func (t *Tab) Err() error { return context.Cause(t.life) }

// SetScope sets the scope that checks the tab's later navigations. A provider's tab may also reach that provider's
// sign-in pages. wantsStealth says that the provider's manifest asks for stealth.
func (t *Tab) SetScope(ctx context.Context, scope *guard.Scope, provider string, wantsStealth bool) error {
	mode := t.client.Stealth
	t.mu.Lock()
	introduceAgain := t.provider != provider && t.emulation.Device != Device{}
	t.scope, t.provider = scope, provider
	loaded := t.stealth
	t.mu.Unlock()
	if introduceAgain {
		if err := t.introduce(t.Client(ctx)); err != nil {
			return err
		}
	}
	var script proto.PageScriptIdentifier
	switch wanted := mode == "on" || mode == "auto" && wantsStealth && t.browser.Windowless; {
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

func (t *Tab) handle(event *cdp.Event) {
	t.trackChildren(event)
	t.trackSockets(event)
	t.notifyListeners(event)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.trackActivity(event); event.SessionID != string(t.session) {
		return
	}
	t.trackDialogs(event)
	t.trackDocument(event)
}

var (
	errBrowserHung = fault.New(fault.BrowserCrashed, "the browser stopped answering, and was ended").Try("call again, which starts a new one")
	errTabHung     = fault.New(fault.BrowserCrashed, "the page stopped answering, and its tab was closed").Try("call again, which opens a new one")
)

// checkAlive pings the browser. Its link ends the browser if there is no answer.
func (b *Connection) checkAlive() {
	c := b.link(b.life)
	c.Timeout = b.Timeout / 2
	_, _ = proto.BrowserGetVersion{}.Call(c)
}

// checkAlive closes a tab whose scripts never yield.
func (t *Tab) checkAlive(ctx context.Context) {
	c := t.link(ctx)
	c.Timeout = t.browser.Timeout / 6
	_, _ = proto.RuntimeEvaluate{Expression: "0"}.Call(c)
}

func (t *Tab) onHang() {
	t.cancel(errTabHung)
	go func() { _, _ = proto.TargetCloseTarget{TargetID: t.target}.Call(t.browser.link(t.browser.life)) }()
}

// Glide takes the pointer to x, y by calling move once or more.
type Glide func(ctx context.Context, x, y float64, move func(x, y float64) error) error

// Pointer lets a recording slow a tab's pointer down. In its zero value the pointer jumps.
type Pointer struct {
	glide atomic.Pointer[Glide]
	// prepare, unless nil, is called before each journey.
	prepare func(context.Context) error
}

// SetGlide takes nil to let the pointer jump again.
func (p *Pointer) SetGlide(glide Glide) { p.glide.Store(&glide) }

// Travel calls move for each point on the pointer's way to x, y.
func (p *Pointer) Travel(ctx context.Context, x, y float64, move func(x, y float64) error) error {
	if p.prepare != nil {
		if err := p.prepare(ctx); err != nil {
			return err
		}
	}
	if glide := p.glide.Load(); glide != nil && *glide != nil {
		return (*glide)(ctx, x, y, move)
	}
	return move(x, y)
}
