package browser

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/attach"
	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/launch"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

const connectTimeout = 45 * time.Second

// Options says which browser is used, and how.
type Options struct {
	launch.Options
	Stealth     string // auto, on or off
	DownloadDir string
	IdleTimeout time.Duration
	// Connect, unless nil, is a browser to use in place of starting one.
	Connect *attach.Endpoint
	// MeteredTimeout is the idle timeout of a browser service, which may charge for the time.
	MeteredTimeout time.Duration
	// KnownHosts are domains and origins that the policy may allow.
	KnownHosts []string

	admission guard.Admission // allows Connect, if a tool call named the endpoint
	timeout   time.Duration   // zero for the default
}

func (o Options) config(g *guard.Guard, proxy *netgate.Proxy) tab.Config {
	return tab.Config{
		Guard: g, Proxy: proxy, Viewport: o.Viewport, Stealth: o.Stealth, DownloadDir: o.DownloadDir, KnownHosts: o.KnownHosts,
		Windowless: o.Headless, Timeout: cmp.Or(o.timeout, devtools.DefaultTimeout),
	}
}

// instance is one running browser.
type instance struct {
	*tab.Connection
	name    string
	process *launch.Browser // nil unless we started it
}

func start(ctx context.Context, o Options, g *guard.Guard) (*instance, error) {
	process, err := launch.Lease(ctx, o.Options, "webpuppet-mcp")
	if err != nil {
		return nil, err
	}
	proxy, err := netgate.Start(g.Reachable, o.Routes)
	if err != nil {
		process.Release()
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	transport, err := process.Start(ctx, proxy)
	if err != nil {
		process.End(0)
		proxy.Close()
		process.Release()
		return nil, process.Explain(err)
	}
	config := o.config(g, proxy)
	config.EndProcess, config.Release = process.End, process.Release
	connection, err := tab.Connect(ctx, process.Life(), transport, config)
	if err != nil {
		return nil, process.Explain(err)
	}
	b := &instance{connection, process.Profile.Browser.Name, process}
	slog.Info("browser started", "name", b.name, "version", b.Version, "pid", process.PID(), "headless", o.Headless)
	return b, nil
}

func connect(ctx context.Context, o Options, g *guard.Guard) (*instance, error) {
	e := o.Connect
	if o.admission.Verify(policy.AttachBrowser) != nil {
		if err := g.Background("browser").Require(ctx, policy.Request{Operation: policy.AttachBrowser, URL: e.Origin()}); err != nil {
			return nil, err
		}
	}
	proxy, err := netgate.Start(g.Reachable, o.Routes)
	if err != nil {
		return nil, err
	}
	proxy.ShieldOrigin(e.Origin())
	connection, err := dial(ctx, e, netgate.NewDialer(g.Attachable, o.Routes), o.config(g, proxy))
	if err != nil {
		proxy.Close()
		return nil, err
	}
	name, _, _ := strings.Cut(connection.Version, "/")
	slog.Info("browser connected", "endpoint", e.Origin(), "version", connection.Version, "service", e.IsService())
	return &instance{Connection: connection, name: name}, nil
}

func dial(ctx context.Context, e *attach.Endpoint, dialer *netgate.Dialer, config tab.Config) (*tab.Connection, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	transport, particular, err := e.Dial(ctx, dialer)
	if err != nil {
		return nil, err
	}
	config.Remote = &tab.Remote{OnLoopback: e.OnLoopback(), Service: e.IsService(), Pinned: particular}
	connection, err := tab.Connect(ctx, context.Background(), transport, config)
	if err != nil && !errors.Is(err, context.Canceled) {
		err = e.NotABrowser("it took the connection, but did not answer as one")
	}
	return connection, err
}
