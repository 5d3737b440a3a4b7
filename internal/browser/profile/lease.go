package profile

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/webpuppet/webpuppet/internal/fault"
)

const leaseRetry = 50 * time.Millisecond

// A tenant is who holds the lease. It has a file of its own, as Windows cannot read a locked one.
type tenant struct {
	Holder string `json:"holder"`
	PID    int    `json:"pid"`
}

// Lease takes the profile for one browser. While another lease or a browser that we did not start
// has it, Lease waits until ctx ends and then fails with fault.ProfileBusy. It tries once even if
// ctx has ended. The lease ends with release, which may be called twice, or with the process.
func (p *Profile) Lease(ctx context.Context, holder string) (release func(), err error) {
	lock, queue := flock.New(filepath.Join(p.dir, "lease.lock")), flock.New(p.queueFile())
	// Holding the queue asks the tenant to leave, and keeps it from coming straight back.
	err = whileBusy(ctx, func() error {
		for _, each := range []*flock.Flock{queue, lock} {
			if locked, err := each.TryLock(); err != nil {
				return fmt.Errorf("lock profile %q: %w", p.Name, err)
			} else if !locked {
				return p.leased()
			}
		}
		return nil
	})
	if _ = queue.Close(); err != nil {
		return nil, err
	}
	release = sync.OnceFunc(func() {
		_ = os.Remove(p.tenantFile())
		_ = lock.Unlock()
	})
	// The name only improves another process's error, so failing to write it stops nothing.
	_ = writeJSON(p.tenantFile(), tenant{holder, os.Getpid()})
	// The browser of a holder that was killed takes a moment to follow it.
	if err := whileBusy(ctx, p.checkSingleton); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func whileBusy(ctx context.Context, try func() error) error {
	for {
		err := try()
		if !fault.Is(err, fault.ProfileBusy) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(leaseRetry):
		}
	}
}

func (p *Profile) queueFile() string { return filepath.Join(p.dir, "wanted.lock") }

// Wanted reports whether another process is waiting for the lease.
func (p *Profile) Wanted() bool {
	probe := flock.New(p.queueFile())
	defer func() { _ = probe.Close() }()
	free, err := probe.TryRLock()
	return err == nil && !free
}

func (p *Profile) tenantFile() string { return filepath.Join(p.dir, "lease.json") }

func (p *Profile) leased() error {
	who := "another webpuppet-mcp"
	var t tenant
	if data, err := os.ReadFile(p.tenantFile()); err == nil && json.Unmarshal(data, &t) == nil {
		who = fmt.Sprintf("%s (pid %d)", t.Holder, t.PID)
	}
	return fault.New(fault.ProfileBusy, "profile %q is in use by %s", p.Name, who).
		Try("it is given up as soon as that has no call, prompt or hand-off pending; try again then, or use another --profile")
}

func (p *Profile) openElsewhere(who string) error {
	return fault.New(fault.ProfileBusy, "profile %q is open in %s", p.Name, who).
		Try("close that browser, or use another --profile")
}
