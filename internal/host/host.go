package host

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// Argument is the first of a host process, and is followed by the home's data folder, the profile and the place's name.
const Argument = "--serve-as-host"

const (
	// firstClientTimeout ends a host whose client has gone before it could join.
	firstClientTimeout = 1500 * time.Millisecond
	// lockTimeout outlasts the clients that only look whether the lock is taken.
	lockTimeout = 100 * time.Millisecond
)

// host is the process's state. It ends as soon as it has no tenant.
type host struct {
	shared *app.Shared
	level  slog.LevelVar
	life   context.Context
	end    context.CancelFunc
	// serving counts the tenants until their apps have closed.
	serving sync.WaitGroup

	mu      sync.Mutex
	tenants map[*tenant]bool
}

// Serve is a host process. It returns when no client and no run is left, or ctx ends.
func Serve(ctx context.Context, data, profile, expected, build string) error {
	at := placeOf(data, profile, build)
	if string(at) != expected {
		return errors.New("the program has been replaced since the client started it")
	}
	lock := at.lock()
	waiting, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	if locked, err := lock.TryLockContext(waiting, 2*time.Millisecond); !locked {
		if errors.Is(err, context.DeadlineExceeded) {
			return nil // another host was first
		}
		return err
	}
	// The lock is held until the process ends, by which time the profile is free.
	defer runtime.KeepAlive(lock)
	h := &host{tenants: map[*tenant]bool{}}
	h.life, h.end = context.WithCancel(ctx)
	h.startLogging(at.logFile())
	if dead, err := at.read(); err == nil {
		removeSocket(dead.Address)
	}
	listener, err := listen(at)
	if err != nil {
		return err
	}
	defer removeSocket(listener.Addr().String())
	if h.shared, err = app.NewHost(data); err != nil {
		return err
	}
	if err := at.write(record{os.Getpid(), listener.Addr().String()}); err != nil {
		return err
	}
	defer func() { _ = os.Remove(at.recordFile()) }()
	go h.accept(listener)
	time.AfterFunc(firstClientTimeout, func() { h.remove(nil) })
	<-h.life.Done()
	_ = listener.Close()
	h.stop()
	return h.shared.Close()
}

func (h *host) accept(listener net.Listener) {
	for h.life.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			_ = wait.Sleep(h.life, 50*time.Millisecond) // it may be out of descriptors
			continue
		}
		t := newTenant(h, conn)
		h.mu.Lock()
		if h.life.Err() == nil {
			h.tenants[t] = true
			h.serving.Go(t.serve)
		} else {
			_ = conn.Close()
		}
		h.mu.Unlock()
	}
}

// remove reports whether that was the last tenant, which ends the host.
func (h *host) remove(t *tenant) (last bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.tenants, t); len(h.tenants) == 0 {
		h.end()
	}
	return len(h.tenants) == 0
}

// stop disconnects the clients first, so that they go to the next host with no reply that says their runs were cancelled.
func (h *host) stop() {
	h.mu.Lock()
	for t := range h.tenants {
		_ = t.conn.Close()
	}
	h.mu.Unlock()
	h.shared.StopWork()
	h.serving.Wait()
}
