package tab

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/guard"
)

// Options says what kind of tab is wanted.
type Options struct {
	Visible *bool // nil accepts either mode
	// Beside, unless nil, is an isolated tab whose cookies this one shares.
	Beside   *Tab
	Isolated bool // with none of the profile's cookies
	Client
}

// Client is what a tab takes from the client that opens it.
type Client struct {
	// Guard checks the tab's pages until a call gives it a scope.
	Guard    *guard.Guard
	Viewport devtools.Size
	Stealth  string // auto, on or off
}

// Open returns a blank tab. The caller must Close it.
func (b *Connection) Open(ctx context.Context, o Options) (*Tab, error) {
	if b.remote != nil {
		return b.openRemoteTab(ctx, o)
	}
	return b.openTab(ctx, o, true)
}

func (b *Connection) newTab(client Client) *Tab {
	t := &Tab{
		browser: b, client: client, scope: b.backgroundOf(client.Guard), Refusals: Refusals{proxy: b.Proxy, hosts: map[string]int{}},
		document: Document{URL: blank, Parsed: true, Loaded: true}, onClose: func() {},
		children: map[proto.TargetSessionID]Target{}, frameIDs: map[proto.PageFrameID]bool{}, activity: activity{awaited: map[string]awaited{}},
	}
	t.Pointer.prepare = t.zoomOut
	t.life, t.cancel = context.WithCancelCause(b.life)
	t.running, t.pause = context.WithCancelCause(context.Background())
	return t
}

func (b *Connection) openTab(ctx context.Context, o Options, proxied bool) (*Tab, error) {
	t := b.newTab(o.Client)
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

func (t *Tab) create(ctx context.Context, o Options) (err error) {
	b := t.browser
	c := b.link(context.WithoutCancel(ctx)) // an abandoned call would leave a tab that nobody closes
	if o.Beside != nil && o.Beside.context != "" && o.Beside.browser == b {
		t.context = o.Beside.context
	} else if o.Isolated {
		create := proto.TargetCreateBrowserContext{DisposeOnDetach: true}
		if t.proxied {
			create.ProxyServer, create.ProxyBypassList = "http://"+b.Proxy.Addr(), "<-loopback>"
		}
		made, err := create.Call(c)
		if err != nil {
			return err
		}
		t.context = made.BrowserContextID
		if !t.proxied {
			b.observeDownloads(c, t.context)
		} else if err := b.interceptDownloads(c, t.context); err != nil {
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
func (b *Connection) createTarget(c devtools.Link, in proto.BrowserBrowserContextID) (proto.TargetTargetID, error) {
	made, err := proto.TargetCreateTarget{URL: blank, BrowserContextID: in, NewWindow: b.Windowless || in != "", Background: !b.Windowless}.Call(c)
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

	c, postData := t.Client(ctx), MaxPostData
	steps := []func(proto.Client) error{
		proto.PageEnable{}.Call,
		proto.NetworkEnable{MaxPostDataSize: &postData}.Call,
		autoAttach.Call,
		maskPasswords,
		proto.EmulationSetFocusEmulationEnabled{Enabled: true}.Call, // keeps timers and frames going in the background
	}
	if size := t.client.Viewport; b.Windowless && t.owned {
		steps = append(steps, func(proto.Client) error { return t.Resize(ctx, size) })
	}
	failures := make([]error, len(steps))
	var all sync.WaitGroup
	for i, step := range steps {
		all.Go(func() { failures[i] = step(c) })
	}
	all.Wait()
	t.restrict(t.link(ctx))
	return errors.Join(failures...)
}

// OnClose sets what Close calls last. The opener must call it before sharing the tab.
func (t *Tab) OnClose(closed func()) { t.onClose = closed }

// Close closes the tab and its popups, or detaches from an app's window. It may be called more than once.
func (t *Tab) Close() {
	t.discard()
	t.closing.Do(t.onClose)
}

func (t *Tab) discard() {
	t.discarding.Do(func() {
		t.cancel(ErrClosed)
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		b := t.browser
		c := b.link(ctx)
		if b.App != nil {
			b.detachWindow(c, t)
			return
		}
		targets, last, shared := b.forget(t)
		if last {
			b.keepSpare(c)
		}
		for _, target := range targets {
			_, _ = proto.TargetCloseTarget{TargetID: target}.Call(c)
		}
		if t.context != "" && !shared {
			_ = proto.TargetDisposeBrowserContext{BrowserContextID: t.context}.Call(c)
		}
	})
}

// PrepareToClose does the slow part of Close ahead of time, for a tab that is about to wait.
func (t *Tab) PrepareToClose() {
	if b := t.browser; b.remote == nil && t.context == "" && b.Windowless {
		go b.keepSpare(b.link(b.life))
	}
}

func (b *Connection) keepSpare(c devtools.Link) {
	b.sparing.Lock()
	defer b.sparing.Unlock()
	b.mu.Lock()
	spare := b.spare
	b.mu.Unlock()
	if spare == "" {
		spare, _ = b.createTarget(c, "")
		b.mu.Lock()
		defer b.mu.Unlock()
		b.spare = spare
	}
}

// forget returns a tab's targets, whether the profile would be left with no window, and whether
// another tab is in its context.
func (b *Connection) forget(t *Tab) (targets []proto.TargetTargetID, last, shared bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(t.popups) > 0 {
		t.dropPopup(t.popups[0].target)
	}
	maps.DeleteFunc(b.bySession, func(_ proto.TargetSessionID, owner *Tab) bool { return owner.life.Err() != nil })
	last = b.spare == "" && t.context == "" && b.remote == nil
	for target, owner := range b.byTarget {
		if owner == t {
			targets = append(targets, target)
			delete(b.byTarget, target)
		} else {
			last, shared = last && owner.context != "", shared || owner.context == t.context
		}
	}
	if b.remote != nil {
		b.noteClosing(t, targets)
	}
	return targets, last, shared
}
