package guard

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// Destination is a place where a file may be written. Its zero value refuses.
type Destination struct {
	// No link that appears after admission can lead a write out of folder.
	folder, name string
	replace      bool
}

// Path is the file's full path, or empty for the zero value.
func (d Destination) Path() string { return filepath.Join(d.folder, d.name) }

// Write replaces one of the server's own files.
func Write(path string, data []byte) error {
	return Destination{folder: filepath.Dir(path), name: filepath.Base(path), replace: true}.Write(data)
}

// Write saves the file whole, or not at all.
func (d Destination) Write(data []byte) error {
	draft, err := d.Begin()
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.Write(data); err != nil {
		return err
	}
	return draft.Commit()
}

// check says why the file could not be saved now.
func (d Destination) check() error {
	switch info, err := os.Lstat(d.Path()); {
	case err != nil:
		return nil
	case info.IsDir():
		return fault.New(fault.InvalidArgument, "%s is a folder", d.Path())
	case !d.replace:
		return d.taken()
	}
	return nil
}

func (d Destination) taken() error {
	return fault.New(fault.InvalidArgument, "%s already exists", d.Path()).Try("give another path, or overwrite: true to replace it")
}

// Draft is a file beside its destination, which only its owner can read.
type Draft struct {
	*os.File
	to   Destination
	root *os.Root
	name string
}

// Begin returns an empty draft. The caller must Discard it, also after Commit.
func (d Destination) Begin() (_ *Draft, err error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(d.folder, 0o700); err != nil {
		return nil, err
	}
	draft := &Draft{to: d, name: filepath.Join(filepath.Dir(d.name), "."+NewID("draft"))}
	if draft.root, err = os.OpenRoot(d.folder); err != nil {
		return nil, err
	}
	if err = draft.root.MkdirAll(filepath.Dir(d.name), 0o700); err == nil {
		draft.File, err = draft.root.OpenFile(draft.name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, draft.root.Close())
	}
	return draft, nil
}

// Commit puts the draft in its place.
func (d *Draft) Commit() error {
	if err := d.Close(); err != nil {
		return err
	}
	if !d.to.replace {
		// A file may have come there since admission, and a rename would replace it.
		claim, err := d.root.OpenFile(d.to.name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return d.to.taken()
		} else if err != nil {
			return err
		}
		_ = claim.Close()
	}
	return d.root.Rename(d.name, d.to.name)
}

// Discard removes the draft, unless it was committed.
func (d *Draft) Discard() {
	_, _, _ = d.Close(), d.root.Remove(d.name), d.root.Close()
}
