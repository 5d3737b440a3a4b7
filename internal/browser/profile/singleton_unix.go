//go:build unix

package profile

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// checkSingleton fails if a browser holds Chromium's own lock, a link to "host-pid". A second browser
// would hand its window to that one and exit. A stale lock is left for the browser to clear.
func (p *Profile) checkSingleton() error {
	lock := filepath.Join(p.DataDir, "SingletonLock")
	owner, _ := os.Readlink(lock)
	dash := strings.LastIndexByte(owner, '-')
	pid, _ := strconv.Atoi(owner[dash+1:])
	if dash < 0 || pid <= 0 {
		return nil
	}
	hostname, _ := os.Hostname()
	local := owner[:dash] == hostname
	switch {
	case local && p.isBrowser(pid), p.singletonAnswers():
		return p.openElsewhereError(fmt.Sprintf("another browser (pid %d)", pid))
	// A Mac's name changes with its network, and there the browser clears such a lock itself.
	case !local && p.sys.goos != "darwin":
		return fault.New(fault.ProfileBusy, "profile %q is locked by a browser (pid %d) on %s", p.Name, pid, owner[:dash]).
			Try("close it there; if it no longer runs, delete %s", lock)
	}
	return nil
}

// isBrowser distinguishes a browser from a process that was given its pid after a restart.
func (p *Profile) isBrowser(pid int) bool {
	if syscall.Kill(pid, 0) != nil {
		return false
	}
	cmdline, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return bytes.Contains(cmdline, []byte("-user-data-dir"))
}

// singletonAnswers finds a browser whose pid says nothing: one in a Flatpak, or on a system with no /proc.
func (p *Profile) singletonAnswers() bool {
	// The link's own path may be too long for a socket address.
	socket, err := os.Readlink(filepath.Join(p.DataDir, "SingletonSocket"))
	if err != nil {
		return false
	}
	conn, err := net.DialTimeout("unix", socket, time.Second)
	if err != nil {
		return false
	}
	_ = conn.Close()
	return true
}

// ClearLock removes the lock that our browser leaves when it is killed. Another browser's lock stays.
func (p *Profile) ClearLock(pid int) {
	if owner, _ := os.Readlink(filepath.Join(p.DataDir, "SingletonLock")); !strings.HasSuffix(owner, fmt.Sprint("-", pid)) {
		return
	}
	names := []string{"SingletonSocket", "SingletonCookie", "SingletonLock"}
	if socket, err := os.Readlink(filepath.Join(p.DataDir, names[0])); err == nil {
		for _, name := range append(names[:2:2], "") {
			_ = os.Remove(filepath.Join(filepath.Dir(socket), name))
		}
	}
	for _, name := range names {
		_ = os.Remove(filepath.Join(p.DataDir, name))
	}
}
