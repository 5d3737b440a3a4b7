package testbed

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// manual returns the text of the README, the changelog and each page under docs, by its path in the checkout.
func manual(t testing.TB) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(Root(), "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(Root(), "README.md"), filepath.Join(Root(), "CHANGELOG.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name, _ := filepath.Rel(Root(), path)
		pages[filepath.ToSlash(name)] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return pages
}

// Examples returns the fenced blocks in one language on a page of the manual, or on all if page is empty.
func Examples(t testing.TB, page, language string) (blocks []string) {
	t.Helper()
	fenced := regexp.MustCompile("(?ms)^```" + language + "\n(.*?)^```$")
	for name, text := range manual(t) {
		for _, match := range fenced.FindAllStringSubmatch(text, -1) {
			if page == "" || name == "docs/"+page {
				blocks = append(blocks, match[1])
			}
		}
	}
	if len(blocks) == 0 {
		t.Fatalf("there is no %s example in docs/%s", language, page)
	}
	return blocks
}
