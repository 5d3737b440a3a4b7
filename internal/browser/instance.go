package browser

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/attach"
	"github.com/webpuppet/webpuppet/internal/browser/detect"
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
	// KnownHosts returns domains and origins that the policy may allow.
	KnownHosts func() []string

	// Client names the client to one that waits for it.
	Client func() string
	// NeedsHuman reports whether any of its work waits for the human.
	NeedsHuman func() bool
	// Launch is equal for clients whose flags and routes are. FixedMode says that the owner has chosen Headless.
	Launch    string
	FixedMode bool

	admission guard.Admission // allows Connect, if a tool call named the endpoint
	timeout   time.Duration   // zero for the default
}

// accepts reports whether a browser that was started for another client is as this one would have it.
func (o Options) accepts(b *instance) bool {
	isChosen := o.Browser == "" || o.Browser == b.options.Browser || b.process != nil && detect.KindOf(o.Browser) == b.process.Profile.Browser.Kind
	return isChosen && o.Launch == b.options.Launch && (!o.FixedMode || o.Headless == b.Windowless)
}

func (o Options) config(g gate, proxy *netgate.Proxy) tab.Config {
	return tab.Config{
		Guards: g, Proxy: proxy, DownloadDir: o.DownloadDir, KnownHosts: o.KnownHosts,
		Windowless: o.Headless, Timeout: cmp.Or(o.timeout, devtools.DefaultTimeout),
	}
}

// instance is one running browser.
type instance struct {
	*tab.Connection
	options Options
	name    string
	process *launch.Browser // nil unless we started it
}

func start(ctx context.Context, o Options, g gate) (*instance, error) {
	process, err := launch.Lease(ctx, o.Options, "webpuppet-mcp")
	if err != nil {
		return nil, err
	}
	if !o.Throwaway {
		o.SignIns.Survey(ctx, process.Profile.DataDir)
	}
	proxy, err := netgate.Start(g.reachable, o.Routes)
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
	b := &instance{connection, o, process.Profile.Browser.Name, process}
	slog.Info("browser started", "name", b.name, "version", b.Version, "pid", process.PID(), "headless", o.Headless)
	return b, nil
}

func connect(ctx context.Context, o Options, g gate) (*instance, error) {
	e := o.Connect
	if o.admission.Verify(policy.AttachBrowser) != nil {
		if err := g()[0].Background("browser").Require(ctx, policy.Request{Operation: policy.AttachBrowser, URL: e.Origin()}); err != nil {
			return nil, err
		}
	}
	proxy, err := netgate.Start(g.reachable, o.Routes)
	if err != nil {
		return nil, err
	}
	proxy.ShieldOrigin(e.Origin())
	connection, err := dial(ctx, e, netgate.NewDialer(g()[0].Attachable, o.Routes), o.config(g, proxy))
	if err != nil {
		proxy.Close()
		return nil, err
	}
	name, _, _ := strings.Cut(connection.Version, "/")
	slog.Info("browser connected", "endpoint", e.Origin(), "version", connection.Version, "service", e.IsService())
	return &instance{Connection: connection, options: o, name: name}, nil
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
