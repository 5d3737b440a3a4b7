package profile

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// checkSingleton fails if a browser holds Chromium's own lock, a file that it keeps open and unshared.
func (p *Profile) checkSingleton() error {
	f, err := os.OpenFile(filepath.Join(p.DataDir, "lockfile"), os.O_WRONLY, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return p.openElsewhereError("another browser")
	}
	if err == nil {
		_ = f.Close()
	}
	return nil
}

// ClearLock has nothing to do: the system frees the lock of a browser that was killed.
func (p *Profile) ClearLock(int) {}
