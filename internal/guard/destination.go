package guard

import (
	"os"
	"path/filepath"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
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

// Write saves the file atomically.
func (d Destination) Write(data []byte) error {
	draft, err := d.Begin()
	if err != nil {
		return err
	}
	return draft.Save(data)
}

// check says why the file could not be saved now.
func (d Destination) check() error {
	switch info, err := os.Lstat(d.Path()); {
	case err != nil:
		return nil
	case info.IsDir():
		return fault.New(fault.InvalidArgument, "%s is a folder", d.Path())
	case !d.replace:
		return fault.New(fault.InvalidArgument, "%s already exists", d.Path()).Try("give another path, or overwrite: true to replace it")
	}
	return nil
}

// Begin returns an empty draft. The caller must Discard it, also after Commit.
func (d Destination) Begin() (*atomicfile.Draft, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	draft, err := atomicfile.Begin(d.folder, d.name)
	if err == nil {
		draft.KeepExisting = !d.replace
	}
	return draft, err
}
