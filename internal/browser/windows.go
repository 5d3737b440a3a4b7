package browser

import (
	"context"
	"net/netip"
	"strconv"

	"github.com/webpuppet/webpuppet/internal/browser/attach"
	"github.com/webpuppet/webpuppet/internal/browser/launch"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// WindowOptions says where an Electron app's windows are.
type WindowOptions struct {
	App string // its name
	// Port is its debugging port on loopback.
	Port uint16
	// Proxied says that the app is started with Windows.Flags.
	Proxied bool
	// Folder, unless empty, contains the app's own pages.
	Folder string
}

// Windows exposes one app's windows as tabs, across its restarts. Electron cannot create a tab or a context, so
// only the app's own windows exist. Connect and Close must not run concurrently.
type Windows struct {
	*tab.App
	port     uint16
	config   tab.Config
	endpoint *attach.Endpoint
	dialer   *netgate.Dialer
	running  *tab.Connection
	source   *Source
}

// Windows starts the app's network gate, but does not connect yet. The caller must Close the result.
func (s *Source) Windows(o WindowOptions) (*Windows, error) {
	endpoint, err := attach.ParseEndpoint(strconv.Itoa(int(o.Port)), nil, "running")
	if err != nil {
		return nil, err
	}
	if shared := s.options.Connect; shared != nil && shared.OnLoopback() && shared.Port() == endpoint.Port() {
		return nil, fault.New(fault.InvalidArgument, "port %d is the browser of --connect, whose other tabs are not the session's", o.Port)
	}
	proxy, err := netgate.Start(s.guard.Reachable, s.options.Routes)
	if err != nil {
		return nil, err
	}
	admitted := func(context.Context, string, netip.Addr) policy.Decision { return policy.Decision{Allowed: true} }
	w := &Windows{
		App: tab.NewApp(o.App, o.Folder, o.Proxied), port: o.Port, config: s.options.config(gateOf(s.guard), proxy), endpoint: endpoint,
		dialer: netgate.NewDialer(admitted, netgate.Routes{LoopbackOnly: true, Reserved: s.shared.slot.isShielded}), source: s,
	}
	w.config.App = w.App
	s.proxies.Store(proxy, true)
	return w, nil
}

// Flags put an app's Chromium behind the network gate, with its debugging port open.
func (w *Windows) Flags() []string {
	return launch.AppFlags(w.config.Proxy.Addr(), w.port)
}

// Connect tries once. It returns the version of the app's Chromium, and a channel that closes when the connection is lost.
func (w *Windows) Connect(ctx context.Context) (version string, lost <-chan struct{}, err error) {
	b, err := dial(ctx, w.endpoint, w.dialer, w.config)
	if err != nil {
		return "", nil, err
	}
	w.running = b
	return b.Version, b.Life().Done(), nil
}

// Close detaches from the windows and leaves them open.
func (w *Windows) Close() {
	if w.running != nil {
		w.running.Close(0)
	}
	w.config.Proxy.Close()
	w.source.proxies.Delete(w.config.Proxy)
}
