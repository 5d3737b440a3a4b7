package app

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/browser/electron"
)

func TestNamingApps(t *testing.T) {
	dir := t.TempDir()
	odd := filepath.Join(dir, "a=b")
	got, err := Origin{Settings: Settings{AllowApps: []string{"dev = " + dir, odd, odd}, AppCommands: []string{"dev=PORT=1 npm run dev"}}}.namedApps()
	want := []electron.Definition{{Name: "dev", Path: dir, Command: "PORT=1 npm run dev"}, {Name: odd, Path: odd}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	for wantErr, s := range map[string]Settings{
		"NAME=COMMAND": {AppCommands: []string{"npm run dev"}},
		"two commands": {AppCommands: []string{"a=x", "a=y"}},
		"NAME=PATH":    {AllowApps: []string{"a="}},
		"two paths":    {AllowApps: []string{"a=x", "a=y"}},
	} {
		if _, err := (Origin{Settings: s}).namedApps(); err == nil || !strings.Contains(err.Error(), wantErr) {
			t.Errorf("want %q, got %v", wantErr, err)
		}
	}
}
