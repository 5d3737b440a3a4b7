package detect

import (
	"cmp"
	"path/filepath"
	"strings"
)

// BundleExecutable returns the program inside a macOS application bundle.
func BundleExecutable(app string) string {
	contents := filepath.Join(app, "Contents")
	name := cmp.Or(bundleInfo(contents, "CFBundleExecutable"), strings.TrimSuffix(filepath.Base(app), ".app"))
	return filepath.Join(contents, "MacOS", name)
}

// bundleInfo returns a string from the XML Info.plist in a bundle's Contents folder, or "".
func bundleInfo(contents, key string) string {
	_, rest, _ := strings.Cut(string(head(filepath.Join(contents, "Info.plist"), 1<<20)), "<key>"+key+"</key>")
	rest, ok := strings.CutPrefix(strings.TrimSpace(rest), "<string>")
	if !ok {
		return ""
	}
	value, _, _ := strings.Cut(rest, "</string>")
	return value
}
