package browser

import (
	"context"
	"slices"
	"sync"

	"github.com/go-rod/rod/lib/proto"
)

// maxPopups bounds the windows that one tab may have opened. More are closed.
const maxPopups = 16

// popup is a window that a tab has opened. Its pages are judged as the tab's own.
type popup struct {
	target    proto.TargetTargetID
	attaching sync.Once
	tab       *Tab // nil if that failed
}

func (b *instance) adoptPopup(info *proto.TargetTargetInfo) {
	b.mu.Lock()
	defer b.mu.Unlock()
	opener := b.byTarget[info.OpenerID]
	if opener == nil || info.Type != proto.TargetTargetInfoTypePage {
		return
	}
	b.byTarget[info.TargetID] = opener
	if opener.popups = append(opener.popups, &popup{target: info.TargetID}); len(opener.popups) > maxPopups {
		go func() { _, _ = proto.TargetCloseTarget{TargetID: info.TargetID}.Call(b.link(b.life)) }()
	}
}

// dropPopup is called with the browser locked.
func (t *Tab) dropPopup(target proto.TargetTargetID) {
	t.popups = slices.DeleteFunc(t.popups, func(p *popup) bool { return p.target == target })
	for session, tab := range t.browser.bySession {
		if tab.target == target {
			tab.die(errClosed)
			delete(t.browser.bySession, session)
		}
	}
}

// Popup returns the newest window that the tab has opened and that is still there, or nil.
// It ends with the tab, and must not be closed by itself.
func (t *Tab) Popup(ctx context.Context) *Tab {
	b := t.browser
	b.mu.Lock()
	if len(t.popups) == 0 {
		b.mu.Unlock()
		return nil
	}
	p := t.popups[len(t.popups)-1]
	b.mu.Unlock()
	p.attaching.Do(func() { p.tab = t.attachPopup(context.WithoutCancel(ctx), p.target) })
	return p.tab
}

func (t *Tab) attachPopup(ctx context.Context, target proto.TargetTargetID) *Tab {
	window := t.browser.newTab(t.life)
	window.target, window.provider = target, t.Provider()
	if window.attach(ctx) != nil {
		return nil
	}
	tree, err := proto.PageGetFrameTree{}.Call(window.Client(ctx))
	if err != nil {
		return nil
	}
	window.mu.Lock()
	defer window.mu.Unlock()
	if window.document.Serial == 0 {
		window.document.URL = tree.FrameTree.Frame.URL
	}
	return window
}

// closePopups is for a tab that leaves the page which opened them.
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
