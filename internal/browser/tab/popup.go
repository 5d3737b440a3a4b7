package tab

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/wait"
)

// maxPopups bounds the windows that one tab may have opened. More are closed.
const maxPopups = 16

// popup is a window that a tab has opened. Its pages are checked in the tab's scope.
type popup struct {
	target    proto.TargetTargetID
	attaching sync.Once
	tab       *Tab // nil if that failed
}

func (b *Connection) adoptPopup(info *proto.TargetTargetInfo) {
	b.mu.Lock()
	defer b.mu.Unlock()
	opener := b.byTarget[info.OpenerID]
	if opener == nil || info.Type != proto.TargetTargetInfoTypePage {
		return
	}
	b.byTarget[info.TargetID] = opener
	opener.mu.Lock()
	delete(opener.awaited, awaitedWindow)
	opener.mu.Unlock()
	p := &popup{target: info.TargetID}
	if opener.popups = append(opener.popups, p); len(opener.popups) > maxPopups {
		go func() { _, _ = proto.TargetCloseTarget{TargetID: info.TargetID}.Call(b.link(b.life)) }()
	} else if !opener.proxied {
		go p.attach(b.life, opener) // needed to distinguish its frames from the user's
	}
}

// dropPopup is called with the browser locked.
func (t *Tab) dropPopup(target proto.TargetTargetID) {
	t.popups = slices.DeleteFunc(t.popups, func(p *popup) bool { return p.target == target })
	for session, tab := range t.browser.bySession {
		if tab.target == target {
			tab.cancel(ErrClosed)
			delete(t.browser.bySession, session)
		}
	}
}

// Popup returns the newest window that the tab has opened and that is still there, or nil.
// It ends with the tab, unless it is adopted.
func (t *Tab) Popup(ctx context.Context) *Tab {
	b := t.browser
	b.mu.Lock()
	if len(t.popups) == 0 {
		b.mu.Unlock()
		return nil
	}
	p := t.popups[len(t.popups)-1]
	b.mu.Unlock()
	return p.attach(ctx, t)
}

func (p *popup) attach(ctx context.Context, opener *Tab) *Tab {
	p.attaching.Do(func() { p.tab = opener.attachPopup(context.WithoutCancel(ctx), p.target) })
	return p.tab
}

func (t *Tab) attachPopup(ctx context.Context, target proto.TargetTargetID) *Tab {
	window := t.browser.newTab(t.client)
	window.target, window.provider, window.context, window.proxied = target, t.Provider(), t.context, t.proxied
	if t.WithHuman() {
		window.humans = 1
	}
	if window.attach(ctx) != nil || window.WithHuman() && window.tellDocuments(ctx) != nil {
		return nil
	}
	tree, err := proto.PageGetFrameTree{}.Call(window.Client(ctx))
	if err != nil {
		return nil
	}
	window.mu.Lock()
	defer window.mu.Unlock()
	if window.document.Generation == 0 {
		window.document.URL, window.document.Generation = cmp.Or(tree.FrameTree.Frame.URL, blank), 1
		window.document.IsPDF = isPDF(tree.FrameTree.Frame)
	}
	return window
}

// Adopt turns a popup into a separate tab, which the caller must Close. It reports false if the popup has closed.
func (b *Connection) Adopt(opener, window *Tab) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	at := slices.IndexFunc(opener.popups, func(p *popup) bool { return p.target == window.target })
	if opener.browser != b || at < 0 {
		return false
	}
	opener.popups, b.byTarget[window.target] = slices.Delete(opener.popups, at, at+1), window
	return true
}

// ClosePopup closes a window that the tab has opened.
func (t *Tab) ClosePopup(ctx context.Context, window *Tab) {
	t.browser.mu.Lock()
	t.dropPopup(window.target)
	t.browser.mu.Unlock()
	_, _ = proto.TargetCloseTarget{TargetID: window.target}.Call(t.browser.link(ctx))
}

// closePopups is called when the tab leaves the page that opened them.
func (t *Tab) closePopups(ctx context.Context) {
	b := t.browser
	b.mu.Lock()
	open := slices.Clone(t.popups)
	for _, p := range open {
		t.dropPopup(p.target)
	}
	b.mu.Unlock()
	for _, p := range open {
		_, _ = proto.TargetCloseTarget{TargetID: p.target}.Call(b.link(ctx))
	}
}

// orderTimeout is how long a loaded window waits for others that are still loading.
const orderTimeout = 2 * time.Second

// windowOrder shows an app's windows in the order in which they began to load, not that in which they
// happened to finish, so that the first is the same from one launch to the next.
type windowOrder struct {
	mu      sync.Mutex
	loading int
	ready   []readyWindow
	shown   []*Tab
	grown   wait.Signal
	crashed atomic.Bool
}

type readyWindow struct {
	*Tab
	began float64
}

// Shown returns the windows that have a page, oldest first, and a channel that closes when there is another.
func (o *windowOrder) Shown() (tabs []*Tab, changed <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.shown = slices.DeleteFunc(o.shown, func(t *Tab) bool { return t.Err() != nil })
	return slices.Clone(o.shown), o.grown.Changed()
}

// PageCrashed reports whether a window's page has crashed since one was last shown.
func (o *windowOrder) PageCrashed() bool { return o.crashed.Load() }

// expect announces a loading window. The caller must call arrived once, with no tab if the window is not to be
// shown.
func (o *windowOrder) expect() (arrived func(readyWindow)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.loading++
	return func(w readyWindow) {
		o.mu.Lock()
		if w.Tab != nil {
			o.ready = append(o.ready, w)
		}
		o.loading--
		last := o.loading == 0
		o.mu.Unlock()
		if last {
			o.showReady()
		} else {
			time.AfterFunc(orderTimeout, o.showReady)
		}
	}
}

func (o *windowOrder) showReady() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.ready) == 0 {
		return
	}
	slices.SortStableFunc(o.ready, func(a, b readyWindow) int { return cmp.Compare(a.began, b.began) })
	for _, w := range o.ready {
		o.shown = append(o.shown, w.Tab)
	}
	o.ready = nil
	o.crashed.Store(false)
	o.grown.Notify()
}
