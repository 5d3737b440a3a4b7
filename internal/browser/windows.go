package browser

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// WindowOptions says where an Electron app's windows are.
type WindowOptions struct {
	App string // its name
	// Port is its debugging port on loopback, which the caller has had admitted.
	Port uint16
	// Proxied says that the app is started with Flags.
	Proxied bool
	// Folder, unless empty, holds pages of the app's own.
	Folder string
}

// Windows are those of one app, as tabs, from one of its restarts to the next. Electron can make
// neither a tab nor a context, so the app's own are all that there is. It is safe for concurrent use.
type Windows struct {
	WindowOptions
	options  Options
	gate     *guard.Guard
	endpoint *Endpoint
	dialer   *netgate.Dialer
	proxy    *netgate.Proxy
	pages    *ownPages
	lineup

	mu      sync.Mutex
	running *instance
}

// Windows starts the app's network gate, and connects to nothing. The caller must Close them.
func (s *Source) Windows(o WindowOptions) (*Windows, error) {
	endpoint, err := ParseEndpoint(strconv.Itoa(int(o.Port)), nil, "running")
	if err != nil {
		return nil, err
	}
	if shared := s.options.Connect; shared != nil && shared.onLoopback() && shared.address.Port() == endpoint.address.Port() {
		return nil, fault.New(fault.InvalidArgument, "port %d is the browser of --connect, whose other tabs are not the session's", o.Port)
	}
	proxy, err := netgate.Start(s.gate.Reachable, s.options.Routes)
	if err != nil {
		return nil, err
	}
	admitted := func(context.Context, string, netip.Addr) policy.Decision { return policy.Decision{Allowed: true} }
	w := &Windows{
		WindowOptions: o, options: s.options, gate: s.gate, endpoint: endpoint, proxy: proxy,
		dialer: netgate.NewDialer(admitted, netgate.Routes{LoopbackOnly: true}), pages: newOwnPages(o.Folder), lineup: lineup{changed: make(chan struct{})},
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, port := range s.shielded {
		proxy.Shield(port)
		w.dialer.Shield(port)
	}
	return w, nil
}

// Flags put an app's Chromium behind the network gate, with its debugging port open.
func (w *Windows) Flags() []string {
	return slices.Concat(sandboxFlags(), gateFlags(w.proxy.Addr()), []string{fmt.Sprint("--remote-debugging-port=", w.Port)})
}

// Name is the app's, as the policy knows it.
func (w *Windows) Name() string { return w.App }

// Owns reports whether an address that is not on the web is one of the app's own pages.
func (w *Windows) Owns(address string) bool {
	if address == "" || originOf(address) != "" {
		return false
	}
	shown, _ := w.Shown()
	// A page's router can give it any address, and it is the same page still.
	return w.pages.has(address) || slices.ContainsFunc(shown, func(t *Tab) bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.showsOwn && t.document.URL == address
	})
}

// Connect tries once. It returns the version of the app's Chromium, and a channel that closes when the connection is lost.
func (w *Windows) Connect(ctx context.Context) (version string, lost <-chan struct{}, err error) {
	ctx, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	conn, _, err := w.endpoint.dial(ctx, w.dialer)
	if err != nil {
		return "", nil, err
	}
	b := newInstance(w.options, false, w.gate, w.proxy)
	b.app, b.unowned = w, w.gate.BackgroundIn(w)
	b.guest = &guest{Endpoint: w.endpoint, origins: map[string]bool{}}
	b.transport, b.client, b.release = conn, cdp.New().Start(conn), func() {}
	go b.dispatch()
	// With interception on first, no window that opens from here on makes a request unseen.
	if err = (proto.FetchEnable{}).Call(b.link(ctx)); err == nil {
		err = b.greet(ctx)
	}
	if err != nil {
		b.shutDown(0)
		return "", nil, errors.Join(ctx.Err(), w.endpoint.notABrowser("it took the connection, but did not answer as one"))
	}
	context.AfterFunc(b.life, func() {
		w.setCrashed(false)
		b.shutDown(0)
	})
	b.watch()
	go b.every(time.Second, b.findWindows)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = b
	return b.version, b.life.Done(), nil
}

// Close lets go of the windows, and leaves them open. It must not be called beside Connect.
func (w *Windows) Close() {
	w.mu.Lock()
	b := w.running
	w.mu.Unlock()
	if b != nil {
		b.shutDown(0)
	}
	w.proxy.Close()
}
