package guard

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/git-pkgs/gitignore"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// maxVisited bounds the search for a glob that matches little in a whole disk.
const maxVisited = 200_000

// walk finds the files under a folder of root that match the glob, or with none, all. It follows no link.
func (e *expansion) walk(ctx context.Context, root *os.Root, start, glob, given string) error {
	ignored, private, matched := ignoresAt(filepath.Join(root.Name(), start)), map[string]bool{}, false
	for _, p := range e.private() {
		private[strings.ToLower(resolve(p))] = true
	}
	prefix, depth := e.labelOf(root.Name(), start), strings.Count(glob, "/")
	err := fs.WalkDir(root.FS(), start, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil || name == start {
			return cmp.Or(err, ctx.Err())
		} else if e.visited++; e.visited > maxVisited {
			return fault.New(fault.TooLarge, "the folders have more than %d entries, which is the limit", maxVisited).Try("name smaller ones")
		}
		under := name
		if start != "." {
			under = name[len(start)+1:]
		}
		c := &candidate{root: root, name: filepath.FromSlash(name), label: path.Join(prefix, under)}
		wanted := glob == "" || entry.IsDir() && (strings.Contains(glob, "**") || strings.Count(under, "/") < depth) || doublestar.MatchUnvalidated(glob, under)
		switch {
		case !wanted, slices.Contains([]string{".git", ".hg", ".svn", ".jj"}, entry.Name()), ignored.has(under, entry.IsDir()):
		case e.excludes(c.label, c.path()):
			matched = true
		case private[strings.ToLower(c.path())]:
			c.skip = "webpuppet's own"
		case entry.Name() == "node_modules":
			c.skip = "dependencies"
		case entry.IsDir():
			ignored.enter(c.path(), under)
			return nil
		case entry.Type()&fs.ModeSymlink != 0:
			c.skip = "a link"
		case !entry.Type().IsRegular():
			c.skip = "not a regular file"
		default:
			matched = true
			return e.keep(c)
		}
		if c.skip != "" && !e.seen[c.path()] {
			e.skipped = append(e.skipped, Skipped{c.label, c.skip})
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err == nil && !matched {
		return fault.New(fault.NotFound, "%q has no file, or only those that git ignores", given)
	}
	return err
}

// ignores is what git would leave out under the folder at which a walk starts.
type ignores struct {
	*gitignore.Matcher
	// start is that folder's path in its repository.
	start string
}

// ignoresAt loads the rules of a folder and of those above it in its repository. If they ignore the folder itself,
// naming it has overruled them.
func ignoresAt(folder string) ignores {
	top := folder
	for at := folder; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			top = at
			break
		} else if _, err := os.Lstat(filepath.Join(at, ".gitignore")); err == nil {
			top = at
		}
	}
	rules := ignores{Matcher: gitignore.New(top, gitignore.MaxIgnoreFileSize(1<<20))}
	if top == folder {
		return rules
	}
	rest, _ := filepath.Rel(top, folder)
	under := ""
	for name := range strings.SplitSeq(filepath.ToSlash(rest), "/") {
		if under = path.Join(under, name); rules.has(under, true) {
			return ignores{Matcher: gitignore.New(folder, gitignore.MaxIgnoreFileSize(1<<20))}
		}
		rules.enter(filepath.Join(top, under), under)
	}
	rules.start = under
	return rules
}

func (r ignores) has(under string, isDir bool) bool {
	return r.MatchPath(path.Join(r.start, under), isDir)
}

func (r ignores) enter(folder, under string) {
	if info, err := os.Lstat(filepath.Join(folder, ".gitignore")); err == nil && info.Mode().IsRegular() {
		r.AddFromFile(filepath.Join(folder, ".gitignore"), path.Join(r.start, under))
	}
}
