package task

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/flow"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/screening"
)

const (
	maxDocument = 1 << 20
	maxHints    = 3
)

// Knowledge is a folder for each host, with saved flows and the owner's notes. The files are the source of truth, and
// the index is synced to them.
type Knowledge struct {
	Dir   string
	Index *store.Store
	// SaveTasks is the owner's opt-in to saving tasks.
	SaveTasks bool
	Screen    *screening.Screen
}

// Document is a flow or a note.
type Document struct {
	Host string `json:"host"`
	// Kind is workflow or note.
	Kind    string `json:"kind"`
	Path    string `json:"path"`
	Title   string `json:"title"`
	Excerpt string `json:"excerpt,omitempty"`
}

var notInName = lazy.Regexp(`[^a-z0-9.-]`)

// folderOf returns a folder name that any file system accepts: 127.0.0.1:8080 becomes 127.0.0.1_8080.
func folderOf(host string) string {
	return strings.Trim(notInName().ReplaceAllString(strings.ToLower(host), "_"), ".")
}

func kindOf(path string) string {
	return map[string]string{".yaml": "workflow", ".yml": "workflow", ".md": "note", ".markdown": "note", ".txt": "note"}[strings.ToLower(filepath.Ext(path))]
}

// list returns the stamp (size and time) of each document under a folder, by its path within Dir.
func (k *Knowledge) list(folder string) map[string]string {
	stamps := map[string]string{}
	_ = fs.WalkDir(os.DirFS(k.Dir), folder, func(path string, entry fs.DirEntry, err error) error {
		switch hidden := path != "." && err == nil && strings.HasPrefix(entry.Name(), "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case err == nil && !hidden && kindOf(path) != "":
			if info, err := os.Stat(filepath.Join(k.Dir, path)); err == nil && info.Mode().IsRegular() {
				stamps[path] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
			}
		}
		return nil
	})
	return stamps
}

func (k *Knowledge) read(path string) string {
	file, err := os.Open(filepath.Join(k.Dir, path))
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	text, _ := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxDocument))
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

var frontMatter = lazy.Regexp(`(?s)^---\n.*?\n---\n`)

func (k *Knowledge) describe(path string) Document {
	d := Document{Kind: kindOf(path), Path: filepath.Join(k.Dir, path)}
	if folder, _, nested := strings.Cut(path, "/"); nested {
		d.Host = regexp.MustCompile(`_(\d+)$`).ReplaceAllString(folder, ":$1")
	}
	text := k.read(path)
	if d.Title, _, _ = strings.Cut(strings.TrimLeft(frontMatter().ReplaceAllString(text, ""), "# \n"), "\n"); d.Kind == "workflow" {
		d.Title = flow.Summarise([]byte(text)).Name
	}
	d.Title = fmt.Sprintf("%.200s", cmp.Or(d.Title, filepath.Base(path)))
	return d
}

// pathsOf returns the sorted paths of a host's documents.
func (k *Knowledge) pathsOf(host string) []string {
	if host == "" {
		return nil
	}
	return slices.Sorted(maps.Keys(k.list(folderOf(host))))
}

// List returns a host's first documents, up to a limit, and their total count.
func (k *Knowledge) List(host string, limit int) (known []Document, count int) {
	paths := k.pathsOf(host)
	known = []Document{}
	for _, path := range paths[:min(len(paths), limit)] {
		known = append(known, k.describe(path))
	}
	return known, len(paths)
}

func (k *Knowledge) search(ctx context.Context, host, query string, limit int) ([]store.Match, error) {
	stamps := k.list(".")
	if len(stamps) == 0 {
		return nil, nil
	}
	if err := k.Index.SyncKnowledge(ctx, stamps, k.read); err != nil {
		return nil, err
	}
	return k.Index.SearchKnowledge(ctx, query, folderOf(host), limit)
}

// Search returns the best matches for a query on one host, or on all if host is empty. The host may be given as an address.
func (k *Knowledge) Search(ctx context.Context, host, query string, limit int) ([]Document, error) {
	host, _, _ = strings.Cut(cmp.Or(HostOf(host), host), "/")
	matches, err := k.search(ctx, host, query, limit)
	found := []Document{}
	for _, match := range matches {
		d := k.describe(match.Path)
		d.Excerpt = match.Excerpt
		found = append(found, d)
	}
	return found, err
}

// hints returns the texts that are most like a task. A saved flow contains page text, so they are screened.
func (k *Knowledge) hints(ctx context.Context, host, task string) (hints []string, err error) {
	if host == "" {
		return nil, nil
	}
	matches, err := k.search(ctx, host, task, maxHints)
	for _, match := range matches {
		const longest = 3000
		text := k.read(match.Path)
		if len(text) > longest && kindOf(match.Path) == "note" {
			text = match.Excerpt
		}
		screened := k.Screen.Text(fmt.Sprintf("%.*s", longest, text))
		// No warning goes with a hint, so one that still has a flagged passage is left out.
		if !slices.ContainsFunc(screened.Findings, func(f screening.Finding) bool { return f.Action == screening.Kept }) {
			hints = append(hints, screened.Text)
		}
	}
	return hints, err
}

// workflowFor prefers a flow that was learnt with the task's own values.
func (k *Knowledge) workflowFor(host, task string) (found *workflow) {
	for _, path := range k.pathsOf(host) {
		if kindOf(path) != "workflow" {
			continue
		}
		w := &workflow{file: filepath.Join(k.Dir, path), text: []byte(k.read(path))}
		if w.Summary = flow.Summarise(w.text); w.matches(task) && (found == nil || fmt.Sprint(w.values) == fmt.Sprint(w.Env)) {
			found = w
		}
	}
	return found
}

// CanReplay reports whether a saved flow does the task.
func (k *Knowledge) CanReplay(host, task string) bool { return k.workflowFor(host, task) != nil }

// write saves a task's flow, replacing the outdated one, if any.
func (k *Knowledge) write(host, task string, text []byte, outdated string) (path string, err error) {
	sum := sha256.Sum256([]byte(task))
	name := fmt.Sprintf("%s-%x.yaml", strings.NewReplacer(":", "", ".", "").Replace(slug(strings.ToLower(task), 50)), sum[:4])
	path = filepath.Join(k.Dir, folderOf(host), strings.TrimPrefix(name, "-"))
	// The owner may have written or changed the old one.
	for _, old := range []string{path, outdated} {
		if err := os.Rename(old, old+".old"); err != nil && !os.IsNotExist(err) {
			return "", err
		}
	}
	return path, atomicfile.Write(path, text)
}
