package tab

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/weburl"
)

const (
	// maxWindows bounds how many windows of one app are attached to. The others' requests are still checked.
	maxWindows = 32
	// blankTimeout is how long a new window is given to begin loading a page.
	blankTimeout = 2 * time.Second
	closeTimeout = 3 * time.Second
)

// App is the state of an Electron app's windows, which outlasts a reconnection.
type App struct {
	name    string
	proxied bool
	pages   *ownPages
	windowOrder
}

// NewApp takes the folder that holds the app's own pages, if any. proxied says that it runs behind our proxy.
func NewApp(name, folder string, proxied bool) *App {
	return &App{name: name, proxied: proxied, pages: newOwnPages(folder)}
}

// Name returns the app's name, as the policy knows it.
func (a *App) Name() string { return a.name }

// Owns reports whether an address that is not on the web is one of the app's own pages.
func (a *App) Owns(address string) bool {
	if address == "" || weburl.Origin(address) != "" {
		return false
	}
	shown, _ := a.Shown()
	// A client-side router can change a page's address without replacing the page.
	return a.pages.has(address) || slices.ContainsFunc(shown, func(t *Tab) bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.showsOwn && t.document.URL == address
	})
}

// findWindows adopts the windows that no event reports: those that recovered from a crash, or did not answer
// before.
func (b *Connection) findWindows() {
	if targets, err := (proto.TargetGetTargets{}).Call(b.link(b.life)); err == nil {
		for _, info := range targets.TargetInfos {
			b.adoptWindow(info)
		}
	}
}

func (b *Connection) adoptWindow(info *proto.TargetTargetInfo) {
	if info.Type != proto.TargetTargetInfoTypePage && info.Type != "webview" || isDevTools(info.URL) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	known, opener := b.byTarget[info.TargetID], b.byTarget[info.OpenerID]
	if known != nil && known.Err() == nil || known == nil && len(b.byTarget) >= maxWindows {
		return
	}
	if known != nil {
		go known.Close()
	}
	t := b.newTab(Client{Guard: b.Guards()[0]})
	t.target, t.proxied, b.byTarget[info.TargetID] = info.TargetID, b.App.proxied, t
	preexisting := known == nil && slices.ContainsFunc(b.remote.preexisting, func(found *proto.TargetTargetInfo) bool { return found.TargetID == info.TargetID })
	arrived := b.App.expect()
	go func() {
		if t.attach(b.life) != nil || t.catchUp(preexisting) != nil || isDevTools(t.Document().URL) {
			arrived(readyWindow{})
			t.Close()
			return
		}
		ready := readyWindow{t, float64(time.Now().UnixMilli())}
		if began, err := (proto.RuntimeEvaluate{Expression: "performance.timeOrigin"}).Call(t.Client(t.life)); err == nil {
			ready.began = began.Result.Value.Num()
		}
		if shown, _ := b.App.Shown(); len(shown) > 0 && !preexisting {
			b.newWindows.Add(1)
		}
		arrived(ready)
		if opener != nil {
			opener.mu.Lock()
			defer opener.mu.Unlock()
			delete(opener.awaited, awaitedWindow)
		}
	}()
}

// renewLoaders extends browser-level interception to a document that loaded before it began. Chromium recreates a
// target's loaders whenever the target's own interception changes.
func renewLoaders(c devtools.Link) {
	_, _ = proto.FetchEnable{Patterns: []*proto.FetchRequestPattern{{URLPattern: "none:"}}}.Call(c), proto.FetchDisable{}.Call(c)
}

func isDevTools(address string) bool { return strings.HasPrefix(address, "devtools:") }

// catchUp reads what a window loaded before it was attached to, and waits for a page that is still loading.
func (t *Tab) catchUp(preexisting bool) error {
	c := t.Client(t.life)
	tree, err := proto.PageGetFrameTree{}.Call(c)
	if err != nil {
		return err
	}
	t.mu.Lock()
	if frame := tree.FrameTree.Frame; t.document.Generation == 0 {
		address := cmp.Or(frame.UnreachableURL, strings.TrimPrefix(frame.URL, ":")+frame.URLFragment, blank) // ":" is before the first page
		t.document = Document{URL: address, Generation: 1, IsPDF: isPDF(frame), Failed: frame.UnreachableURL != "", Refused: t.document.Refused}
		t.loading.fetches = map[proto.NetworkRequestID]time.Time{}
		t.showsOwn = !t.document.Failed && t.browser.App.pages.record(address, preexisting)
	}
	serial, origin := t.document.Generation, weburl.Origin(t.document.URL)
	t.mu.Unlock()
	if origin != "" {
		_ = t.browser.checkOrigin(t.life, origin) // allows a dev server's WebSocket, as the missed request would have
	}
	if state, err := (proto.RuntimeEvaluate{Expression: "document.readyState"}).Call(c); err == nil {
		t.mu.Lock()
		if d := &t.document; d.Generation == serial {
			d.Parsed, d.Loaded = d.Parsed || state.Result.Value.Str() != "loading", d.Loaded || state.Result.Value.Str() == "complete"
		}
		t.mu.Unlock()
	}
	_ = t.awaitWithin(t.life, blankTimeout, func() bool { return t.navigating || t.document.URL != blank || t.document.Refused != nil })
	_ = t.awaitWithin(t.life, t.browser.Timeout/2, func() bool { return t.document.Parsed && (t.document.URL != blank || !t.navigating) })
	_ = t.awaitWithin(t.life, loadGrace, func() bool { return t.document.Loaded })
	return t.Err()
}

// detachWindow forgets a window's tab. If the window is still open, it gets a new one.
func (b *Connection) detachWindow(c devtools.Link, t *Tab) {
	b.mu.Lock()
	session := t.session
	maps.DeleteFunc(b.bySession, func(_ proto.TargetSessionID, owner *Tab) bool { return owner == t })
	if b.byTarget[t.target] == t {
		delete(b.byTarget, t.target)
	}
	b.mu.Unlock()
	if session != "" {
		_ = proto.TargetDetachFromTarget{SessionID: session}.Call(c)
	}
}

// CloseWindow asks an app's window to close, and waits until it has.
func (t *Tab) CloseWindow(ctx context.Context) error {
	_, err := proto.TargetCloseTarget{TargetID: t.target}.Call(t.browser.link(ctx))
	select {
	case <-t.life.Done():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(closeTimeout):
		return cmp.Or[error](err, fault.New(fault.NotActionable, "the app has kept the window open"))
	}
}
