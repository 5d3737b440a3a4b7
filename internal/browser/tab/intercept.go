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
	// beaconTimeout is how long interception stays on for a closed tab's last beacons.
	beaconTimeout  = 500 * time.Millisecond
	maxKnownFrames = 8192
)

// setInterception intercepts every request of a remote browser while we have a tab in it. Only browser-level
// interception sees popups and workers, so the other tabs' requests arrive too.
func (b *Connection) setInterception(ctx context.Context) error {
	r := b.remote
	r.configuring.Lock()
	defer r.configuring.Unlock()
	b.mu.Lock()
	wanted := r.opening > 0 || len(b.byTarget) > 0 || time.Since(r.lastClosed) < beaconTimeout
	b.mu.Unlock()
	if wanted == r.intercepting {
		return nil
	}
	change := proto.FetchDisable{}.Call
	if wanted {
		change = proto.FetchEnable{HandleAuthRequests: true}.Call
	}
	err := change(b.link(context.WithoutCancel(ctx)))
	r.intercepting = wanted && err == nil
	return err
}

// noteClosing records the frames of a closing tab as ours. It is called with the browser locked.
func (b *Connection) noteClosing(t *Tab, targets []proto.TargetTargetID) {
	for _, target := range targets {
		putBounded(b.remote.frames, maxKnownFrames, proto.PageFrameID(target), true)
	}
	t.mu.Lock()
	for frame := range t.frameIDs {
		putBounded(b.remote.frames, maxKnownFrames, frame, true)
	}
	if t.document.Generation > 0 && !t.proxied {
		b.remote.lastClosed = time.Now()
	}
	t.mu.Unlock()
	time.AfterFunc(2*beaconTimeout, func() { _ = b.setInterception(b.life) })
}

// remoteRefusal does for our tabs what the proxy would. Other tabs' requests continue unread.
func (b *Connection) remoteRefusal(c devtools.Link, e *proto.FetchRequestPaused) proto.NetworkErrorReason {
	if b.App == nil && !b.isOurs(c, e.FrameID) {
		return ""
	}
	origin := weburl.Origin(e.Request.URL)
	if e.ResourceType == proto.NetworkResourceTypeDocument && (b.App == nil || b.App.pages.needsCheck(e.Request.URL)) {
		if reason := b.documentRefusal(c, e); reason != "" {
			return reason
		}
		b.mu.Lock()
		if len(b.remote.origins) < maxKnownFrames {
			b.remote.origins[origin] = true
		}
		b.mu.Unlock()
	}
	if origin != "" && b.checkOrigin(b.life, origin) != nil {
		return proto.NetworkErrorReasonBlockedByClient // its error page names the address
	}
	return ""
}

// checkOrigin asks the network gate about an origin, and permits WebSockets to it if it is allowed.
func (b *Connection) checkOrigin(ctx context.Context, origin string) error {
	// A name cannot be resolved here for a browser on another machine's network.
	err := b.Proxy.Check(ctx, origin, b.Remote.OnLoopback)
	if err == nil {
		b.allowSockets(origin)
	}
	return err
}

// isOurs reports whether a frame belongs to one of our tabs. A worker's requests carry its target id as their
// frame.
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
	putBounded(b.remote.frames, maxKnownFrames, frame, ours)
	return ours
}

// findFrame searches our pages for a frame, as its first request can arrive before the event that announces it.
func (b *Connection) findFrame(ctx context.Context, frame proto.PageFrameID) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second) // a page that a dialog has stopped makes no frames
	defer cancel()
	var (
		found atomic.Bool
		has   func(tree *proto.PageFrameTree) bool
	)
	has = func(tree *proto.PageFrameTree) bool {
		return tree != nil && (tree.Frame != nil && tree.Frame.ID == frame || slices.ContainsFunc(tree.ChildFrames, has))
	}
	b.inEverySession(ctx, func(_ *Tab, c proto.Client) {
		if got, err := (proto.PageGetFrameTree{}).Call(c); err == nil && has(got.FrameTree) {
			found.Store(true)
			cancel()
		}
	})
	return found.Load()
}

// inEverySession calls do at once for all our pages, frames and workers, and waits for it.
func (b *Connection) inEverySession(ctx context.Context, do func(*Tab, proto.Client)) {
	b.mu.Lock()
	sessions := maps.Clone(b.bySession)
	b.mu.Unlock()
	var all sync.WaitGroup
	for session, t := range sessions {
		all.Go(func() { do(t, t.BackgroundClient(ctx, FrameHost{session})) })
	}
	all.Wait()
}
