// Package detect finds the Chromium-family browsers that are installed.
package detect

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// The values of Browser.Kind.
const (
	Brave    = "brave"
	Chrome   = "chrome"
	Chromium = "chromium"
	Edge     = "edge"
	// Custom is an executable that the owner named and that is none of the others.
	Custom = "custom"
)

// The values of Browser.Packaging.
const (
	Native  = "native"
	Snap    = "snap"
	Flatpak = "flatpak"
)

// Browser is one installed browser.
type Browser struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Path      string `json:"path"`
	Packaging string `json:"packaging"`
	// Package is the snap's name or the Flatpak's application id.
	Package string `json:"package,omitempty"`
}

// All lists the installed browsers, the preferred one first. It runs no process.
func All() []Browser { return host().all() }

// Find returns the browser with that kind, command name or path; "" gives the preferred one.
func Find(nameOrPath string) (Browser, error) { return host().find(nameOrPath) }

// KindOf returns the kind that a name such as "Google Chrome" or "msedge" stands for, or "".
func KindOf(name string) string {
	for _, p := range products {
		same := func(s string) bool { return strings.EqualFold(s, name) }
		if same(p.kind) || same(p.name) || slices.ContainsFunc(p.aliases, same) {
			return p.kind
		}
	}
	return ""
}

// Command prepares to run the browser. The caller's ExtraFiles reach it under every packaging:
// the launchers of snap and Flatpak exec their payload and leave inherited descriptors open.
func (b Browser) Command(args ...string) *exec.Cmd {
	return exec.Command(b.Path, args...)
}

// Confinement returns the folder in which a snap or Flatpak browser may write, and "" for a native one.
func (b Browser) Confinement() string { return host().confinement(b) }

func (s system) confinement(b Browser) string {
	switch b.Packaging {
	case Snap:
		return filepath.Join(s.home, "snap", b.Package, "common")
	case Flatpak:
		return filepath.Join(s.home, ".var", "app", b.Package, "data")
	}
	return ""
}

func (s system) all() []Browser {
	var found []Browser
	seen := map[string]bool{}
	for _, p := range products {
		for _, path := range s.candidates(p) {
			b, ok := s.identify(path)
			if !ok {
				continue
			}
			if b.Kind == Custom {
				b.Kind, b.Name = p.kind, p.name
			}
			if id := identity(b); !seen[id] {
				seen[id] = true
				found = append(found, b)
			}
		}
	}
	return found
}

// identity is the same for all the links and wrappers that lead to one installation.
func identity(b Browser) string {
	if b.Packaging != Native {
		return b.Packaging + ":" + b.Package
	}
	return resolved(b.Path)
}

func (s system) find(choice string) (Browser, error) {
	if strings.ContainsAny(choice, `/\`) {
		return s.atPath(choice)
	}
	kind := KindOf(choice)
	if choice != "" && kind == "" {
		return s.command(choice)
	}
	all := s.all()
	for _, b := range all {
		if choice == "" || b.Kind == kind {
			return b, nil
		}
	}
	if len(all) > 0 {
		return Browser{}, fault.New(fault.NoBrowser, "%s is not installed", productOf(kind).name).
			Try("install it from %s, or use --browser %s", productOf(kind).site, all[0].Kind)
	}
	return Browser{}, fault.New(fault.NoBrowser, "no Brave, Chrome, Chromium or Edge was found").
		Try("install one (%s), or give its path with --browser", s.installAdvice())
}

func (s system) command(name string) (Browser, error) {
	for _, dir := range s.commandDirs() {
		for _, file := range []string{name, name + ".exe"} {
			if b, ok := s.identify(filepath.Join(dir, file)); ok {
				return b, nil
			}
		}
	}
	return Browser{}, fault.New(fault.NoBrowser, "no browser is called %q", name).
		Try("use brave, chrome, chromium, edge or the path of an executable")
}

func (s system) atPath(given string) (Browser, error) {
	path := given
	// Client configs are not read by a shell.
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(s.home, rest)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return Browser{}, fault.New(fault.NoBrowser, "browser %s: %v", given, err)
	}
	if strings.HasSuffix(path, ".app") {
		path = BundleExecutable(path)
	}
	if b, ok := s.identify(path); ok {
		return b, nil
	}
	problem := "is not an executable file"
	if _, err := os.Stat(path); err != nil {
		problem = "does not exist"
	} else if s.executable(path) {
		problem = "only starts a snap that is not installed"
	}
	return Browser{}, fault.New(fault.NoBrowser, "the browser %s %s", given, problem).
		Try("correct --browser, or install a browser (%s) and leave the flag out", s.installAdvice())
}

func (s system) installAdvice() string {
	switch s.goos {
	case "darwin":
		return "`brew install --cask brave-browser`, or https://brave.com/download"
	case "windows":
		return "`winget install Brave.Brave`, or https://brave.com/download"
	}
	return "`sudo apt install chromium`, `sudo dnf install chromium`, or https://brave.com/download"
}
