package browser

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/browser/profile"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
)

const (
	launchTimeout = 45 * time.Second
	closeGrace    = 10 * time.Second
)

// Size is a viewport in CSS pixels.
type Size struct{ Width, Height int }

// Options says how the browser is launched.
type Options struct {
	ProfilesDir string
	Profile     string
	Browser     string // a name or a path; empty for the profile's own, or the preferred one
	Args        []string
	Headless    bool
	Viewport    Size
	Stealth     string // auto, on or off
	Routes      netgate.Routes
	DownloadDir string
	IdleTimeout time.Duration
	// ProfileWait is how long another process is given to free the profile.
	ProfileWait time.Duration
	// Throwaway removes the browser's data when it ends, which a snap keeps outside ProfilesDir.
	Throwaway bool

	// Connect, unless nil, is a browser to use in place of starting one.
	Connect *Endpoint
	// MeteredTimeout is how long a service's browser is kept unused.
	MeteredTimeout time.Duration
	// KnownHosts are domains and origins that the policy may allow.
	KnownHosts []string

	admission guard.Admission // of Connect, if a call named it
	usePort   bool            // as on Windows
	timeout   time.Duration   // zero for defaultPatience
}

func (o Options) leaseProfile(ctx context.Context, holder string) (*profile.Profile, func(), error) {
	prof, err := profile.Open(o.ProfilesDir, o.Profile, o.Browser)
	if err != nil {
		return nil, nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, o.ProfileWait)
	defer cancel()
	release, err := prof.Lease(waiting, holder)
	if err != nil && ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	if err == nil && o.Throwaway {
		return prof, func() {
			_ = os.RemoveAll(prof.DataDir)
			release()
		}, nil
	}
	return prof, release, err
}

func launch(ctx context.Context, o Options, headless bool, g *guard.Guard) (*instance, error) {
	prof, release, err := o.leaseProfile(ctx, "webpuppet-mcp")
	if err != nil {
		return nil, err
	}
	proxy, err := netgate.Start(g.Reachable, o.Routes)
	if err != nil {
		release()
		return nil, err
	}
	b := newInstance(o, headless, g, proxy)
	b.name, b.profile, b.release = prof.Browser.Name, prof, release

	ctx, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	if err = b.start(ctx, prof); err == nil {
		err = b.configure(ctx)
	}
	if err != nil {
		b.shutDown(0)
		return nil, b.launchFailure(err)
	}
	b.watch()
	slog.Info("browser started", "name", b.name, "version", b.version, "pid", b.process.cmd.Process.Pid, "headless", headless)
	return b, nil
}

func (b *instance) start(ctx context.Context, prof *profile.Profile) (err error) {
	cmd := prof.Browser.Command(slices.Concat(launchFlags(b.options, b.headless, b.proxy.Addr()), prof.Args(), []string{blank})...)
	cmd.Env = prof.Env()
	ownGroup(cmd)
	started := newProcess(cmd)
	usePort := b.options.usePort || runtime.GOOS == "windows"
	if usePort {
		err = startWithPort(cmd, prof.DataDir)
	} else {
		b.transport, err = startWithPipe(cmd)
	}
	if err != nil {
		return err
	}
	b.process = started
	endWithUs(cmd.Process)
	started.reap()
	go func() {
		<-started.exited
		b.die(errCrashed)
	}()
	if usePort {
		ctx, cancel := wait.Either(ctx, b.life)
		defer cancel()
		socket, err := dialPort(ctx, prof.DataDir, b.proxy.Shield)
		if err != nil {
			return err
		}
		b.transport = socket
	}
	b.client = cdp.New().Start(b.transport)
	go b.dispatch()
	return nil
}

// configure holds every document request for a decision before any page is opened.
func (b *instance) configure(ctx context.Context) error {
	c := link{ctx: ctx, client: b.client, life: b.life, timeout: launchTimeout}
	version, err := proto.BrowserGetVersion{}.Call(c)
	if err != nil {
		return err
	}
	b.version = version.Product
	err = errors.Join(
		proto.FetchEnable{Patterns: []*proto.FetchRequestPattern{{ResourceType: proto.NetworkResourceTypeDocument}}}.Call(c),
		proto.TargetSetDiscoverTargets{Discover: true}.Call(c),
		b.takeDownloads(c, ""),
	)
	if err != nil {
		return err
	}
	targets, err := proto.TargetGetTargets{}.Call(c)
	if err != nil {
		return err
	}
	for _, target := range targets.TargetInfos {
		if target.Type == proto.TargetTargetInfoTypePage && (target.URL == blank || target.URL == "") {
			b.spare = target.TargetID
		}
	}
	return nil
}

func (b *instance) launchFailure(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case b.process == nil:
		return fault.New(fault.NoBrowser, "%s did not start: %v", b.name, err)
	}
	failure := fault.New(fault.NoBrowser, "%s started but never answered: %s", b.name, &b.process.output)
	if !b.headless && !profile.HasDisplay() {
		return failure.Try("there is no display for its window: use --headless")
	}
	return failure.Try("check that it runs by itself, or choose another with --browser")
}
