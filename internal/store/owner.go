package store

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ownersDir has a lock file for each process that owns runs. The system frees the lock however the process ends.

func (s *Store) ownersDir() string { return filepath.Join(filepath.Dir(s.path), "owners") }

func (s *Store) self() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lease != nil {
		return s.owner, nil
	}
	if err := os.MkdirAll(s.ownersDir(), 0o700); err != nil {
		return "", err
	}
	s.forgetDeadOwners()
	owner := fmt.Sprintf("%d-%s", os.Getpid(), rand.Text()[:8])
	lease := flock.New(filepath.Join(s.ownersDir(), owner))
	if err := lease.Lock(); err != nil {
		return "", err
	}
	s.lease, s.owner = lease, owner
	return owner, nil
}

func (s *Store) forgetDeadOwners() {
	entries, _ := os.ReadDir(s.ownersDir())
	for _, entry := range entries {
		// A new file may be one that its owner is about to lock.
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute && !s.Alive(entry.Name()) {
			_ = os.Remove(filepath.Join(s.ownersDir(), entry.Name()))
		}
	}
}

// Alive reports whether the process that owns a run is still running.
func (s *Store) Alive(owner string) bool {
	probe := flock.New(filepath.Join(s.ownersDir(), filepath.Base(owner)), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = probe.Close() }()
	free, err := probe.TryRLock()
	return err == nil && !free
}
