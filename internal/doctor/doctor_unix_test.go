//go:build unix

package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/browser/profile"
)

// A setUp is a home of its own, with a script for a browser. No real one starts.
type fixture struct {
	app.Settings
	t *testing.T
}

func newFixture(t *testing.T) *fixture {
	s := &fixture{app.Defaults(), t}
	s.Home, s.LoopbackOnly, s.ProfileWait = t.TempDir(), true, "0s"
	s.Browser = s.write("browser", "#!/bin/sh\nexit 1\n")
	t.Setenv("HOME", s.Home)
	for _, name := range []string{"DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "VSCODE_PORTABLE"} {
		t.Setenv(name, "")
	}
	t.Setenv("SSH_CONNECTION", "no display on macOS either")
	return s
}

func (s *fixture) write(name, text string) string {
	path := filepath.Join(s.Home, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(text), 0o700))
	return path
}

func (s *fixture) must(err error) {
	if err != nil {
		s.t.Fatal(err)
	}
}

func TestEachFaultIsNamedWithARemedy(t *testing.T) {
	for name, c := range map[string]struct {
		breakSetup func(*fixture)
		line       string
	}{
		"no browser":        {func(s *fixture) { s.Browser = "/gone/chromium" }, `FAIL +browser .*does not exist.*install a browser`},
		"no display":        {func(*fixture) {}, `note +display +none.*handoff`},
		"window, no screen": {func(s *fixture) { s.Visible = true }, `FAIL +display .*leave --visible out`},
		"bad policy":        {func(s *fixture) { s.Policy = s.write("p.yaml", "version: 1\nalow: 1") }, `(?s)FAIL +settings .*p.yaml:2.*note +clients`},
		"file for a folder": {func(s *fixture) { s.write("audit", "") }, `FAIL +folders .*audit cannot be written.*--home`},
		"bad client config": {func(s *fixture) { s.write(".codex/config.toml", "\na =") }, `FAIL +codex .*config.toml: line 2`},
		"old skill":         {func(s *fixture) { s.write(".cursor/skills/webpuppet/SKILL.md", "old") }, `note +cursor .*install cursor --skill`},
		"a project's config": {
			func(s *fixture) {
				s.t.Chdir(filepath.Dir(filepath.Dir(s.write(".vscode/mcp.json", `{"servers": {"webpuppet": {"command": "/gone"}}}`))))
			},
			"FAIL +vscode .*is gone.*`webpuppet-mcp install vscode --config .vscode/mcp.json`",
		},
		"binary gone": {
			func(s *fixture) { s.write(".cursor/mcp.json", `{"mcpServers": {"webpuppet": {"command": "/gone"}}}`) },
			"FAIL +cursor .*is gone.*`webpuppet-mcp install cursor`",
		},
		"no sandbox": {
			func(s *fixture) { s.write("browser", "#!/bin/sh\necho 'No usable sandbox!' >&2\nexit 1\n") },
			`FAIL +browser .*\nnote +browser .*chromium-sandbox`,
		},
		"Flatpak": {
			func(s *fixture) { s.Browser = s.write("org.chromium.Chromium", "#!/bin/sh\nexit 1\n") },
			`note +confinement +Chromium is a flatpak.*\.var/app`,
		},
		"keyring gone": {
			func(s *fixture) {
				if _, err := os.Stat(fmt.Sprintf("/run/user/%d/bus", os.Getuid())); err == nil {
					s.t.Skip("this desktop's own keyring would answer")
				}
				s.write("profiles/default/profile.json", `{"version": 1, "password_store": "kwallet6", "browser": {"kind": "custom", "path": "`+s.Browser+`"}}`)
			},
			`FAIL +profile .*keyring.*DBUS_SESSION_BUS_ADDRESS`,
		},
		"profile held": {
			func(s *fixture) {
				held, err := profile.Open(filepath.Join(s.Home, "profiles"), s.Profile, s.Browser, os.Environ())
				s.must(err)
				release, err := held.Lease(s.t.Context(), "login")
				s.must(err)
				s.t.Cleanup(release)
			},
			`FAIL +browser .*in use by login \(pid \d+\).*--profile`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			c.breakSetup(s)
			var report strings.Builder
			err := Run(t.Context(), func() (app.Settings, error) { return s.Settings, nil }, Options{}, &report)
			if err == nil || !regexp.MustCompile(c.line).MatchString(report.String()) {
				t.Errorf("want an error and %s, got %v:\n%s", c.line, err, &report)
			}
		})
	}
}
