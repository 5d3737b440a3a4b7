package detect

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/fault"
)

const binary = "\x7fELF"

// machine builds a system from paths and contents. "-> x" makes a link, and /home is the home folder.
func machine(t *testing.T, goos string, files map[string]string) system {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the machines are built from Unix links and modes")
	}
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(filepath.Join(root, target), path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return system{goos: goos, root: root, home: filepath.Join(root, "home"), getenv: func(string) string { return "" }}
}

func (s system) line(b Browser) string {
	return b.Kind + " " + b.Packaging + " " + strings.TrimPrefix(b.Path, s.root)
}

const (
	ubuntuWrapper = "#!/bin/sh\nexec /snap/bin/chromium \"$@\"\n"
	localState    = `{"profile":{"info_cache":{"Profile 2":{"name":"Work"},"Default":{"name":"Me"}}}}`
)

func TestAll(t *testing.T) {
	for _, c := range []struct {
		name, goos string
		files      map[string]string
		want       []string
	}{
		{"nothing", "linux", nil, nil},
		{"preference, and one entry for many links", "linux", map[string]string{
			"/usr/bin/microsoft-edge": binary, "/usr/bin/chromium": binary, "/opt/google/chrome/google-chrome": binary,
			"/opt/brave.com/brave/brave-browser": binary,
			"/usr/bin/brave-browser":             "-> /opt/brave.com/brave/brave-browser",
			"/usr/bin/brave-browser-stable":      "-> /opt/brave.com/brave/brave-browser",
		}, []string{
			"brave native /usr/bin/brave-browser", "chrome native /opt/google/chrome/google-chrome",
			"chromium native /usr/bin/chromium", "edge native /usr/bin/microsoft-edge",
		}},
		{"snaps", "linux", map[string]string{
			"/usr/bin/snap": binary, "/usr/bin/chromium-browser": ubuntuWrapper,
			"/snap/bin/chromium": "-> /usr/bin/snap", "/var/lib/snapd/snap/bin/brave": "-> /usr/bin/snap",
		}, []string{"brave snap /var/lib/snapd/snap/bin/brave", "chromium snap /usr/bin/chromium-browser"}},
		{"a wrapper without its snap", "linux", map[string]string{"/usr/bin/chromium-browser": ubuntuWrapper}, nil},
		{"a dead link and a folder", "linux", map[string]string{"/usr/bin/brave": "-> /gone", "/usr/bin/chromium/x": ""}, nil},
		{"flatpaks", "linux", map[string]string{
			"/var/lib/flatpak/exports/bin/com.google.Chrome":           "#!/bin/sh\n",
			"/home/.local/share/flatpak/exports/bin/com.brave.Browser": "#!/bin/sh\n",
		}, []string{
			"brave flatpak /home/.local/share/flatpak/exports/bin/com.brave.Browser",
			"chrome flatpak /var/lib/flatpak/exports/bin/com.google.Chrome",
		}},
		{"macOS", "darwin", map[string]string{
			"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome":      binary,
			"/home/Applications/Brave Browser.app/Contents/MacOS/Brave Browser": binary,
		}, []string{
			"brave native /home/Applications/Brave Browser.app/Contents/MacOS/Brave Browser",
			"chrome native /Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		}},
		{"Windows", "windows", map[string]string{
			"/C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe": "MZ",
			"/C:/Program Files/Google/Chrome/Application/chrome.exe":        "MZ",
			"/home/AppData/Local/Chromium/Application/chrome.exe":           "MZ",
		}, []string{
			"chrome native /C:/Program Files/Google/Chrome/Application/chrome.exe",
			"chromium native /home/AppData/Local/Chromium/Application/chrome.exe",
			"edge native /C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe",
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := machine(t, c.goos, c.files)
			var got []string
			for _, b := range s.all() {
				got = append(got, s.line(b))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestFind(t *testing.T) {
	s := machine(t, "linux", map[string]string{
		"/usr/bin/chromium": binary, "/home/bin/google-chrome": binary, "/home/bin/vivaldi": binary,
		"/home/wrap":                          "#!/bin/sh\n# not brave\nexec /usr/bin/chromium --flag \"$@\"\n",
		"/home/boxed":                         "#!/bin/sh\nexec flatpak run com.brave.Browser \"$@\"\n",
		"/home/stub":                          ubuntuWrapper,
		"/home/X.app/Contents/Info.plist":     "<key>CFBundleExecutable</key>\n\t<string>Chromium</string>",
		"/home/X.app/Contents/MacOS/Chromium": binary,
	})
	s.getenv = func(key string) string { return map[string]string{"PATH": ".:" + s.fixed("/home/bin")}[key] }
	for choice, want := range map[string]string{
		"":              "chrome native /home/bin/google-chrome",
		"Chromium":      "chromium native /usr/bin/chromium",
		"Google Chrome": "chrome native /home/bin/google-chrome",
		"vivaldi":       "custom native /home/bin/vivaldi",
		"~/wrap":        "chromium native /home/wrap",
		"~/boxed":       "brave flatpak /home/boxed",
		"~/X.app":       "chromium native /home/X.app/Contents/MacOS/Chromium",
	} {
		if b, err := s.find(choice); err != nil || s.line(b) != want {
			t.Errorf("find(%q) = %s, %v; want %s", choice, s.line(b), err, want)
		}
	}
	for choice, want := range map[string]string{
		"brave": "https://brave.com", "netscape": "use brave, chrome", "~/none": "does not exist",
		"~/bin": "not an executable", "~/stub": "snap that is not installed",
	} {
		if _, err := s.find(choice); !fault.Is(err, fault.NoBrowser) || !strings.Contains(err.Error(), want) {
			t.Errorf("find(%q) = %v; want %q", choice, err, want)
		}
	}
}

func TestNoBrowserSaysHowToGetOne(t *testing.T) {
	for goos, want := range map[string]string{"linux": "apt install", "darwin": "brew install", "windows": "winget install"} {
		if _, err := machine(t, goos, nil).find(""); !fault.Is(err, fault.NoBrowser) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", goos, err)
		}
	}
}

func TestVersionAndProfiles(t *testing.T) {
	const script = "#!/bin/sh\necho 'warning: 1.2' >&2\necho 'Browser 140.0.7339.80 built on Debian 12.1' | cat\n"
	for name, c := range map[string]struct {
		goos  string
		files map[string]string
	}{
		"native": {"linux", map[string]string{"/usr/bin/brave": script, "/home/.config/BraveSoftware/Brave-Browser/Local State": localState}},
		"snap": {"linux", map[string]string{
			"/usr/bin/snap": script, "/snap/bin/chromium": "-> /usr/bin/snap", "/home/snap/chromium/common/chromium/Local State": localState,
		}},
		"flatpak": {"linux", map[string]string{
			"/var/lib/flatpak/exports/bin/com.google.Chrome":                    script,
			"/home/.var/app/com.google.Chrome/config/google-chrome/Local State": localState,
		}},
		"macOS": {"darwin", map[string]string{
			"/Applications/Chromium.app/Contents/MacOS/Chromium":     binary,
			"/Applications/Chromium.app/Contents/Info.plist":         "<key>CFBundleShortVersionString</key> <string>140.0.7339.80</string>",
			"/home/Library/Application Support/Chromium/Local State": localState,
		}},
		"Windows": {"windows", map[string]string{
			"/C:/Program Files/Google/Chrome/Application/chrome.exe":      "MZ",
			"/C:/Program Files/Google/Chrome/Application/99.0.1.2/x":      "",
			"/C:/Program Files/Google/Chrome/Application/140.0.7339.80/x": "",
			"/home/AppData/Local/Google/Chrome/User Data/Local State":     localState,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := machine(t, c.goos, c.files)
			b, err := s.find("")
			if err != nil {
				t.Fatal(err)
			}
			if got := s.version(t.Context(), b); got != "140.0.7339.80" {
				t.Errorf("version = %q", got)
			}
			if diff := cmp.Diff([]string{"Me", "Work"}, s.profiles(b)); diff != "" {
				t.Errorf("profiles (-want +got):\n%s", diff)
			}
		})
	}
}

func TestProfilesFallBackToFolders(t *testing.T) {
	s := machine(t, "linux", map[string]string{
		"/home/.config/chromium/Local State": "{", "/home/.config/chromium/Default/x": "",
		"/home/.config/chromium/Profile 1/x": "", "/home/.config/chromium/Crash Reports/x": "",
	})
	if diff := cmp.Diff([]string{"Default", "Profile 1"}, s.profiles(Browser{Kind: Chromium})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestVersionOfABrokenOrCancelledRunIsEmpty(t *testing.T) {
	s := machine(t, "linux", map[string]string{"/usr/bin/chromium": binary, "/usr/bin/brave": "#!/bin/sh\necho 1.2.3\n"})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if got := s.version(cancelled, s.all()[0]) + s.version(t.Context(), s.all()[1]); got != "" {
		t.Errorf("version = %q", got)
	}
}

func TestCommandPassesDescriptorsThroughAWrapper(t *testing.T) {
	s := machine(t, "linux", map[string]string{
		"/var/lib/flatpak/exports/bin/com.brave.Browser": "#!/bin/sh\nexec /bin/sh -c 'echo \"$1\" >&4' sh \"$@\"\n",
	})
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	cmd := s.all()[0].Command("two words")
	cmd.ExtraFiles = []*os.File{r, w}
	err = cmd.Run()
	_ = w.Close()
	if got, _ := io.ReadAll(r); err != nil || string(got) != "two words\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
