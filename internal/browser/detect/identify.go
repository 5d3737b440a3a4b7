package detect

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// identify says which browser the executable at path starts, and how it is packaged.
// It reports false if there is nothing to run.
func (s system) identify(path string) (Browser, bool) {
	if !s.executable(path) {
		return Browser{}, false
	}
	// Path stays unresolved: a snap's command is a link to snap, which reads the name it was called by.
	b := Browser{Kind: Custom, Name: filepath.Base(path), Path: path, Packaging: Native}
	script := scriptCode(path)
	target := resolved(path)
	for _, p := range products {
		switch {
		case p.snap != "" && (startsSnap(script, p.snap) || filepath.Base(target) == "snap" && strings.HasPrefix(b.Name, p.snap)):
			// Ubuntu's chromium-browser script is there even when its snap is not.
			return Browser{p.kind, p.name, path, Snap, p.snap}, s.snapLauncher(p.snap) != ""
		case b.Name == p.flatpak || strings.Contains(script, "flatpak run") && strings.Contains(script, p.flatpak):
			return Browser{p.kind, p.name, path, Flatpak, p.flatpak}, true
		}
	}
	for _, clue := range []string{b.Name, tail(target), script} {
		if p, ok := mentioned(clue); ok {
			b.Kind, b.Name = p.kind, p.name
			break
		}
	}
	return b, true
}

func startsSnap(script, name string) bool {
	return strings.Contains(script, "/snap/bin/"+name) || strings.Contains(script, "snap run "+name)
}

// tail is the part of a path that can name the product. Higher folders are the owner's to name.
func tail(path string) string {
	parts := strings.Split(filepath.ToSlash(path), "/")
	name := strings.ToLower(parts[len(parts)-1])
	if name != "chrome" && name != "chrome.exe" {
		return name
	}
	return strings.Join(parts[max(0, len(parts)-4):], "/")
}

func mentioned(text string) (product, bool) {
	text = strings.ToLower(text)
	for _, p := range products {
		if slices.ContainsFunc(p.keywords, func(keyword string) bool { return strings.Contains(text, keyword) }) {
			return p, true
		}
	}
	return product{}, false
}

// scriptCode returns a script without its comment lines, and "" for a binary.
func scriptCode(path string) string {
	data := head(path, 16<<10)
	if !bytes.HasPrefix(data, []byte("#!")) {
		return ""
	}
	var code strings.Builder
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			code.WriteString(line)
		}
	}
	return code.String()
}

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
