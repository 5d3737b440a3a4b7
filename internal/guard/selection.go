package guard

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	maxSelected     = 10_000
	maxSelectedText = 32 << 20
)

// Selection is what a list of files, folders, globs and exclusions comes to.
type Selection struct {
	// Attached go to a site as they are, and Bundled as one text.
	Attached, Bundled []File
	Skipped           []Skipped
}

// Skipped is something that a folder or a glob found, and that is not sent. What git ignores is not listed.
type Skipped struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// Files returns all that is sent.
func (s Selection) Files() []File { return slices.Concat(s.Attached, s.Bundled) }

// Select reads and scans what the patterns name. With bundleAll, named text files are bundled even if they are few.
func (f Folders) Select(ctx context.Context, scope *Scope, patterns []string, bundleAll bool) (s Selection, err error) {
	if len(patterns) > maxSelected {
		return s, errTooManyFiles
	}
	e := &expansion{Folders: f, scope: scope, seen: map[string]bool{}}
	defer e.close()
	if err := e.expand(ctx, patterns); err != nil {
		return s, err
	}
	if err := e.read(ctx); err != nil {
		return s, err
	}
	s.Skipped = e.skipped
	bundleAll = bundleAll || e.walked || len(e.found) > maxFiles || hasTwins(e.found, func(c *candidate) string { return path.Base(c.label) })
	fullPaths := hasTwins(e.found, func(c *candidate) string { return c.label })
	for _, c := range e.found {
		if c.file.label = c.label; fullPaths {
			c.file.label = filepath.ToSlash(c.path())
		}
		switch {
		case c.skip != "":
			s.Skipped = append(s.Skipped, Skipped{c.label, c.skip})
		case bundleAll && c.isText:
			s.Bundled = append(s.Bundled, c.file)
		default:
			s.Attached = append(s.Attached, c.file)
		}
	}
	if hasTwins(s.Attached, File.Name) {
		for i, file := range s.Attached {
			s.Attached[i].name = strings.NewReplacer("/", "_", ":", "").Replace(file.label)
		}
	}
	switch {
	case len(s.Attached) > maxFiles:
		return s, fault.New(fault.TooLarge, "%d files that are not text were named; the limit is %d", len(s.Attached), maxFiles)
	case len(s.Files()) == 0:
		return s, fault.New(fault.NotFound, "no file is left to send: all were excluded, ignored by git, or not text")
	}
	return s, nil
}

var errTooManyFiles = fault.New(fault.TooLarge, "that is more than %d files, which is the limit", maxSelected).Try("name fewer folders, or exclude some with !")

func hasTwins[T any](items []T, key func(T) string) bool {
	seen := map[string]bool{}
	for _, item := range items {
		seen[strings.ToLower(key(item))] = true
	}
	return len(seen) < len(items)
}

// candidate is a file that has been found, and is then read.
type candidate struct {
	root        *os.Root
	name, label string
	// given is empty unless the file was named.
	given string

	file   File
	isText bool
	skip   string
}

func (c *candidate) path() string { return filepath.Join(c.root.Name(), c.name) }

// expansion is one Select in progress.
type expansion struct {
	Folders
	scope      *Scope
	exclusions []string
	roots      map[string]*os.Root

	found   []*candidate
	seen    map[string]bool
	skipped []Skipped
	walked  bool
	visited int
}

func (e *expansion) close() {
	for _, root := range e.roots {
		_ = root.Close()
	}
}

func (f Folders) exists(given string) bool {
	_, err := os.Lstat(f.locate(given))
	return err == nil
}

// A file's own name may begin with ! or have brackets in it, so what exists is never a pattern.
func (f Folders) isExclusion(given string) bool {
	return strings.HasPrefix(given, "!") && !f.exists(given)
}

// splitGlob returns the longest start of a pattern that is a plain path, and the glob under it.
func (f Folders) splitGlob(given string) (start, glob string) {
	if !strings.ContainsAny(given, "*?[{") || f.exists(given) {
		return given, ""
	}
	parts := strings.Split(filepath.ToSlash(given), "/")
	plain := func(n int) string { return filepath.FromSlash(cmp.Or(strings.Join(parts[:n], "/"), ".")) }
	n := 0
	for ; n < len(parts)-1 && (!strings.ContainsAny(parts[n], "*?[{") || f.exists(plain(n+1))); n++ {
	}
	if glob = strings.TrimSuffix(strings.Join(parts[n:], "/"), "/"); n == 1 && parts[0] == "" {
		return string(filepath.Separator), glob
	}
	return plain(n), glob
}

