package guard

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// Folders says where files may be read and written. All paths are absolute.
type Folders struct {
	Artifacts string
	Allowed   []string
	// Private contains cookies, the logs and every file that the server loads. It is denied even inside an allowed
	// folder.
	Private []string
	// Rules, unless nil, lists the policy's files, which are private too and may change while the server runs.
	Rules func() []string
	// Dir, unless empty, is the working folder of the owner's command, which relative paths are taken from.
	Dir string
}

func (f Folders) locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	} else if f.Dir != "" {
		return filepath.Join(f.Dir, path)
	}
	for _, folder := range f.Allowed {
		if _, err := os.Lstat(filepath.Join(folder, path)); err == nil {
			return filepath.Join(folder, path)
		}
	}
	return filepath.Join(f.Artifacts, path)
}

// Writable returns where a file may be written. A relative path is an artifact's. Outside the
// artifacts, a file that is already there is replaced only with overwrite.
func (f Folders) Writable(ctx context.Context, scope *Scope, given string, overwrite bool) (Destination, error) {
	path := given
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.Artifacts, path)
	}
	folder, name, err := f.admit(ctx, scope, path, given)
	if err != nil {
		return Destination{}, err
	}
	d := Destination{scope: scope, folder: folder, name: name, replace: overwrite || folder == resolve(f.Artifacts)}
	return d, d.check()
}

// WithNamed also allows the folders that the owner has named for one command, even inside a private one.
func (f Folders) WithNamed(named []string) Folders {
	f.Allowed = slices.Concat(f.Allowed, named)
	f.Private, f.Rules = f.private(), nil
	f.Private = slices.DeleteFunc(f.Private, func(private string) bool {
		return slices.ContainsFunc(named, func(folder string) bool { return isUnder(resolve(private), resolve(folder)) })
	})
	return f
}

// ForCommand also allows the files, folders and globs that the owner has given to a command in dir.
func (f Folders) ForCommand(dir string, patterns []string) Folders {
	f.Dir, f.Allowed = dir, slices.Clone(f.Allowed)
	for _, given := range patterns {
		if !f.isExclusion(given) {
			start, _ := f.splitGlob(given)
			f.Allowed = append(f.Allowed, f.locate(start))
		}
	}
	return f
}

// labelOf names a file by its path from the command's folder, or else from the folder that allows it.
func (f Folders) labelOf(folder, name string) string {
	if f.Dir != "" {
		from := resolve(f.Dir)
		if !isUnder(from, filepath.Join(folder, name)) {
			from = filepath.Dir(folder)
		}
		name, _ = filepath.Rel(from, filepath.Join(folder, name))
	}
	return filepath.ToSlash(name)
}

func (f Folders) private() []string {
	if f.Rules == nil {
		return slices.Clone(f.Private)
	}
	return slices.Concat(f.Private, f.Rules())
}

// admit checks a path with its links resolved, before revealing whether it exists. It returns the folder that
// allows the path, and the rest of the path.
func (f Folders) admit(ctx context.Context, scope *Scope, path, given string) (folder, name string, err error) {
	path = resolve(path)
	// The disks of macOS and Windows ignore letter case.
	private := slices.ContainsFunc(f.private(), func(p string) bool { return isUnder(strings.ToLower(resolve(p)), strings.ToLower(path)) })
	for _, allowed := range slices.Concat([]string{f.Artifacts}, f.Allowed) {
		if folder = resolve(allowed); !private && isUnder(folder, path) {
			if info, err := os.Stat(folder); err == nil && !info.IsDir() { // the owner has named one file
				folder = filepath.Dir(folder)
			}
			name, err = filepath.Rel(folder, path)
			return folder, name, err
		}
	}
	_, err = scope.admit(ctx, inquiry{Request: policy.Request{Operation: policy.FileSystemAccess}, path: path})
	switch denial := fault.From(err); {
	case private:
		return "", "", fault.New(fault.Denied, "%q is among webpuppet's own files, which no tool may touch", given)
	case denial != nil:
		denial.Text = "the file " + given + " is outside the allowed folders, and " + denial.Text
		return "", "", denial.Try("the owner can allow its folder with --allow-dir")
	}
	return filepath.Dir(path), filepath.Base(path), nil
}

func isUnder(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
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

// Destination is a place where a file may be written. Its zero value refuses.
type Destination struct {
	scope *Scope
	// No link that appears after admission can lead a write out of folder.
	folder, name string
	replace      bool
}

// Path is the file's full path, or empty for the zero value.
func (d Destination) Path() string { return filepath.Join(d.folder, d.name) }

// Write saves the file atomically, and logs that.
func (d Destination) Write(data []byte) error {
	draft, err := d.Begin()
	if err == nil {
		err = draft.Save(data)
	}
	if err == nil {
		d.scope.LogSaved(d.Path())
	}
	return err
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

// RemoveArtifactsBefore removes the artifacts that were last written before a time. It follows no link, and leaves the
// allowed folders alone.
func (f Folders) RemoveArtifactsBefore(ctx context.Context, cutoff time.Time) {
	_ = filepath.WalkDir(f.Artifacts, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == f.Artifacts {
			return ctx.Err()
		}
		if info, err := entry.Info(); err == nil && info.ModTime().Before(cutoff) {
			_ = os.Remove(path)
		}
		return ctx.Err()
	})
}
