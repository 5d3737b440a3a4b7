package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/tools/core"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/intervention"
)

var bundleHeading = regexp.MustCompile("(?m)^## (.+)\n\n(`{3,})\\w*\n")

// unbundle reads the files that a site has received, as a reader of Markdown would.
func unbundle(t testing.TB, received sites.Prompt) map[string]string {
	t.Helper()
	rest, files := received.Text+"\n", map[string]string{}
	if len(received.Files) > 0 && received.Files[0].Name == "source-files.txt" {
		rest = received.Files[0].Content
	}
	for at := bundleHeading.FindStringSubmatchIndex(rest); at != nil; at = bundleHeading.FindStringSubmatchIndex(rest) {
		name, fence := rest[at[2]:at[3]], rest[at[4]:at[5]]
		text, after, _ := strings.Cut(rest[at[1]-1:], "\n"+fence)
		files[name], rest = (text + "\n")[1:], after
	}
	return files
}

func wantFiles(t testing.TB, want, got map[string]string) {
	t.Helper()
	if !maps.Equal(want, got) {
		t.Errorf("the files that arrived (-want +got):\n%.3000s", cmp.Diff(want, got))
	}
}

// writeTree makes a repository with that many source files, and beside them all that must stay here.
func writeTree(t testing.TB, count int) (root string, files map[string]string) {
	root, files = t.TempDir(), map[string]string{
		".gitignore": "\ufeff*.log\r\n/dist/\r\n", "pkg0/.gitignore": "local.txt\n!keep.log\n", "pkg0/keep.log": "kept\n", "pkg1/local.txt": "not ignored here\n",
		"docs/fences.md": "````md\n```go\n```\n````\n## fake.go\n", "app/[id]/page.tsx": "export {}\n", "docs/größe und maß.txt": "\tß  \n",
	}
	for i := len(files); i < count; i++ {
		files[fmt.Sprintf("pkg%d/sub%d/file%d.go", i%20, i%7, i/140)] += fmt.Sprintf("package sub\n\n%s", strings.Repeat(fmt.Sprintf("func F%d() int {\n\treturn %d\n}\n", i, i), 40))
	}
	for name, text := range files {
		writeFile(t, filepath.Join(root, name), text)
	}
	files[".gitignore"] = strings.TrimPrefix(files[".gitignore"], "\ufeff")
	for _, name := range []string{".git/config", "debug.log", "dist/out.js", "pkg0/local.txt", "pkg0/sub1/local.txt", "node_modules/a/index.js", "pkg2/generated_test.go"} {
		writeFile(t, filepath.Join(root, name), "STAYS HERE")
	}
	writeFile(t, filepath.Join(root, "logo.png"), "\x89PNG\x00STAYS HERE")
	outside := writeFile(t, filepath.Join(t.TempDir(), "outside.txt"), "STAYS HERE")
	_, _ = os.Symlink(outside, filepath.Join(root, "link.txt")), os.Symlink(filepath.Dir(outside), filepath.Join(root, "linked"))
	return root, files
}

func TestARepositoryArrivesWhole(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	tree, inTree := writeTree(t, 2000)
	inPolicy := map[string]string{}
	_ = fs.WalkDir(os.DirFS(testbed.Root()), "policy", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			inPolicy[name] = readFile(t, filepath.Join(testbed.Root(), name))
		}
		return nil
	})
	web, bed := startSites(t, "--allow-dir", tree, "--allow-dir", testbed.Root())
	web.Script("claude", sites.Script{Answer: "Read."})
	last := func() sites.Prompt { return web.Received("claude")[len(web.Received("claude"))-1] }
	for _, c := range []struct {
		in       string
		patterns []string
		want     map[string]string
	}{{testbed.Root(), []string{"policy"}, inPolicy}, {tree, []string{".", "!*_test.go"}, inTree}} {
		reply := bed.Must("prompt", args{"provider": "claude", "message": "Review this", "files": c.patterns})
		if wantFiles(t, c.want, unbundle(t, last())); reply.FileCount != len(c.want) || len(last().Files) != 1 {
			t.Errorf("%d attachments, and:\n%s", len(last().Files), reply.Content)
		}
		wantLacks(t, fmt.Sprint(last()), "STAYS HERE")
		cmd := testbed.Command(t, bed.Home, siteFlags(web, "prompt", "claude", "Review that")...)
		for _, pattern := range c.patterns {
			cmd.Dir, cmd.Args = c.in, append(cmd.Args, "--file", pattern)
		}
		out := wantExit(t, testbed.Run(t, cmd, ""), 0)
		if wantFiles(t, c.want, unbundle(t, last())); c.in == tree {
			wantContains(t, out.Stderr, `"logo.png" (not UTF-8 text)`, `"link.txt" (a link)`, `"linked" (a link)`, "Files sent: 2000")
		}
	}
	sent := 0
	for _, e := range bed.Audit() {
		sent = max(sent, len(e.Files))
	}
	if sent != 2000 {
		t.Errorf("the log names %d files", sent)
	}

	// A few files go in the message, and named ones as they are unless two share a name.
	bed.Must("prompt", args{"provider": "claude", "message": "Look", "files": []string{"docs/*", "app/[id]/**/*.tsx", "logo.png"}})
	wantFiles(t, map[string]string{"docs/fences.md": inTree["docs/fences.md"], "app/[id]/page.tsx": "export {}\n", "docs/größe und maß.txt": "\tß  \n"}, unbundle(t, last()))
	if len(last().Files) != 1 || last().Files[0].Name != "logo.png" {
		t.Errorf("attached: %q", last().Files)
	}
	bed.Must("prompt", args{"provider": "claude", "message": "Look", "files": []string{"pkg1/local.txt", "pkg0/local.txt"}})
	wantFiles(t, map[string]string{"pkg1/local.txt": "not ignored here\n", "pkg0/local.txt": "STAYS HERE\n"}, unbundle(t, last()))
}

