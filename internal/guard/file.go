package guard

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/secrets"
)

const (
	maxFiles    = 20
	maxFileSize = 100 << 20
)

// File is a snapshot of a file in an allowed folder. These bytes are what is scanned and what is sent, whatever
// becomes of the path. Only Folders.Read can make one.
type File struct {
	path     string
	data     []byte
	modified time.Time
	record   audit.File
	secrets  func() (secrets.Findings, error)
}

// Path is the file's real path.
func (f File) Path() string { return f.path }

// Name is the last part of its path.
func (f File) Name() string { return filepath.Base(f.path) }

// Bytes returns the contents, which must not be changed.
func (f File) Bytes() []byte { return f.data }

// Record is the file's path, size and digest.
func (f File) Record() audit.File { return f.record }

// Modified is when the file was last written.
func (f File) Modified() time.Time { return f.modified }

// Read reads files that may leave this machine. A relative path is looked for in each allowed
// folder, and then among the artifacts.
func (f Folders) Read(ctx context.Context, scope *Scope, paths ...string) (files []File, err error) {
	if len(paths) > maxFiles {
		return nil, fault.New(fault.TooLarge, "%d files were given; the limit is %d", len(paths), maxFiles)
	}
	for _, given := range paths {
		folder, name, err := f.admit(ctx, scope, f.locate(given), given)
		if err != nil {
			return nil, err
		}
		file, err := readWithin(folder, name, given)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fault.New(fault.NotFound, "there is no file %q", given)
		} else if errors.As(err, new(*fs.PathError)) {
			return nil, fault.New(fault.InvalidArgument, "%v", err)
		} else if err != nil {
			return nil, err
		}
		file.record, _ = audit.FileOf(file.path, bytes.NewReader(file.data))
		file.secrets = sync.OnceValues(func() (secrets.Findings, error) {
			return secrets.InFile(ctx, file.Name(), bytes.NewReader(file.data))
		})
		files = append(files, file)
	}
	return files, nil
}

// readWithin cannot be led out of the folder by a link that has appeared since the path was checked.
func readWithin(folder, name, given string) (File, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return File{}, err
	}
	defer func() { _ = root.Close() }()
	opened, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would block the open
	if err != nil {
		return File{}, err
	}
	defer func() { _ = opened.Close() }()
	info, err := opened.Stat()
	switch {
	case err != nil:
		return File{}, err
	case !info.Mode().IsRegular():
		return File{}, fault.New(fault.InvalidArgument, "%q is not a regular file", given)
	case info.Size() > maxFileSize:
		return File{}, fault.New(fault.TooLarge, "%q has %d bytes; the limit is 100 MB", given, info.Size())
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err = data.ReadFrom(io.LimitReader(opened, maxFileSize+1)); data.Len() > maxFileSize {
		err = fault.New(fault.TooLarge, "%q grew past the limit of 100 MB while it was read", given)
	}
	return File{path: filepath.Join(folder, name), data: data.Bytes(), modified: info.ModTime()}, err
}
