// Package launch starts a browser on a leased profile: behind the network gate for automation, or as
// an ordinary one for the human to sign in.
package launch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/browser/profile"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/signins"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// CloseGrace is how long a browser is given to save its profile and exit.
const CloseGrace = 10 * time.Second

// Options says how a browser is started.
type Options struct {
	ProfilesDir string
	Profile     string
	Browser     string // a name or a path; empty for the profile's own, or the preferred one
	Args        []string
	Environ     []string
	Headless    bool
	Viewport    devtools.Size
	Routes      netgate.Routes
	// SignIns, unless nil, learns which sites the profile has cookies for.
	SignIns *signins.Record
	// ProfileWait is how long another process is given to free the profile.
	ProfileWait time.Duration
	// Throwaway removes the browser's data when it exits. A snap keeps that data outside ProfilesDir.
	Throwaway bool
	// UsePort opens a debugging port in place of the pipe, as Windows always needs.
	UsePort bool
}

// Browser is a local browser process and its lease on a profile.
type Browser struct {
	Profile *profile.Profile
	// Release frees the profile.
	Release func()

	options Options
	cmd     *exec.Cmd
	output  tail
	life    context.Context // nil until the browser has started, and ends when it has exited
}

// Lease waits for the profile, but does not start the browser. holder names this process to others that wait.
func Lease(ctx context.Context, o Options, holder string) (*Browser, error) {
	prof, err := profile.Open(o.ProfilesDir, o.Profile, o.Browser, o.Environ)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, o.ProfileWait)
	defer cancel()
	release, err := prof.Lease(waiting, holder)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if err := prof.KeepNothingTyped(); err != nil {
		release()
		return nil, err
	}
	return &Browser{Profile: prof, options: o, Release: func() {
		if o.Throwaway {
			_ = os.RemoveAll(prof.DataDir)
		}
		release()
	}}, nil
}

func (b *Browser) prepare(flags []string, address string) {
	b.cmd = b.Profile.Browser.Command(slices.Concat(flags, b.Profile.Args(), []string{address})...)
	b.cmd.Env, b.cmd.Stdout, b.cmd.Stderr = b.Profile.Env(), &b.output, &b.output
	b.cmd.WaitDelay = 200 * time.Millisecond // a crash handler may keep the output open
	setProcessGroup(b.cmd)
}

// Start starts the browser on a blank page, with the proxy as its only way out.
func (b *Browser) Start(ctx context.Context, proxy *netgate.Proxy) (transport devtools.Transport, err error) {
	b.prepare(launchFlags(b.options, proxy.Addr()), "about:blank")
	usePort := b.options.UsePort || runtime.GOOS == "windows"
	if usePort {
		err = b.startWithPort()
	} else {
		transport, err = devtools.StartWithPipe(b.cmd)
	}
	if err != nil {
		return nil, err
	}
	killOnExit(b.cmd.Process)
	if b.reap(); usePort {
		return b.dialPort(ctx, proxy)
	}
	return transport, nil
}

// startWithPort is for Windows, where Go cannot pass descriptors. The browser picks the port.
func (b *Browser) startWithPort() error {
	if err := os.Remove(b.portFile()); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	b.cmd.Args = append(b.cmd.Args, "--remote-debugging-port=0")
	return b.cmd.Start()
}

func (b *Browser) portFile() string { return filepath.Join(b.Profile.DataDir, "DevToolsActivePort") }

// dialPort waits for the browser to name its port, has it shielded from pages, and connects.
func (b *Browser) dialPort(ctx context.Context, proxy *netgate.Proxy) (devtools.Transport, error) {
	var (
		port uint16
		path string
	)
	err := wait.Until(ctx, 20*time.Millisecond, func() (bool, error) {
		text, _ := os.ReadFile(b.portFile())
		_, scanErr := fmt.Fscan(bytes.NewReader(text), &port, &path)
		return scanErr == nil, context.Cause(b.life)
	})
	if err != nil {
		return nil, err
	}
	proxy.Shield(port)
	conn, _, err := devtools.OpenSocket(ctx, fmt.Sprintf("ws://127.0.0.1:%d%s", port, path), nil)
	return conn, err
}

// Life ends when the started browser has exited.
func (b *Browser) Life() context.Context { return b.life }

// PID returns the process id of the started browser.
func (b *Browser) PID() int { return b.cmd.Process.Pid }

// End waits up to grace for the browser to exit, and then kills it and its children.
func (b *Browser) End(grace time.Duration) {
	if b.life != nil {
		b.end(grace)
		b.Profile.ClearLock(b.PID())
	}
}

// Explain turns a startup error into one that says why the browser did not start.
func (b *Browser) Explain(err error) error {
	name := b.Profile.Browser.Name
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case b.life == nil:
		return fault.New(fault.NoBrowser, "%s did not start: %v", name, err)
	}
	failure := fault.New(fault.NoBrowser, "%s started but never answered: %s", name, &b.output)
	if !b.options.Headless && !profile.HasDisplay(b.options.Environ) {
		return failure.Try("there is no display for its window: use --headless")
	}
	return failure.Try("check that it runs by itself, or choose another with --browser")
}

// reap must be called once the command has started.
func (b *Browser) reap() {
	life, exited := context.WithCancelCause(context.Background())
	b.life = life
	go func() {
		_ = b.cmd.Wait()
		exited(devtools.ErrCrashed)
	}()
}

// end waits up to grace for the browser to exit, and then kills it and its children.
func (b *Browser) end(grace time.Duration) {
	_ = wait.Sleep(b.life, grace)
	killGroup(b.cmd.Process)
	<-b.life.Done()
}

// tail keeps the last lines written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(more []byte) (int, error) {
	const keep = 2048
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, more...)
	if extra := len(t.text) - keep; extra > 0 {
		t.text = t.text[extra:]
	}
	return len(more), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(string(t.text)), "\n")
	if lines[0] == "" {
		return "it printed nothing"
	}
	return strings.Join(lines[max(0, len(lines)-4):], " | ")
}
