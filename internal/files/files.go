// Package files keeps tools to the folders that the owner has allowed.
package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/policy"
)

const (
	maxFiles    = 20
	maxFileSize = 100 << 20
)

// Folders says where files may be read and written. All paths are absolute.
type Folders struct {
	Artifacts string
	Allowed   []string
	// Private holds cookies, the log and the rules. It stays closed even inside an allowed folder.
	Private []string
}

// Readable returns the real paths of files that may leave this machine. A relative path is
// looked for in each allowed folder, and then among the artifacts.
func (f Folders) Readable(ctx context.Context, scope *gate.Scope, paths []string) ([]string, error) {
	if len(paths) > maxFiles {
		return nil, fault.New(fault.TooLarge, "%d files were given; the limit is %d", len(paths), maxFiles)
	}
	var found []string
	for _, given := range paths {
		path, err := f.admit(ctx, scope, f.locate(given), given)
		if err != nil {
			return nil, err
		}
		switch info, err := os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fault.New(fault.NotFound, "there is no file %q", given)
		case err != nil:
			return nil, fault.New(fault.InvalidArgument, "%v", err)
		case !info.Mode().IsRegular():
			return nil, fault.New(fault.InvalidArgument, "%q is not a regular file", given)
		case info.Size() > maxFileSize:
			return nil, fault.New(fault.TooLarge, "%q has %d bytes; the limit is 100 MB", given, info.Size())
		}
		found = append(found, path)
	}
	return found, nil
}

func (f Folders) locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	for _, folder := range f.Allowed {
		if _, err := os.Lstat(filepath.Join(folder, path)); err == nil {
			return filepath.Join(folder, path)
		}
	}
	return filepath.Join(f.Artifacts, path)
}

// Writable returns the real path to which a file may be written. A relative one is an artifact.
func (f Folders) Writable(ctx context.Context, scope *gate.Scope, given string) (string, error) {
	path := given
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.Artifacts, path)
	}
	return f.admit(ctx, scope, path, given)
}

// Write replaces a file whole, at a path from Writable. It follows no link that is already there.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + gate.NewID("tmp")
	err := os.WriteFile(draft, data, 0o600)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// admit judges where a path really leads, and before anything is said about whether it exists.
func (f Folders) admit(ctx context.Context, scope *gate.Scope, path, given string) (string, error) {
	path = resolve(path)
	under := func(folder string) bool {
		rest, err := filepath.Rel(resolve(folder), path)
		return err == nil && filepath.IsLocal(rest)
	}
	private := slices.ContainsFunc(f.Private, under) && !under(f.Artifacts)
	if !private && (under(f.Artifacts) || slices.ContainsFunc(f.Allowed, under)) {
		return path, nil
	}
	err := scope.Admit(ctx, policy.Request{Operation: policy.FileSystemAccess})
	switch denial := fault.From(err); {
	case private:
		return "", fault.New(fault.Denied, "%q is among webpuppet's own files, which no tool may touch", given)
	case denial != nil:
		denial.Text = "the file " + given + " is outside the allowed folders, and " + denial.Text
		return "", denial.Try("the owner can allow its folder with --allow-dir")
	}
	return path, nil
}

// resolve follows links as far as the path exists.
func resolve(path string) string {
	path = filepath.Clean(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}
