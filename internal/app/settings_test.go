package app

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func load(t *testing.T, config string, args ...string) (Settings, error) {
	t.Helper()
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	defaults := Defaults()
	flags := defaults.Flags()
	if err := flags.Parse(append(args, "--home", home)); err != nil {
		t.Fatal(err)
	}
	return Load(flags)
}

func TestFlagBeatsVariableBeatsFile(t *testing.T) {
	t.Setenv("WEBPUPPET_PROFILE", "variable")
	t.Setenv("WEBPUPPET_VIEWPORT", "900x900")
	t.Setenv("WEBPUPPET_RESOLVE", "a.test=127.0.0.1:1, b.test=127.0.0.1:2")
	t.Setenv("WEBPUPPET_BROWSER_ARG", "--disable-features=A,B --lang=de")
	s, err := load(t, "\ufeffprofile: file\r\nviewport: 700x700\r\nMax-Sessions: 3\r\nheadless: true\r\nallow_domain: file.test\r\npolicy: mine.yaml\r\nretention: 0\r\n",
		"--profile", "flag", "--visible", "--allow-domain", "a.test", "--allow-domain", "b.test")
	if err != nil {
		t.Fatal(err)
	}
	if s.Profile != "flag" || s.Viewport != "900x900" || s.MaxSessions != 3 || !s.Visible || s.Headless || s.Retention != "0" ||
		s.Policy != filepath.Join(s.Home, "mine.yaml") || !slices.Equal(s.AllowDomains, []string{"a.test", "b.test"}) ||
		len(s.Resolve) != 2 || !slices.Equal(s.BrowserArgs, []string{"--disable-features=A,B", "--lang=de"}) {
		t.Errorf("got %+v", s)
	}
}

func TestEveryFlagHasAKey(t *testing.T) {
	s := Defaults()
	var keys []string
	for field := range reflect.TypeFor[Settings]().Fields() {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	s.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Name != "home" && !slices.Contains(keys, strings.ReplaceAll(f.Name, "-", "_")) {
			t.Errorf("--%s has no key in config.yaml", f.Name)
		}
	})
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	for _, c := range []struct{ config, flags, wantErr string }{
		{"\nprofil: x", "", `config.yaml:2: unknown key "profil"; did you mean "profile"?`},
		{"version: 2", "", "version 2"},
		{"", "--policy strict", "secure"},
		{"", "--viewport wide", "--viewport"},
		{"", "--idle-timeout 30", "with its unit"},
		{"", "--stealth yes", "auto, on or off"},
		{"", "--visible --headless", "choose one"},
		{"", "--provider local", "ID=URL"},
		{"", "--tools pages", "no toolset"},
		{"", "--allow-dir /no/such/folder", "no such folder"},
		{"", "--resolve claude.ai=localhost", "HOST=IP:PORT"},
		{"", "--loopback-only --resolve claude.ai=192.0.2.1:443", "nothing but loopback"},
		{"", "--browser-arg=--no-proxy-server", "proxy"},
	} {
		s, err := load(t, c.config, strings.Fields(c.flags)...)
		if err == nil {
			_, err = New(s)
		}
		if err == nil || !strings.Contains(err.Error(), c.wantErr) {
			t.Errorf("%q %s: got %v, want %q", c.config, c.flags, err, c.wantErr)
		}
	}
}
