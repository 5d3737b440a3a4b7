package detect

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Version returns the browser's version, or "" if it cannot be learnt. It never opens a window.
func (b Browser) Version(ctx context.Context) string { return host().version(ctx, b) }

func (s system) version(ctx context.Context, b Browser) string {
	dir := filepath.Dir(resolved(b.Path))
	switch s.goos {
	case "darwin":
		return bundleInfo(filepath.Dir(dir), "CFBundleShortVersionString")
	case "windows":
		return newestVersionIn(dir)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, b.Path, "--version")
	cmd.Env = append(os.Environ(), "PATH="+SearchPath(s.getenv("PATH")))
	// A wrapper's child may keep the output open after the wrapper is killed.
	cmd.WaitDelay = 200 * time.Millisecond
	out, _ := cmd.Output()
	for word := range strings.FieldsSeq(string(out)) {
		if versionNumbers(word) != nil {
			return word
		}
	}
	return ""
}

// SearchPath adds to a Unix PATH the folders that browsers' launcher scripts rely on.
func SearchPath(path string) string {
	dirs := filepath.SplitList(path)
	for _, dir := range []string{"/usr/local/bin", "/usr/bin", "/bin"} {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, ":")
}

// newestVersionIn reads the folder, or for a zipped build the manifest, that is named after the version.
func newestVersionIn(dir string) string {
	entries, _ := os.ReadDir(dir)
	newest := ""
	for _, e := range entries {
		name := strings.TrimSuffix(e.Name(), ".manifest")
		if slices.Compare(versionNumbers(name), versionNumbers(newest)) > 0 {
			newest = name
		}
	}
	return newest
}

// versionNumbers returns nil unless s looks like 140.0.7339 or 140.0.7339.80.
func versionNumbers(s string) []int {
	var numbers []int
	for part := range strings.SplitSeq(s, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		numbers = append(numbers, n)
	}
	if len(numbers) < 3 {
		return nil
	}
	return numbers
}
