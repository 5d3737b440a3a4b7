package browser

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// guest is what we know of a browser that we did not start. Its other tabs are never attached to,
// so one that sleeps or hangs holds nothing up.
type guest struct {
	*Endpoint
	// particular says that the address names one browser, which is then somebody's to end.
	particular bool
	// found are the pages that were there before us.
	found []*proto.TargetTargetInfo

	// setting is held while interception or the rules for sockets change.
	setting      sync.Mutex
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

func connect(ctx context.Context, o Options, g *guard.Guard, shielded []uint16) (*instance, error) {
	e := o.Connect
	if o.admission.Proves(policy.AttachBrowser) != nil {
		if err := g.Background("browser").Require(ctx, policy.Request{Operation: policy.AttachBrowser, URL: e.Origin()}); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	dialer := netgate.NewDialer(g.Attachable, o.Routes)
	for _, port := range shielded {
		dialer.Shield(port)
	}
	conn, particular, err := e.dial(ctx, dialer)
	if err != nil {
		return nil, err
	}
	proxy, err := netgate.Start(g.Reachable, o.Routes)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	proxy.ShieldOrigin(e.Origin())
	b := newInstance(o, true, g, proxy)
	b.guest = &guest{Endpoint: e, particular: particular, frames: map[proto.PageFrameID]bool{}, origins: map[string]bool{}}
	if !e.onLoopback() {
		b.guest.proxy = unreached
	}
	b.transport, b.client, b.release = conn, cdp.New().Start(conn), func() {}
	go b.dispatch()
	if err := b.greet(ctx); err != nil {
		b.shutDown(0)
		if errors.Is(err, context.Canceled) {
			return nil, err
		}
		return nil, e.notABrowser("it took the connection, but did not answer as one")
	}
	b.watch()
	slog.Info("browser connected", "endpoint", e.Origin(), "version", b.version, "service", e.service)
	return b, nil
}

func (b *instance) greet(ctx context.Context) error {
	c := link{ctx: ctx, client: b.client, life: b.life, timeout: launchTimeout}
	version, err := proto.BrowserGetVersion{}.Call(c)
	if err != nil {
		return err
	}
	b.version = version.Product
	b.name, _, _ = strings.Cut(version.Product, "/")
	// A window on another machine is as good as none: the human needs the live view.
	b.headless = b.guest.service || !b.guest.onLoopback() || strings.Contains(version.UserAgent, "Headless")
	if b.guest.found, err = pagesOf(c); err != nil {
		return err
	}
	b.hearOfDownloads(c, "")
	b.seedSockets(ctx)
	return proto.TargetSetDiscoverTargets{Discover: true}.Call(c)
}

func pagesOf(c link) ([]*proto.TargetTargetInfo, error) {
	targets, err := proto.TargetGetTargets{}.Call(c)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(targets.TargetInfos, func(t *proto.TargetTargetInfo) bool { return t.Type != proto.TargetTargetInfoTypePage }), nil
}

// openGuestTab puts an isolated tab behind the proxy if the browser can reach that, and any other under interception.
func (b *instance) openGuestTab(ctx context.Context, o TabOptions) (*Tab, error) {
	b.mu.Lock()
	reach := b.guest.proxy
	b.guest.opening++
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.guest.opening--
	}()
	if err := b.setInterception(ctx); err != nil {
		return nil, err
	}
	if beside := o.Beside; beside != nil && beside.browser == b {
		return b.openTab(ctx, o, beside.proxied)
	}
	t, err := b.openTab(ctx, o, o.Isolated && reach != unreached)
	if err != nil || !t.proxied || reach == reached {
		return t, err
	}
	if reach = t.tryProxy(ctx); ctx.Err() == nil {
		b.mu.Lock()
		b.guest.proxy = reach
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
	c.hung, c.timeout = nil, 5*time.Second
	loaded, err := proto.NetworkLoadNetworkResource{FrameID: t.FrameID(), URL: netgate.ProbeURL, Options: &proto.NetworkLoadNetworkResourceOptions{DisableCache: true}}.Call(c)
	if err == nil && loaded.Resource != nil {
		for _, value := range loaded.Resource.Headers {
			if value.Str() == t.browser.proxy.Token {
				return reached
			}
		}
	}
	return unreached
}

// leave closes our tabs, and ends a service's browser unless somebody else has a page in it.
func (b *instance) leave(c link) {
	b.mu.Lock()
	tabs := slices.Collect(maps.Values(b.byTarget))
	b.mu.Unlock()
	for _, t := range tabs {
		t.discard()
	}
	if g := b.guest; g.service && !g.particular {
		pages, err := pagesOf(c)
		if err == nil && !slices.ContainsFunc(pages, b.isOthers) {
			_ = proto.BrowserClose{}.Call(c) // some services keep a browser, and charge for it, after the socket has closed
			return
		}
	}
	b.mu.Lock()
	closed := b.guest.lastClosed
	b.mu.Unlock()
	time.Sleep(time.Until(closed.Add(partingTimeout)))
}

func (b *instance) isOthers(page *proto.TargetTargetInfo) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	isUnused := page.URL == blank || page.URL == "" || strings.HasPrefix(page.URL, "chrome://new")
	cameWithIt := slices.ContainsFunc(b.guest.found, func(found *proto.TargetTargetInfo) bool { return found.TargetID == page.TargetID })
	return !b.guest.frames[proto.PageFrameID(page.TargetID)] && (!isUnused || !cameWithIt)
}
