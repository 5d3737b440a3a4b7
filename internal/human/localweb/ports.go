package localweb

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
)

// A process claims its port by locking PORT.lock, which the system frees however the process ends. PORT.link has a link
// that it offers to the home's other processes.

func portFile(dir string, port uint16, extension string) string {
	return filepath.Join(dir, fmt.Sprint(port, extension))
}

func claim(dir string, port uint16) (release func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	_ = os.Remove(portFile(dir, port, ".link"))
	lock := flock.New(portFile(dir, port, ".lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	return func() { _, _, _ = os.Remove(portFile(dir, port, ".link")), lock.Close(), os.Remove(lock.Path()) }, nil
}

// IsClaimed reports whether a living process serves the owner's pages on a port.
func IsClaimed(dir string, port uint16) bool {
	probe := flock.New(portFile(dir, port, ".lock"), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = probe.Close() }()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// Publish offers one of the server's links to the home's other processes, until it is closed.
func (s *Server) Publish(link string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return atomicfile.Write(portFile(s.dir, s.port, ".link"), []byte(link))
}

// Published returns the links that living processes offer. It removes the files of those that have gone.
func Published(dir string) (links []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		name, extension, _ := strings.Cut(entry.Name(), ".")
		if port, err := strconv.ParseUint(name, 10, 16); err != nil || !IsClaimed(dir, uint16(port)) {
			// A new file may be one that its process is about to lock.
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
				_ = os.Remove(path)
			}
		} else if link, err := os.ReadFile(path); extension == "link" && err == nil {
			links = append(links, string(link))
		}
	}
	return links
}
