package browser

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

const (
	// partingTimeout is how long a closed tab's last beacons are waited for, before interception may end.
	partingTimeout = 500 * time.Millisecond
	maxKnownFrames = 8192
)

// setInterception holds every request of a guest browser while we have a tab in it. Only at the
// level of the browser are popups and workers seen, so the other tabs' requests come here too.
func (b *instance) setInterception(ctx context.Context) error {
	g := b.guest
	g.setting.Lock()
	defer g.setting.Unlock()
	b.mu.Lock()
	wanted := g.opening > 0 || len(b.byTarget) > 0 || time.Since(g.lastClosed) < partingTimeout
	b.mu.Unlock()
	if wanted == g.intercepting {
		return nil
	}
	change := proto.FetchDisable{}.Call
	if wanted {
		change = proto.FetchEnable{}.Call
	}
	err := change(b.link(context.WithoutCancel(ctx)))
	g.intercepting = wanted && err == nil
	return err
}

// noteParting is called with the browser locked, for the targets of a tab that is closing.
func (b *instance) noteParting(t *Tab, targets []proto.TargetTargetID) {
	for _, target := range targets {
		b.guest.claim(proto.PageFrameID(target), true)
	}
	t.mu.Lock()
	for frame := range t.frameIDs {
		b.guest.claim(frame, true)
	}
	if t.document.Serial > 0 && !t.proxied {
		b.guest.lastClosed = time.Now()
	}
	t.mu.Unlock()
	time.AfterFunc(2*partingTimeout, func() { _ = b.setInterception(b.life) })
}

func (g *guest) claim(frame proto.PageFrameID, ours bool) {
	if len(g.frames) >= maxKnownFrames {
		clear(g.frames)
	}
	g.frames[frame] = ours
}

// judgeGuestRequest does for our tabs what the proxy would. Another tab's request goes on unread.
func (b *instance) judgeGuestRequest(e *proto.FetchRequestPaused) {
	c := b.link(b.life)
	if b.app == nil && !b.isOurs(c, e.FrameID) {
		_ = proto.FetchContinueRequest{RequestID: e.RequestID}.Call(c)
		return
	}
	refuse := proto.FetchFailRequest{RequestID: e.RequestID, ErrorReason: proto.NetworkErrorReasonAborted}
	origin := originOf(e.Request.URL)
	if e.ResourceType == proto.NetworkResourceTypeDocument && (b.app == nil || b.app.pages.needsJudging(e.Request.URL)) {
		if b.admitDocument(c, proto.TargetTargetID(e.FrameID), e.Request.URL+e.Request.URLFragment) != nil {
			_ = refuse.Call(c)
			return
		}
		b.mu.Lock()
		if len(b.guest.origins) < maxKnownFrames {
			b.guest.origins[origin] = true
		}
		b.mu.Unlock()
	}
	if origin != "" && b.checkOrigin(b.life, origin) != nil {
		refuse.ErrorReason = proto.NetworkErrorReasonBlockedByClient // whose error page names the address
		_ = refuse.Call(c)
		return
	}
	_ = proto.FetchContinueRequest{RequestID: e.RequestID}.Call(c)
}

// checkOrigin also opens an allowed origin to WebSockets.
func (b *instance) checkOrigin(ctx context.Context, origin string) error {
	// What a name means on another machine's network cannot be found out here.
	err := b.proxy.Check(ctx, origin, b.guest.onLoopback())
	if err == nil {
		b.allowSockets(origin)
	}
	return err
}

// originOf gives a socket's origin as a page's. It is empty for an address that is not on the web.
func originOf(address string) string {
	host := hostPort(address)
	if host == "" {
		return ""
	}
	scheme, _, _ := strings.Cut(address, ":")
	return strings.Replace(scheme, "ws", "http", 1) + "://" + host
}

// isOurs finds out whose a request is. A worker's requests bear its target's id as their frame.
func (b *instance) isOurs(c link, frame proto.PageFrameID) bool {
	b.mu.Lock()
	ours, known := b.guest.frames[frame]
	b.mu.Unlock()
	if known {
		return ours
	}
	if ours = len(b.tabsWithFrame(frame)) > 0; !ours && frame != "" {
		target, err := proto.TargetGetTargetInfo{TargetID: proto.TargetTargetID(frame)}.Call(c)
		switch {
		case err == nil && strings.HasSuffix(string(target.TargetInfo.Type), "worker"):
			// It serves every tab of its origin, and so is ours while one of them is.
			b.mu.Lock()
			defer b.mu.Unlock()
			return b.guest.origins[originOf(strings.TrimPrefix(target.TargetInfo.URL, "blob:"))]
		case err == nil && target.TargetInfo.Type == proto.TargetTargetInfoTypePage:
			ours = len(b.tabsWithFrame(frame)) > 0 // its events have come by now
		default:
			ours = b.findFrame(c.ctx, frame) || len(b.tabsWithFrame(frame)) > 0
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.guest.claim(frame, ours)
	return ours
}

// findFrame asks our pages for a frame, as its first request can overtake the news of it.
func (b *instance) findFrame(ctx context.Context, frame proto.PageFrameID) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second) // a page that a dialog has stopped makes no frames
	defer cancel()
	b.mu.Lock()
	sessions := maps.Clone(b.bySession)
	b.mu.Unlock()
	var (
		found atomic.Bool
		all   sync.WaitGroup
		has   func(tree *proto.PageFrameTree) bool
	)
	has = func(tree *proto.PageFrameTree) bool {
		return tree != nil && (tree.Frame != nil && tree.Frame.ID == frame || slices.ContainsFunc(tree.ChildFrames, has))
	}
	for session, t := range sessions {
		all.Go(func() {
			if got, err := (proto.PageGetFrameTree{}).Call(t.Aside(ctx, FrameHost{session})); err == nil && has(got.FrameTree) {
				found.Store(true)
				cancel()
			}
		})
	}
	all.Wait()
	return found.Load()
}
