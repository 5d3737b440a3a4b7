package testbed

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for name, text := range pages {
		if name != "README.md" && !strings.Contains(pages["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		prose := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(text, "code")
		prose = regexp.MustCompile(`src(?:set)?="([^"]*)"`).ReplaceAllString(prose, "]($1)")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(prose, -1) {
			target := name
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			if _, err := os.Stat(filepath.Join(Root(), target)); err != nil || link[2] != "" && !slices.Contains(anchorsOf(pages[target]), link[2]) {
				t.Errorf("%s: the link %s leads nowhere", name, link[0][1:])
			}
		}
	}
}

func TestTheManualsTargetsAndTestsExist(t *testing.T) {
	makefile, err := os.ReadFile(filepath.Join(Root(), "Makefile"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range manual(t) {
		for _, target := range regexp.MustCompile("(?m)(?:^|`|=\\S+ )make ([a-z-]+)").FindAllStringSubmatch(text, -1) {
			if !regexp.MustCompile(`(?m)^` + target[1] + `:`).Match(makefile) {
				t.Errorf("%s: the Makefile has no target %s", name, target[1])
			}
		}
		for _, command := range regexp.MustCompile("go test ([^\n`#]*)").FindAllStringSubmatch(text, -1) {
			folders := regexp.MustCompile(`\./[\w/-]*`).FindAllString(command[1], -1)
			for _, pattern := range regexp.MustCompile(`-(?:run|bench) '?([\w|]+)`).FindAllStringSubmatch(command[1], -1) {
				for word := range strings.SplitSeq(pattern[1], "|") {
					if !slices.ContainsFunc(folders, func(folder string) bool { return hasTest(filepath.Join(Root(), folder), word) }) {
						t.Errorf("%s: no test or benchmark in %q matches %s", name, folders, word)
					}
				}
			}
		}
	}
}

func hasTest(folder, word string) (found bool) {
	declaration := regexp.MustCompile(`func (Test|Benchmark)\w*` + word)
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, "_test.go") && !found {
			source, _ := os.ReadFile(path)
			found = declaration.Match(source)
		}
		return nil
	})
	return found
}
