package tab

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/weburl"
)

const (
	// partingTimeout is how long a closed tab's last beacons are waited for, before interception may end.
	partingTimeout = 500 * time.Millisecond
	maxKnownFrames = 8192
)

// setInterception holds every request of a remote browser while we have a tab in it. Only at the
// level of the browser are popups and workers seen, so the other tabs' requests come here too.
func (b *Connection) setInterception(ctx context.Context) error {
	g := b.remote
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
func (b *Connection) noteParting(t *Tab, targets []proto.TargetTargetID) {
	for _, target := range targets {
		b.remote.claim(proto.PageFrameID(target), true)
	}
	t.mu.Lock()
	for frame := range t.frameIDs {
		b.remote.claim(frame, true)
	}
	if t.document.Generation > 0 && !t.proxied {
		b.remote.lastClosed = time.Now()
	}
	t.mu.Unlock()
	time.AfterFunc(2*partingTimeout, func() { _ = b.setInterception(b.life) })
}

func (g *remoteState) claim(frame proto.PageFrameID, ours bool) {
	if len(g.frames) >= maxKnownFrames {
		clear(g.frames)
	}
	g.frames[frame] = ours
}

// judgeRemoteRequest does for our tabs what the proxy would. Another tab's request goes on unread.
func (b *Connection) judgeRemoteRequest(e *proto.FetchRequestPaused) {
	c := b.link(b.life)
	if b.App == nil && !b.isOurs(c, e.FrameID) {
		_ = proto.FetchContinueRequest{RequestID: e.RequestID}.Call(c)
		return
	}
	refuse := proto.FetchFailRequest{RequestID: e.RequestID, ErrorReason: proto.NetworkErrorReasonAborted}
	origin := weburl.Origin(e.Request.URL)
	if e.ResourceType == proto.NetworkResourceTypeDocument && (b.App == nil || b.App.pages.needsJudging(e.Request.URL)) {
		if b.admitDocument(c, proto.TargetTargetID(e.FrameID), e.Request.URL+e.Request.URLFragment) != nil {
			_ = refuse.Call(c)
			return
		}
		b.mu.Lock()
		if len(b.remote.origins) < maxKnownFrames {
			b.remote.origins[origin] = true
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
func (b *Connection) checkOrigin(ctx context.Context, origin string) error {
	// What a name means on another machine's network cannot be found out here.
	err := b.Proxy.Check(ctx, origin, b.remote.OnLoopback)
	if err == nil {
		b.allowSockets(origin)
	}
	return err
}

// isOurs finds out whose a request is. A worker's requests bear its target's id as their frame.
func (b *Connection) isOurs(c devtools.Link, frame proto.PageFrameID) bool {
	b.mu.Lock()
	ours, known := b.remote.frames[frame]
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
			return b.remote.origins[weburl.Origin(strings.TrimPrefix(target.TargetInfo.URL, "blob:"))]
		case err == nil && target.TargetInfo.Type == proto.TargetTargetInfoTypePage:
			ours = len(b.tabsWithFrame(frame)) > 0 // its events have come by now
		default:
			ours = b.findFrame(c.Ctx, frame) || len(b.tabsWithFrame(frame)) > 0
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.remote.claim(frame, ours)
	return ours
}

// findFrame asks our pages for a frame, as its first request can overtake the news of it.
func (b *Connection) findFrame(ctx context.Context, frame proto.PageFrameID) bool {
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
			if got, err := (proto.PageGetFrameTree{}).Call(t.BackgroundClient(ctx, FrameHost{session})); err == nil && has(got.FrameTree) {
				found.Store(true)
				cancel()
			}
		})
	}
	all.Wait()
	return found.Load()
}
