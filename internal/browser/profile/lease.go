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
	"github.com/webpuppet/webpuppet/internal/wait"
)

const leaseRetry = 50 * time.Millisecond

// A leaseHolder is stored in a separate file, as Windows cannot read a locked one.
type leaseHolder struct {
	Holder string `json:"holder"`
	PID    int    `json:"pid"`
}

// Lease takes the profile for one browser. While another lease or a browser that we did not start
// has it, Lease waits until ctx ends and then fails with fault.ProfileBusy. It tries once even if
// ctx has ended. The lease ends with release, which may be called twice, or with the process.
func (p *Profile) Lease(ctx context.Context, holder string) (release func(), err error) {
	lock, queue := flock.New(filepath.Join(p.dir, "lease.lock")), flock.New(p.queueFile())
	// Locking the queue asks the holder to release the lease, and keeps it from taking it straight back.
	err = whileBusy(ctx, func() error {
		for _, each := range []*flock.Flock{queue, lock} {
			if locked, err := each.TryLock(); err != nil {
				return fmt.Errorf("lock profile %q: %w", p.Name, err)
			} else if !locked {
				return p.leasedError()
			}
		}
		return nil
	})
	if _ = queue.Close(); err != nil {
		return nil, err
	}
	release = sync.OnceFunc(func() {
		_ = os.Remove(p.holderFile())
		_ = lock.Unlock()
	})
	// The name only improves another process's error, so failing to write it stops nothing.
	_ = writeJSON(p.holderFile(), leaseHolder{holder, os.Getpid()})
	// The browser of a killed holder takes a moment to exit.
	if err := whileBusy(ctx, p.checkSingleton); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// whileBusy retries while the profile is busy. If ctx ends first, it returns the last busy error.
func whileBusy(ctx context.Context, try func() error) (err error) {
	wait.Briefly(ctx, wait.Forever, leaseRetry, func() bool {
		err = try()
		return !fault.Is(err, fault.ProfileBusy)
	})
	return err
}

func (p *Profile) queueFile() string { return filepath.Join(p.dir, "wanted.lock") }

// Wanted reports whether another process is waiting for the lease.
func (p *Profile) Wanted() bool {
	probe := flock.New(p.queueFile())
	defer func() { _ = probe.Close() }()
	free, err := probe.TryRLock()
	return err == nil && !free
}

func (p *Profile) holderFile() string { return filepath.Join(p.dir, "lease.json") }

func (p *Profile) leasedError() error {
	who := "another webpuppet-mcp"
	var t leaseHolder
	if data, err := os.ReadFile(p.holderFile()); err == nil && json.Unmarshal(data, &t) == nil {
		who = fmt.Sprintf("%s (pid %d)", t.Holder, t.PID)
	}
	return fault.New(fault.ProfileBusy, "profile %q is in use by %s", p.Name, who).
		Try("a server gives it up once none of its tabs is in use, waits for the human or holds typed text; try again then, or use another --profile")
}

func (p *Profile) openElsewhereError(who string) error {
	return fault.New(fault.ProfileBusy, "profile %q is open in %s", p.Name, who).
		Try("close that browser, or use another --profile")
}
