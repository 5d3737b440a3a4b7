package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/browser/profile"
)

func TestStartUpRefusesTheProfileNamesThatFirstUseWould(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{
		"default", "a", "Work_2.b-", "../x", "a/b", `a\b`, "", ".a", "a.", "_a", "a b", "é", "a\n", "nul", strings.Repeat("a", 64), strings.Repeat("a", 65),
	} {
		s := Defaults()
		s.Profile = name
		_, early := (&App{Origin: Origin{Settings: s}}).browserOptions(durations{})
		_, late := profile.Open(dir, name, filepath.Join(dir, "no-browser"), nil)
		if refused := strings.Contains(late.Error(), "not a profile name"); refused != (early != nil) || refused && !strings.Contains(early.Error(), "--profile") {
			t.Errorf("%q: start-up gives %v, and first use %v", name, early, late)
		}
	}
}

func TestStartUpRefusesAnUnknownBrowser(t *testing.T) {
	dir := t.TempDir()
	own := filepath.Join(dir, "own-browser.exe")
	if err := os.WriteFile(own, []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	for choice, refused := range map[string]bool{"nope": true, "": false, "Edge": false, "own-browser": false, own: false} {
		s := Defaults()
		s.Browser = choice
		if _, err := (&App{Origin: Origin{Settings: s}}).browserOptions(durations{}); refused != (err != nil) || refused && !strings.Contains(err.Error(), `--browser "nope"`) {
			t.Errorf("%q: got %v", choice, err)
		}
	}
}
