package tab

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Chromium cannot serve an app's own scheme or read an archive, so the stand-in for Electron does not reach these.
func TestWhichPagesAreAnAppsOwn(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string {
		return "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/" + name
	}
	for _, name := range []string{"app/package.json", "app/.env", "app/main/index.html", "app/about/index.html", "private.html", "resources/app.asar"} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, nil, 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	_ = os.Symlink(filepath.Join(dir, "private.html"), filepath.Join(dir, "app", "link.html"))
	for _, c := range []struct {
		first, next string
		opens       bool
	}{
		{"app://notes/index.html", "app://notes/settings", true},
		{"app://notes/index.html", "vscode://file/x", false},
		{"chrome://gpu/", "chrome://gpu/", false},
		{"data:text/html,splash", "data:text/html,other", false},
		{at("app/main/index.html"), at("app/about/index.html?a=1#b"), true},
		{at("app/main/index.html"), at("app/.env"), false},
		{at("app/main/index.html"), at("app/%2e%2e/private.html"), false},
		{at("app/main/index.html"), at("app/link.html"), false},
		{at("resources/app.asar/ui/index.html"), at("resources/app.asar/about.html"), true},
		{at("resources/app.asar/ui/index.html"), at("resources/app.asar/../../private.html"), false},
	} {
		pages := newOwnPages("")
		if pages.has(c.first) {
			t.Errorf("%s is the app's before it has shown it", c.first)
		}
		if pages.record(c.first, false); pages.has(c.next) != c.opens {
			t.Errorf("%+v: got %t", c, !c.opens)
		}
		if strings.HasPrefix(c.next, "file:") && pages.record(c.next, false) != c.opens {
			t.Errorf("%+v: arriving there gave %t", c, !c.opens)
		}
	}
}
