// Package atomicfile writes a file whole or not at all, so that no reader and no crash sees half of it.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Draft is a file beside its destination, which only its owner can read.
type Draft struct {
	*os.File
	// KeepExisting makes Commit fail, with fs.ErrExist, if a file has come to the destination.
	KeepExisting bool

	root        *os.Root
	name, final string
}

// Write replaces or makes a file, and the folders above it.
func Write(path string, data []byte) error {
	draft, err := Begin(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return err
	}
	return draft.Save(data)
}

// Update writes what change returns, and keeps other processes from updating the file meanwhile.
func Update(path string, change func() ([]byte, error)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	data, err := change()
	if err != nil {
		return err
	}
	return Write(path, data)
}

// Begin returns an empty draft of a file in a folder, out of which no link can lead it. The caller
// must Discard it, also after Commit.
func Begin(folder, name string) (_ *Draft, err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	d := &Draft{name: filepath.Join(filepath.Dir(name), ".webpuppet-"+rand.Text()), final: name}
	if d.root, err = os.OpenRoot(folder); err != nil {
		return nil, err
	}
	if err = d.root.MkdirAll(filepath.Dir(name), 0o700); err == nil {
		d.File, err = d.root.OpenFile(d.name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, d.root.Close())
	}
	return d, nil
}

// Save writes the data, commits it, and discards the draft.
func (d *Draft) Save(data []byte) error {
	defer d.Discard()
	if _, err := d.Write(data); err != nil {
		return err
	}
	return d.Commit()
}

// Commit puts the draft in its place.
func (d *Draft) Commit() error {
	if err := d.Close(); err != nil {
		return err
	}
	if d.KeepExisting { // a rename would replace it
		claim, err := d.root.OpenFile(d.final, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		_ = claim.Close()
	}
	return d.root.Rename(d.name, d.final)
}

// Discard removes the draft, unless it was committed.
func (d *Draft) Discard() {
	_, _, _ = d.Close(), d.root.Remove(d.name), d.root.Close()
}