func TestADryRunListsAndSendsNothing(t *testing.T) {
	t.Parallel()
	tree, _ := writeTree(t, 20)
	writeFile(t, filepath.Join(tree, "deploy", "a.sh"), "TOKEN="+madeUpToken)
	writeFile(t, filepath.Join(tree, "deploy", "b.sh"), "TOKEN="+strings.ToUpper(madeUpToken[4:8])+" "+madeUpToken)
	web, bed := startSites(t, "--allow-dir", tree)
	plan := func(patterns ...string) (paths []string, d core.DryRun) {
		t.Helper()
		reply := bed.Must("prompt", args{"provider": "claude", "message": "Review", "files": patterns, "dry_run": true})
		wantLacks(t, reply.Content, madeUpToken)
		encoded, _ := json.Marshal(reply.Data)
		_ = json.Unmarshal(encoded, &d)
		for _, file := range d.Files {
			paths = append(paths, file.Path)
		}
		return paths, d
	}
	for want, patterns := range map[string][]string{
		"pkg0/keep.log":                      {"**/*.log"},
		"dist/out.js":                        {"dist"},
		"pkg0/.gitignore pkg0/keep.log":      {filepath.Join(tree, "pkg0"), "!pkg0/sub*"},
		"app/[id]/page.tsx":                  {"app/[id]/page.tsx", "app"},
		"docs/fences.md pkg1/local.txt":      {"{docs,pkg1}/*.{md,txt}", "!gr*"},
		"debug.log":                          {"debug.log", "docs", "!" + filepath.Join(tree, "docs")},
		"deploy/a.sh deploy/b.sh .gitignore": {"deploy/", ".*"},
	} {
		if got, _ := plan(patterns...); strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %s", patterns, got, want)
		}
	}
	if _, d := plan("deploy"); fmt.Sprint(d.Findings) != "[{github-pat deploy/a.sh} {github-pat deploy/b.sh}]" || d.Delivery != "inline" || d.Tokens < d.Bytes/5 || d.Tokens > d.Bytes/3 {
		t.Errorf("got %+v", d)
	}
	for pattern, code := range map[string]string{
		"linked": "denied", "linked/*": "denied", "link.txt": "denied", "../*": "denied", bed.Home: "denied", "**/*.rs": "not_found", "missing/**": "not_found", "pkg[": "invalid_argument", "": "invalid_argument",
	} {
		bed.Fails(code, "prompt", args{"provider": "claude", "message": "Review", "files": []string{pattern}, "dry_run": true})
	}
	large := writeFile(t, filepath.Join(tree, "large", "dump.sql"), strings.Repeat("x", 10_000))
	_ = os.Truncate(large, 40<<20)
	wantContains(t, bed.Fails("too_large", "prompt", args{"provider": "claude", "message": "Review", "files": []string{"large"}}).Content, "32 MB")
	wantContains(t, commandsIn(t, bed.Home)(0, "prompt", "claude", "Review", "--dry-run", "--file", filepath.Join(tree, "deploy")), "secret   github-pat in deploy/a.sh", "nothing was sent")
	bed.WantBrowserUntouched()

	// One question covers the secrets of all files.
	waiting := wantWaiting(t, bed.Call("prompt", args{"provider": "claude", "message": "Review", "files": []string{".", "!large"}}), intervention.Approval)
	wantContains(t, answerInConsole(t, bed.Home, guard.Once).String(), `"deploy/a.sh"`, `"deploy/b.sh"`)
	wantStatus(t, bed.Call("result", args{"run_id": waiting.RunID}), work.Complete)
	if got := slices.Collect(maps.Keys(unbundle(t, web.Received("claude")[0]))); len(got) != 23 {
		t.Errorf("got %q", got)
	}
}

func TestFilesBecomeSourcesOfANotebook(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	folder := t.TempDir()
	web, bed := startSites(t, "--allow-dir", folder)
	asked := withArgs(promptFor(web, "notebooklm", "Sum these up"), args{"files": []string{writeFile(t, filepath.Join(folder, "tides.txt"), "Neaps"), writeFile(t, filepath.Join(folder, "moon.pdf"), "%PDF\x00")}})
	web.Script("notebooklm", sites.Script{Answer: "Summed up."})
	wantAnswer(t, bed.Call("prompt", asked), "Summed up.")
	if got := fmt.Sprint(web.Sources("notebooklm")); !strings.Contains(got, "{tides.txt Neaps}") || !strings.Contains(got, "moon.pdf") || web.Received("notebooklm")[0].Settings != "" {
		t.Errorf("sources %s, for %+v", got, web.Received("notebooklm"))
	}
	web.Script("notebooklm", sites.Script{UploadStatus: 415})
	wantContains(t, bed.Fails("provider_error", "prompt", asked).Content, "could not be read")
	wantSent(t, web, "notebooklm", "Sum these up")
}
