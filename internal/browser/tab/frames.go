package tab

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
)

// FrameHost is the process in which a frame runs, as a DevTools session. The zero value is the tab's own.
type FrameHost struct{ Session proto.TargetSessionID }

// HostOfEvent is the host from which an event came.
func HostOfEvent(event *cdp.Event) FrameHost {
	return FrameHost{proto.TargetSessionID(event.SessionID)}
}

// HostOf returns where a frame runs: in a target of its own if it is cross-site, and else with its parent.
func (t *Tab) HostOf(frame proto.PageFrameID, parent FrameHost) FrameHost {
	t.mu.Lock()
	defer t.mu.Unlock()
	for session, target := range t.children {
		if string(target.id) == string(frame) {
			return FrameHost{session}
		}
	}
	return parent
}

// ClientIn is Client for the frames of a host.
func (t *Tab) ClientIn(ctx context.Context, host FrameHost) proto.Client {
	c := t.link(ctx)
	c.Session = cmp.Or(host.Session, c.Session)
	return c
}

// MaxPostData bounds the body that the browser gives with a request.
const MaxPostData = 256 << 10

// autoAttach pauses each new cross-site frame and worker until it has been set up.
var autoAttach = proto.TargetSetAutoAttach{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: true}

// trackChildren follows the targets under a tab. It is given their events as well as the tab's own.
func (t *Tab) trackChildren(event *cdp.Event) {
	b := t.browser
	devtools.On(event, func(e *proto.TargetAttachedToTarget) {
		b.mu.Lock()
		b.bySession[e.SessionID] = t
		b.mu.Unlock()
		t.mu.Lock()
		t.children[e.SessionID] = Target{FrameHost{e.SessionID}, string(e.TargetInfo.Type), e.TargetInfo.URL, e.TargetInfo.TargetID}
		t.mu.Unlock()
		go t.resumeChild(e.SessionID, e.TargetInfo.Type == "iframe")
	})
	devtools.On(event, func(e *proto.TargetDetachedFromTarget) {
		b.mu.Lock()
		delete(b.bySession, e.SessionID)
		b.mu.Unlock()
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.children, e.SessionID)
	})
}

func (t *Tab) resumeChild(child proto.TargetSessionID, isFrame bool) {
	c := devtools.Link{Ctx: t.life, Life: t.life, Client: t.browser.client, Session: child, Timeout: t.browser.Timeout}
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		var observed sync.WaitGroup
		if o, target := t.observerOf(child); o != nil {
			observed.Go(func() { o.Prepare(c, target) })
		}
		observed.Go(func() { t.restrict(c) })
		if isFrame {
			observed.Go(func() {
				if _, _ = (proto.PageEnable{}).Call(c), maskPasswords(c); t.WithHuman() {
					_ = t.tellDocuments(t.life)
				}
			})
		}
		postData := MaxPostData
		_, _ = proto.NetworkEnable{MaxPostDataSize: &postData}.Call(c), autoAttach.Call(c)
		_ = t.emulateIn(c, Emulation{})
		observed.Wait()
	}()
	// A service worker may answer nothing until it runs.
	select {
	case <-watched:
	case <-time.After(250 * time.Millisecond):
	}
	_ = proto.RuntimeRunIfWaitingForDebugger{}.Call(c)
}
