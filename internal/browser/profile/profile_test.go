//go:build unix

package profile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/fault"
)

var (
	brave    = detect.Browser{Kind: detect.Brave, Name: "Brave", Path: "/usr/bin/brave", Packaging: detect.Native}
	chromium = detect.Browser{Kind: detect.Chromium, Name: "Chromium", Path: "/usr/bin/chromium", Packaging: detect.Native}
	moved    = detect.Browser{Kind: detect.Chromium, Name: "Chromium", Path: "/opt/chromium", Packaging: detect.Native}
	snap     = detect.Browser{Kind: detect.Chromium, Name: "Chromium", Path: "/snap/bin/chromium", Packaging: detect.Snap, Package: "chromium"}
	flatpak  = detect.Browser{Kind: detect.Brave, Name: "Brave", Path: "/x/com.brave.Browser", Packaging: detect.Flatpak, Package: "com.brave.Browser"}
)

// machine is a Linux system with a bare environment and these browsers, the preferred one first.
func machine(t *testing.T, installed ...detect.Browser) system {
	return system{
		goos: "linux", runtimeDir: filepath.Join(t.TempDir(), "none"),
		all: func() []detect.Browser { return installed },
		find: func(choice string) (detect.Browser, error) {
			for _, b := range installed {
				if choice == "" || choice == b.Kind || choice == b.Path {
					return b, nil
				}
			}
			return detect.Browser{}, fault.New(fault.NoBrowser, "not installed")
		},
	}
}

func mustOpen(t *testing.T, s system, dir string) *Profile {
	t.Helper()
	p, err := s.open(dir, "default", "")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantFault(t *testing.T, err error, code fault.Code, words ...string) {
	t.Helper()
	if !fault.Is(err, code) || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(err.Error(), w) }) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAProfileKeepsItsBrowser(t *testing.T) {
	dir := t.TempDir()
	first := mustOpen(t, machine(t, chromium), dir)
	if info, err := os.Stat(first.DataDir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("data folder: %v, %v", info, err)
	}
	if p := mustOpen(t, machine(t, brave, moved, chromium), dir); p.Browser != chromium || !slices.Equal(p.Args(), first.Args()) {
		t.Errorf("after other browsers came: %v %v", p.Browser, p.Args())
	}
	if p := mustOpen(t, machine(t, brave, moved), dir); p.Browser != moved {
		t.Errorf("after the browser moved: %v", p.Browser)
	}
	if p, err := machine(t, moved, chromium).open(dir, "default", "chromium"); err != nil || p.Browser != chromium {
		t.Errorf("naming its own kind: %v, %v", p, err)
	}
	_, err := machine(t, brave, chromium).open(dir, "default", "brave")
	wantFault(t, err, fault.InvalidArgument, "Chromium", "Brave", "--profile")
	// The snap could not enter the data folder.
	_, err = machine(t, brave, snap).open(dir, "default", "")
	wantFault(t, err, fault.NoBrowser, "no longer installed", chromium.Path, "--profile")
}

func TestAFailedOpenLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	_, err := machine(t).open(dir, "default", "")
	wantFault(t, err, fault.NoBrowser)
	for _, name := range []string{"", ".", "..", "../x", "a/b", `a\b`, "-x", ".x", "a b", "a.", "é", "a\x00", strings.Repeat("a", 65)} {
		_, err := machine(t, chromium).open(dir, name, "")
		wantFault(t, err, fault.InvalidArgument, "profile name")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 0 {
		t.Errorf("left %v", entries)
	}
	_, err = machine(t, chromium).open(dir, "Work_2.b-c", "")
	must(t, err)
}

func TestConfinedBrowsersKeepDataWhereTheyMayWrite(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for b, want := range map[detect.Browser]string{snap: "snap/chromium/common", flatpak: ".var/app/com.brave.Browser/data"} {
		dir := t.TempDir()
		p, other := mustOpen(t, machine(t, b), dir), mustOpen(t, machine(t, b), t.TempDir())
		if !strings.HasPrefix(p.DataDir, filepath.Join(home, want)) || p.DataDir == other.DataDir {
			t.Errorf("%s: %s and %s", b.Packaging, p.DataDir, other.DataDir)
		}
		if native := mustOpen(t, machine(t, brave, chromium), dir); native.DataDir != p.DataDir || native.Browser.Kind != b.Kind {
			t.Errorf("a native browser in place of the %s got %+v", b.Packaging, native)
		}
	}
}

func TestUnreadableRecordsAreRefusedAndKept(t *testing.T) {
	for content, want := range map[string]string{`{"version":2,"browser":"new"}`: "newer", `{`: "damaged", `{"version":1}`: "damaged"} {
		dir := t.TempDir()
		path := filepath.Join(mustOpen(t, machine(t, chromium), dir).dir, recordFile)
		must(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := machine(t, chromium).open(dir, "default", "")
		wantFault(t, err, fault.InvalidArgument, want, path)
		if got, _ := os.ReadFile(path); string(got) != content {
			t.Errorf("the record became %s", got)
		}
	}
}

func TestFirstOpensAtOnceAgree(t *testing.T) {
	dir := t.TempDir()
	kinds := make([]string, 8)
	var wg sync.WaitGroup
	for i := range kinds {
		s := []system{machine(t, brave, chromium), machine(t, chromium, brave)}[i%2]
		wg.Go(func() {
			if p, err := s.open(dir, "default", ""); err == nil {
				kinds[i] = p.Browser.Kind
			}
		})
	}
	wg.Wait()
	if got := slices.Compact(kinds); len(got) != 1 || got[0] == "" {
		t.Errorf("browsers = %q", got)
	}
}

func TestEnv(t *testing.T) {
	s := machine(t, chromium)
	s.runtimeDir, s.environ = t.TempDir(), []string{"HOME=/h", "LANG=fr_FR", "WEBPUPPET_TOKEN=x", "OPENAI_API_KEY=y"}
	want := []string{"HOME=/h", "LANG=fr_FR", "PATH=/usr/local/bin:/usr/bin:/bin", "XDG_RUNTIME_DIR=" + s.runtimeDir}
	if got := mustOpen(t, s, t.TempDir()).Env(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestMacAndWindowsUseTheirOwnStore(t *testing.T) {
	for _, goos := range []string{"darwin", "windows"} {
		s := machine(t, chromium)
		s.goos = goos
		if args := mustOpen(t, s, t.TempDir()).Args(); strings.Contains(strings.Join(args, " "), "--password-store") {
			t.Errorf("%s: %v", goos, args)
		}
	}
}

func TestHasDisplay(t *testing.T) {
	for _, c := range []struct {
		goos, env string
		want      bool
	}{
		{"linux", "DISPLAY=", false}, {"linux", "DISPLAY=:0", true}, {"linux", "WAYLAND_DISPLAY=wayland-0", true},
		{"darwin", "", true}, {"darwin", "SSH_CONNECTION=x", false}, {"windows", "", true},
	} {
		if got := (system{goos: c.goos, environ: []string{c.env}}).hasDisplay(); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
