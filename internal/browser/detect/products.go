package detect

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// A product says where one browser is found on each system. Paths use forward slashes.
type product struct {
	kind, name, site string
	aliases          []string
	// keywords identify the product in a file name or a wrapper script.
	keywords []string

	commands, linuxPaths []string
	snap, flatpak        string
	macApp               string
	// The program is at <windowsDir>/Application/<windowsExe>, its profiles in <windowsDir>/User Data.
	windowsDir, windowsExe string
	linuxData, macData     string
}

// products is in order of preference.
var products = []product{
	{
		kind: Brave, name: "Brave", site: "https://brave.com/download",
		aliases:    []string{"brave-browser", "Brave Browser"},
		keywords:   []string{"brave"},
		commands:   []string{"brave-browser", "brave-browser-stable", "brave"},
		linuxPaths: []string{"/opt/brave.com/brave/brave-browser", "/opt/brave-bin/brave"},
		snap:       "brave", flatpak: "com.brave.Browser",
		macApp:     "Brave Browser",
		windowsDir: "BraveSoftware/Brave-Browser", windowsExe: "brave.exe",
		linuxData: "BraveSoftware/Brave-Browser", macData: "BraveSoftware/Brave-Browser",
	},
	{
		kind: Chrome, name: "Google Chrome", site: "https://www.google.com/chrome",
		aliases:    []string{"google-chrome"},
		keywords:   []string{"google-chrome", "google chrome", "google/chrome", "com.google.chrome"},
		commands:   []string{"google-chrome", "google-chrome-stable"},
		linuxPaths: []string{"/opt/google/chrome/google-chrome"},
		flatpak:    "com.google.Chrome",
		macApp:     "Google Chrome",
		windowsDir: "Google/Chrome", windowsExe: "chrome.exe",
		linuxData: "google-chrome", macData: "Google/Chrome",
	},
	{
		kind: Chromium, name: "Chromium", site: "https://www.chromium.org/getting-involved/download-chromium",
		aliases:  []string{"chromium-browser"},
		keywords: []string{"chromium"},
		commands: []string{"chromium", "chromium-browser"},
		snap:     "chromium", flatpak: "org.chromium.Chromium",
		macApp:     "Chromium",
		windowsDir: "Chromium", windowsExe: "chrome.exe",
		linuxData: "chromium", macData: "Chromium",
	},
	{
		kind: Edge, name: "Microsoft Edge", site: "https://www.microsoft.com/edge",
		aliases:    []string{"msedge", "microsoft-edge"},
		keywords:   []string{"msedge", "microsoft-edge", "microsoft edge", "com.microsoft.edge"},
		commands:   []string{"microsoft-edge", "microsoft-edge-stable"},
		linuxPaths: []string{"/opt/microsoft/msedge/microsoft-edge"},
		flatpak:    "com.microsoft.Edge",
		macApp:     "Microsoft Edge",
		windowsDir: "Microsoft/Edge", windowsExe: "msedge.exe",
		linuxData: "microsoft-edge", macData: "Microsoft Edge",
	},
}

// productOf returns the zero product for Custom.
func productOf(kind string) product {
	for _, p := range products {
		if p.kind == kind {
			return p
		}
	}
	return product{}
}

// Profiles returns the names of the owner's personal profiles. Nothing else in them is read.
func (b Browser) Profiles() []string { return host().profiles(b) }

func (s system) profiles(b Browser) []string {
	if b.Kind == Custom {
		return nil
	}
	dir := s.userDataDir(b)
	var state struct {
		Profile struct {
			InfoCache map[string]struct{ Name string } `json:"info_cache"`
		}
	}
	// If the file is missing or half written, the folder names are used.
	_ = json.Unmarshal(head(filepath.Join(dir, "Local State"), 16<<20), &state)
	var names []string
	for _, folder := range slices.Sorted(maps.Keys(state.Profile.InfoCache)) {
		names = append(names, cmp.Or(state.Profile.InfoCache[folder].Name, folder))
	}
	if names != nil {
		return names
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if numbered, _ := filepath.Match("Profile *", e.Name()); e.IsDir() && (numbered || e.Name() == "Default") {
			names = append(names, e.Name())
		}
	}
	return names
}

func (s system) userDataDir(b Browser) string {
	p := productOf(b.Kind)
	switch {
	case s.goos == "darwin":
		return filepath.Join(s.home, "Library", "Application Support", p.macData)
	case s.goos == "windows":
		return filepath.Join(s.localAppData(), p.windowsDir, "User Data")
	case b.Packaging == Flatpak:
		return filepath.Join(s.home, ".var", "app", b.Package, "config", p.linuxData)
	case b.Packaging == Snap && b.Kind == Chromium:
		return filepath.Join(s.confinement(b), p.linuxData)
	case b.Packaging == Snap:
		return filepath.Join(s.home, "snap", b.Package, "current", ".config", p.linuxData)
	}
	return filepath.Join(cmp.Or(s.getenv("XDG_CONFIG_HOME"), filepath.Join(s.home, ".config")), p.linuxData)
}