func (e *expansion) expand(ctx context.Context, patterns []string) error {
	for _, given := range patterns {
		if e.isExclusion(given) {
			exclusion := path.Clean(filepath.ToSlash(given[1:]))
			if !doublestar.ValidatePattern(exclusion) {
				return errBadGlob(given)
			}
			e.exclusions = append(e.exclusions, exclusion)
		}
	}
	for _, given := range slices.DeleteFunc(slices.Clone(patterns), e.isExclusion) {
		if err := e.add(ctx, given); err != nil {
			return explainRead(err, given)
		}
	}
	return nil
}

func errBadGlob(given string) error {
	return fault.New(fault.InvalidArgument, "%q is no file, and as a glob it has a bracket that is not closed", given)
}

func (e *expansion) add(ctx context.Context, given string) error {
	start, glob := e.splitGlob(given)
	if strings.TrimSpace(given) == "" {
		return fault.New(fault.InvalidArgument, "one of the files has an empty name")
	} else if !doublestar.ValidatePattern(glob) {
		return errBadGlob(given)
	}
	folder, name, err := e.admit(ctx, e.scope, e.locate(start), given)
	if err != nil {
		return err
	}
	root := e.roots[folder]
	if root == nil {
		if root, err = os.OpenRoot(folder); err != nil {
			return err
		} else if e.roots == nil {
			e.roots = map[string]*os.Root{}
		}
		e.roots[folder] = root
	}
	switch info, err := root.Stat(name); {
	case err != nil:
		return err
	case info.IsDir():
		e.walked = true
		return e.walk(ctx, root, filepath.ToSlash(name), glob, given)
	case glob != "":
		return fs.ErrNotExist
	}
	return e.keep(&candidate{root: root, name: name, label: e.labelOf(folder, name), given: given})
}

func (e *expansion) keep(c *candidate) error {
	switch {
	case e.excludes(c.label, c.path()):
	case !e.seen[c.path()]:
		e.seen[c.path()], e.found = true, append(e.found, c)
	case c.given != "": // a named file is sent even if it is no text
		e.found[slices.IndexFunc(e.found, func(old *candidate) bool { return old.path() == c.path() })].given = c.given
	}
	if len(e.found) > maxSelected {
		return errTooManyFiles
	}
	return nil
}

// excludes matches a file or any folder that it is in. A pattern with no slash matches a name at any depth.
func (e *expansion) excludes(label, full string) bool {
	return slices.ContainsFunc(e.exclusions, func(pattern string) bool {
		subject := label
		switch native := filepath.FromSlash(pattern); {
		case filepath.IsAbs(native):
			subject = filepath.ToSlash(full)
		case strings.HasPrefix(pattern, "../") && e.Dir != "":
			subject, _ = filepath.Rel(resolve(e.Dir), full)
			subject = filepath.ToSlash(subject)
		}
		for ; subject != path.Dir(subject); subject = path.Dir(subject) {
			part := subject
			if !strings.Contains(pattern, "/") {
				part = path.Base(subject)
			}
			if part == pattern || doublestar.MatchUnvalidated(pattern, part) {
				return true
			}
		}
		return false
	})
}

// read uses every core, as the scan for secrets takes most of the time.
func (e *expansion) read(ctx context.Context) error {
	var (
		all         errgroup.Group
		text, named atomic.Int64
	)
	all.SetLimit(runtime.GOMAXPROCS(0))
	isOver := func() bool { return text.Load() > maxSelectedText || named.Load() > maxFiles*maxFileSize }
	for _, c := range e.found {
		if isOver() || ctx.Err() != nil {
			break
		}
		all.Go(func() (err error) {
			if c.given == "" {
				if size, isText := sniff(c.root, c.name); !isText {
					c.skip = notText
					return nil
				} else if size > maxSelectedText {
					text.Add(size)
					return nil
				}
			}
			if c.file, err = readWithin(ctx, c.root, c.name, cmp.Or(c.given, c.label)); err != nil {
				return explainRead(err, cmp.Or(c.given, c.label))
			}
			switch _, c.isText = textOf(c.file.data); {
			case c.given == "" && !c.isText:
				c.file, c.skip = File{}, notText
				return nil
			case c.isText && (e.walked || len(e.found) > maxFiles):
				text.Add(int64(len(c.file.data)))
			default:
				named.Add(int64(len(c.file.data)))
			}
			_, err = c.file.secrets()
			return err
		})
	}
	if err := cmp.Or(all.Wait(), ctx.Err()); err != nil || !isOver() {
		return err
	}
	return fault.New(fault.TooLarge, "the files have more than 32 MB of text or 2 GB in all, which are the limits").Try("name fewer folders, or exclude some with !")
}
