package tab

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
)

// Remote describes a browser that we did not start. Its other tabs are never attached to, so one that sleeps or
// hangs blocks nothing.
type Remote struct {
	OnLoopback bool
	// Service says that the connection has its own browser. Pinned says that the address names one particular
	// browser, which we must therefore not end.
	Service, Pinned bool
}

type remoteState struct {
	// preexisting are the pages that were open before we connected.
	preexisting []*proto.TargetTargetInfo

	// configuring is held while interception or the WebSocket rules change.
	configuring  sync.Mutex
	intercepting bool
	sockets      []string // the origins to which a WebSocket may be opened

	// The browser's lock guards the rest.
	proxy      proxyReach
	frames     map[proto.PageFrameID]bool // whether each is ours
	origins    map[string]bool            // of our documents
	opening    int                        // tabs that are being opened
	lastClosed time.Time
}

// proxyReach says whether the browser can use our proxy. A loopback address may lead into a tunnel or a container.
type proxyReach int

const (
	untried proxyReach = iota
	reached
	unreached
)

func (b *Connection) setUpRemote(c devtools.Link, version *proto.BrowserGetVersionResult) (err error) {
	// With interception on first, no window that an app opens from here on makes a request unseen.
	if b.App != nil {
		if err := (proto.FetchEnable{}).Call(c); err != nil {
			return err
		}
	}
	// The human cannot see a window on another machine, and needs the live view.
	b.Windowless = b.Remote.Service || !b.Remote.OnLoopback || strings.Contains(version.UserAgent, "Headless")
	if b.remote.preexisting, err = pagesOf(c); err != nil {
		return err
	}
	b.observeDownloads(c, "")
	b.seedSockets(c.Ctx)
	return proto.TargetSetDiscoverTargets{Discover: true}.Call(c)
}

func pagesOf(c devtools.Link) ([]*proto.TargetTargetInfo, error) {
	targets, err := proto.TargetGetTargets{}.Call(c)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(targets.TargetInfos, func(t *proto.TargetTargetInfo) bool { return t.Type != proto.TargetTargetInfoTypePage }), nil
}

// openRemoteTab puts an isolated tab behind the proxy if the browser can reach that, and any other under interception.
func (b *Connection) openRemoteTab(ctx context.Context, o Options) (*Tab, error) {
	b.mu.Lock()
	reach := b.remote.proxy
	b.remote.opening++
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.remote.opening--
	}()
	if err := b.setInterception(ctx); err != nil {
		return nil, err
	}
	if beside := o.Beside; beside != nil && beside.browser == b {
		return b.openTab(ctx, o, beside.proxied)
	}
	t, err := b.openTab(ctx, o, o.Isolated && b.Remote.OnLoopback && reach != unreached)
	if err != nil || !t.proxied || reach == reached {
		return t, err
	}
	if reach = t.tryProxy(ctx); ctx.Err() == nil {
		b.mu.Lock()
		b.remote.proxy = reach
		b.mu.Unlock()
	}
	if reach == reached {
		return t, nil
	}
	t.Close()
	return b.openTab(ctx, o, false)
}

func (t *Tab) tryProxy(ctx context.Context) proxyReach {
	c := t.link(ctx)
	c.OnHang, c.Timeout = nil, 5*time.Second
	loaded, err := proto.NetworkLoadNetworkResource{FrameID: t.FrameID(), URL: netgate.ProbeURL, Options: &proto.NetworkLoadNetworkResourceOptions{DisableCache: true}}.Call(c)
	if err == nil && loaded.Resource != nil {
		for _, value := range loaded.Resource.Headers {
			if value.Str() == t.browser.Proxy.Token {
				return reached
			}
		}
	}
	return unreached
}

// disconnect closes our tabs, and ends a service's browser unless somebody else has a page in it.
func (b *Connection) disconnect(c devtools.Link) {
	b.mu.Lock()
	tabs := slices.Collect(maps.Values(b.byTarget))
	b.mu.Unlock()
	for _, t := range tabs {
		t.discard()
	}
	if r := b.Remote; r.Service && !r.Pinned {
		pages, err := pagesOf(c)
		if err == nil && !slices.ContainsFunc(pages, b.isForeign) {
			_ = proto.BrowserClose{}.Call(c) // some services keep a browser, and charge for it, after the socket has closed
			return
		}
	}
	b.mu.Lock()
	closed := b.remote.lastClosed
	b.mu.Unlock()
	time.Sleep(time.Until(closed.Add(beaconTimeout)))
}

func (b *Connection) isForeign(page *proto.TargetTargetInfo) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	isUnused := page.URL == blank || page.URL == "" || strings.HasPrefix(page.URL, "chrome://new")
	cameWithIt := slices.ContainsFunc(b.remote.preexisting, func(found *proto.TargetTargetInfo) bool { return found.TargetID == page.TargetID })
	return !b.remote.frames[proto.PageFrameID(page.TargetID)] && (!isUnused || !cameWithIt)
}
