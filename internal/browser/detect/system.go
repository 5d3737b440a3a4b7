package detect

import (
	"cmp"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
)

// A system is the machine being searched. Tests build one for any OS inside a temporary folder.
type system struct {
	goos   string
	root   string // put before every fixed path
	home   string
	getenv func(string) string
}

func host() system {
	home, err := os.UserHomeDir()
	if err != nil {
		if u, err := user.Current(); err == nil {
			home = u.HomeDir
		}
	}
	return system{goos: runtime.GOOS, home: home, getenv: os.Getenv}
}

func (s system) fixed(path string) string { return filepath.Join(s.root, path) }

// candidates lists where p may be installed, native packages first.
func (s system) candidates(p product) []string {
	var paths []string
	switch s.goos {
	case "darwin":
		for _, dir := range []string{s.fixed("/Applications"), filepath.Join(s.home, "Applications")} {
			paths = append(paths, filepath.Join(dir, p.macApp+".app", "Contents", "MacOS", p.macApp))
		}
	case "windows":
		for _, dir := range s.programDirs() {
			paths = append(paths, filepath.Join(dir, p.windowsDir, "Application", p.windowsExe))
		}
	default:
		for _, dir := range s.commandDirs() {
			for _, name := range p.commands {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
		for _, path := range p.linuxPaths {
			paths = append(paths, s.fixed(path))
		}
		if launcher := s.snapLauncher(p.snap); launcher != "" {
			paths = append(paths, launcher)
		}
		userData := cmp.Or(s.getenv("XDG_DATA_HOME"), filepath.Join(s.home, ".local", "share"))
		for _, dir := range []string{userData, s.fixed("/var/lib")} {
			paths = append(paths, filepath.Join(dir, "flatpak", "exports", "bin", p.flatpak))
		}
	}
	return paths
}

// commandDirs is PATH and then the usual folders, since MCP clients often pass a short PATH or none.
func (s system) commandDirs() []string {
	var dirs []string
	for _, dir := range filepath.SplitList(s.getenv("PATH")) {
		// A relative entry would let the working folder supply the browser.
		if filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	if s.goos == "windows" {
		return dirs
	}
	return append(dirs, s.fixed("/usr/local/bin"), s.fixed("/usr/bin"), s.fixed("/run/current-system/sw/bin"))
}

func (s system) programDirs() []string {
	drive := s.fixed(cmp.Or(s.getenv("SystemDrive"), "C:") + "/")
	return []string{
		cmp.Or(s.getenv("ProgramW6432"), s.getenv("ProgramFiles"), filepath.Join(drive, "Program Files")),
		cmp.Or(s.getenv("ProgramFiles(x86)"), filepath.Join(drive, "Program Files (x86)")),
		s.localAppData(),
	}
}

func (s system) localAppData() string {
	return cmp.Or(s.getenv("LOCALAPPDATA"), filepath.Join(s.home, "AppData", "Local"))
}

// snapLauncher returns the command of an installed snap, or "".
func (s system) snapLauncher(name string) string {
	for _, dir := range []string{"/snap/bin", "/var/lib/snapd/snap/bin"} {
		if path := filepath.Join(s.fixed(dir), name); s.executable(path) {
			return path
		}
	}
	return ""
}

func (s system) executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (s.goos == "windows" || info.Mode()&0o111 != 0)
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// head returns up to limit bytes of a file, and nothing if it cannot be read.
func head(path string, limit int64) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(io.LimitReader(f, limit))
	return data
}
