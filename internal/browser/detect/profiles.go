package detect

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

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
