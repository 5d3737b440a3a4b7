package guard

import (
	"bytes"
	"cmp"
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
// becomes of the path. Only Folders can make one.
type File struct {
	path     string
	data     []byte
	modified time.Time
	record   audit.File
	secrets  func() (secrets.Findings, error)
	// label is its path from the folder that allows it, and name, unless empty, what a site is told that it is called.
	label, name string
	// parts has the files that a bundle is made of. They are what is scanned and logged.
	parts []File
}

// Path is the file's real path.
func (f File) Path() string { return f.path }

// Name is what a site is told that it is called.
func (f File) Name() string { return cmp.Or(f.name, filepath.Base(f.path)) }

// Label is its path from the folder that allows it, with forward slashes.
func (f File) Label() string { return f.label }

// Sources returns the files, with the parts of each bundle in its place.
func Sources(files []File) (all []File) {
	for _, f := range files {
		if f.parts == nil {
			all = append(all, f)
		}
		all = append(all, f.parts...)
	}
	return all
}

// Secrets scans the file, once.
func (f File) Secrets() (secrets.Findings, error) { return f.secrets() }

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
		file, err := f.readNamed(ctx, scope, given)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (f Folders) readNamed(ctx context.Context, scope *Scope, given string) (file File, err error) {
	folder, name, err := f.admit(ctx, scope, f.locate(given), given)
	if err != nil {
		return file, err
	}
	root, err := os.OpenRoot(folder)
	if err == nil {
		defer func() { _ = root.Close() }()
		file, err = readWithin(ctx, root, name, given)
	}
	file.label = f.labelOf(folder, name)
	return file, explainRead(err, given)
}

func explainRead(err error, given string) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.NotFound, "there is no file %q", given)
	} else if errors.As(err, new(*fs.PathError)) {
		return fault.New(fault.InvalidArgument, "%v", err)
	}
	return err
}

// readWithin cannot be led out of the folder by a link that has appeared since the path was checked.
func readWithin(ctx context.Context, root *os.Root, name, given string) (File, error) {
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
	file := File{path: filepath.Join(root.Name(), name), data: data.Bytes(), modified: info.ModTime()}
	file.record, _ = audit.FileOf(file.path, bytes.NewReader(file.data))
	file.secrets = sync.OnceValues(func() (secrets.Findings, error) { return secrets.InFile(ctx, file.Name(), file.data) })
	return file, err
}
