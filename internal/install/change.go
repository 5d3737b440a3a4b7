package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
)

const backupSuffix = ".webpuppet.bak"

// Change is a file's new text, not yet written.
type Change struct {
	Path string

	before, after string
	info          fs.FileInfo // nil if there is no file
}

func readChange(path string) (*Change, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Change{Path: path}, nil
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	data, err := os.ReadFile(path)
	return &Change{Path: path, before: string(data), after: string(data), info: info}, err
}

// Needed reports whether the file would differ.
func (c *Change) Needed() bool { return c.before != c.after }

// Backup returns the path at which Apply saves the old text, or "" for a new file.
func (c *Change) Backup() string {
	if c.info == nil {
		return ""
	}
	return c.Path + backupSuffix
}

// ReadableByOthers reports whether other users can read the file. A new file is private.
func (c *Change) ReadableByOthers() bool { return c.info != nil && openToOthers(c.info) }

// Apply backs the file up and replaces it atomically. A symlink to it stays a symlink.
func (c *Change) Apply() error {
	if !c.Needed() {
		return nil
	}
	target := followLinks(c.Path)
	if c.info != nil {
		// A rename would succeed even if the file is read-only.
		probe, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return fmt.Errorf("%w; make the file writable, or add the entry where the file is generated", err)
		}
		if err := errors.Join(probe.Close(), c.write(c.Backup(), c.before)); err != nil {
			return fmt.Errorf("back up %s: %w", c.Path, err)
		}
	}
	return c.write(target, c.after)
}

func (c *Change) write(path, text string) error {
	draft, err := atomicfile.Begin(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return err
	}
	defer draft.Discard()
	_, err = draft.WriteString(text)
	if err == nil && c.info != nil {
		keepOwner(draft.File, c.info)
		err = draft.Chmod(c.info.Mode().Perm())
	}
	if err := errors.Join(err, draft.Sync()); err != nil {
		return err
	}
	// A running client rewrites its config at any time.
	if now, _ := os.ReadFile(c.Path); string(now) != c.before {
		return fmt.Errorf("another program has just changed %s; run this again", c.Path)
	}
	return draft.Commit()
}

// followLinks resolves symlinks, including one whose target does not exist yet.
func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(followLinks(filepath.Dir(path)), target)
	}
	return followLinks(target)
}
