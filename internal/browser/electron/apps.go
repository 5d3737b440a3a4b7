// Package electron runs Electron apps, or attaches to them: their processes, their output and the
// Node inspector of their main process. Their windows are browser.Windows.
package electron

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"sync"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

// Apps is the registry of the apps that the owner allows, and of those in use by any client. It is safe for
// concurrent use.
type Apps struct {
	named []Definition
	limit int

	mu     sync.Mutex
	inUse  map[*App]bool
	closed bool
}

// NewApps returns a registry in which at most limit launched apps run at once.
func NewApps(named []Definition, limit int) *Apps {
	return &Apps{named: named, limit: limit, inUse: map[*App]bool{}}
}

// Names lists the apps that the owner has named.
func (s *Apps) Names() []string {
	names := []string{}
	for _, d := range s.named {
		names = append(names, d.Name)
	}
	return names
}

// Find returns the owner's app with that name or path.
func (s *Apps) Find(given string) (Definition, bool) {
	at := slices.IndexFunc(s.named, func(d Definition) bool { return d.Name == given })
	if at < 0 {
		at = slices.IndexFunc(s.named, func(d Definition) bool { return d.isAt(given) })
	}
	if at < 0 {
		return Definition{}, false
	}
	return s.named[at], true
}

// Ports are an app's debugging ports on loopback. Inspector is zero if there is none.
type Ports struct{ CDP, Inspector uint16 }

// Reserved reports whether a port is that of an app in use, which nothing but its session may reach.
func (s *Apps) Reserved(port uint16) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reserved(port)
}

func (s *Apps) reserved(port uint16) bool {
	for a := range s.inUse {
		if port != 0 && (a.ports.CDP == port || a.ports.Inspector == port) {
			return true
		}
	}
	return false
}

// Launch starts an app. The caller must Stop it.
func (s *Apps) Launch(ctx context.Context, admission guard.Admission, browsers *browser.Source, d Definition) (*App, error) {
	if err := admission.Check(ctx, policy.LaunchApp); err != nil {
		return nil, err
	}
	ports, err := freePorts()
	if err != nil {
		return nil, err
	}
	a, err := s.add(browsers, browser.WindowOptions{App: d.Name, Proxied: d.Command == "", Folder: d.folder()}, ports, true)
	if err != nil {
		return nil, err
	}
	if err := a.start(d); err != nil {
		a.finish(Stopped)
		return nil, err
	}
	go a.monitor(nil)
	return a, nil
}

func (a *App) start(d Definition) error {
	data, err := os.MkdirTemp("", "webpuppet-app-")
	if err != nil {
		return err
	}
	o, err := d.launchSpec(a.ports, data, a.Flags())
	if err == nil {
		a.supervised, err = startSupervised(o, &a.output)
	}
	if err != nil {
		_ = os.RemoveAll(data)
	}
	return err
}

// Attach connects to a running app. The caller must Stop it, which leaves it running.
func (s *Apps) Attach(ctx context.Context, admission guard.Admission, browsers *browser.Source, ports Ports) (*App, error) {
	if err := admission.Check(ctx, policy.AttachApp); err != nil {
		return nil, err
	}
	a, err := s.add(browsers, browser.WindowOptions{App: AttachedName(ports)}, ports, false)
	if err != nil {
		return nil, err
	}
	lost, err := a.connect(ctx)
	if err != nil {
		a.finish(Stopped)
		if fault.Is(err, fault.NoBrowser) {
			return nil, fault.From(err).Try("start the app with --remote-debugging-port=%d", ports.CDP)
		}
		return nil, err
	}
	go a.monitor(lost)
	return a, nil
}

// AttachedName returns the name of an app that is attached to and not launched.
func AttachedName(ports Ports) string { return fmt.Sprint("127.0.0.1:", ports.CDP) }

func (s *Apps) add(browsers *browser.Source, o browser.WindowOptions, ports Ports, launched bool) (a *App, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	running := 0
	for other := range s.inUse {
		if other.launched {
			running++
		}
	}
	switch {
	case s.closed:
		return nil, fault.New(fault.Cancelled, "the server is stopping")
	case launched && running >= s.limit:
		return nil, fault.New(fault.TooLarge, "the limit on running apps, %d, has been reached (--max-apps)", s.limit).Try("stop one with webpuppet_electron_stop")
	case s.reserved(ports.CDP) || s.reserved(ports.Inspector):
		return nil, fault.New(fault.Busy, "another session is using that port")
	}
	a = &App{ports: ports, launched: launched, state: Starting, finished: make(chan struct{})}
	o.Port = ports.CDP
	if a.Windows, err = browsers.Windows(o); err != nil {
		return nil, err
	}
	a.life, a.end = context.WithCancel(context.Background())
	s.inUse[a] = true
	a.release = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.inUse, a)
	}
	return a, nil
}

// freePorts are chosen here, and not by the app, so that they stay the same when it restarts.
func freePorts() (ports Ports, err error) {
	for _, port := range []*uint16{&ports.CDP, &ports.Inspector} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return ports, errors.Join(fault.New(fault.Internal, "there is no free port for the app"), err)
		}
		defer func() { _ = listener.Close() }()
		*port = listener.Addr().(*net.TCPAddr).AddrPort().Port()
	}
	return ports, nil
}

// Close stops every app, for good.
func (s *Apps) Close() {
	s.mu.Lock()
	s.closed = true
	inUse := slices.Collect(maps.Keys(s.inUse))
	s.mu.Unlock()
	var all sync.WaitGroup
	for _, a := range inUse {
		all.Go(a.Stop)
	}
	all.Wait()
}
