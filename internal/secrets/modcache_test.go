package secrets

import (
	"flag"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	moduleCache = flag.String("modcache", "", "measure false questions on the Go module cache in this `directory`")
	showValues  = flag.Bool("modcache.values", false, "print the values that are found, to judge them")
)

// TestFalseQuestionsInModuleCache counts every flagged file as a false question, unless it is listed as holding a
// credential. Modules fall into two halves by their path, so that the rules can be tuned on one and judged on the other.
func TestFalseQuestionsInModuleCache(t *testing.T) {
	if *moduleCache == "" {
		t.Skip(`needs -modcache "$(go env GOMODCACHE)"`)
	}
	listed, err := os.ReadFile("testdata/modcache-credentials.txt")
	if err != nil {
		t.Fatal(err)
	}
	credentials, version := strings.Split(string(listed), "\n"), regexp.MustCompile(`@[^/]+`)
	var files, falseQuestions int
	for half, name := range []string{"tuning", "held-out"} {
		t.Run(name, func(t *testing.T) {
			paths := moduleFiles(t, half)
			var flagged, wrongly int
			for _, path := range paths {
				if !isFlagged(t, path) {
					continue
				}
				flagged++
				if !slices.Contains(credentials, version.ReplaceAllString(path, "")) {
					wrongly++
				}
			}
			t.Logf("%d of %d files are flagged, %d of them falsely", flagged, len(paths), wrongly)
			files, falseQuestions = files+len(paths), falseQuestions+wrongly
		})
	}
	if files == 0 || falseQuestions*10_000 > files {
		t.Errorf("%d of %d files are flagged falsely; want some files, and at most 1 in 10,000", falseQuestions, files)
	}
}

func moduleFiles(t *testing.T, half int) (paths []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(*moduleCache), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "cache" {
			return fs.SkipDir // it holds the same modules as archives
		}
		if module, _, ok := strings.Cut(path, "@"); err == nil && ok && entry.Type().IsRegular() && int(crc32.ChecksumIEEE([]byte(module))%2) == half {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

// isFlagged leaves out gitleaks' rules, which find the test keys that many modules hold.
func isFlagged(t *testing.T, path string) (flagged bool) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(*moduleCache, path))
	if err != nil {
		t.Fatal(err)
	}
	found, err := InFile(t.Context(), filepath.Base(path), data)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range found {
		if !slices.Contains([]string{kindAWS, kindConnection, kindPassword, kindSecret}, f.Kind) {
			continue
		}
		if flagged = true; *showValues {
			t.Logf("%s: %s %q", path, f, f.value)
		} else {
			t.Logf("%s: %s", path, f)
		}
	}
	return flagged
}
