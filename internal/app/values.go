package app

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/attach"
	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/browser/launch"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/browser/profile"
)

// durations are the settings that are lengths of time.
type durations struct {
	idle, metered, handoff, retention, minInterval, profileWait time.Duration
}

// ParseDuration reads the value of a flag, which may be in days. An empty one is zero.
func ParseDuration(flag, text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	value, bad := time.ParseDuration(cmp.Or(text, "0"))
	if count, isDays := strings.CutSuffix(text, "d"); isDays {
		value, bad = time.ParseDuration(count + "h")
		value *= 24
	}
	if bad != nil || value < 0 {
		return 0, fmt.Errorf("--%s %q: want a duration with its unit, such as 90s, 30m or 7d", flag, text)
	}
	return value, nil
}

func (s Settings) durations() (d durations, err error) {
	parse := func(flag, text string, into *time.Duration) {
		var bad error
		*into, bad = ParseDuration(flag, text)
		err = errors.Join(err, bad)
	}
	parse("idle-timeout", cmp.Or(s.IdleTimeout, "30m"), &d.idle)
	if d.metered = d.idle; s.IdleTimeout == "" {
		d.metered = 30 * time.Second
	}
	parse("handoff-timeout", s.HandoffTimeout, &d.handoff)
	parse("retention", s.Retention, &d.retention)
	parse("min-interval", s.MinInterval, &d.minInterval)
	parse("profile-wait", s.ProfileWait, &d.profileWait)
	if err == nil && d.handoff == 0 {
		err = errors.New("--handoff-timeout must be more than zero")
	}
	return d, err
}

func (a *App) browserOptions(d durations) (o browser.Options, err error) {
	s, paths := a.Settings, a.Paths
	choice := s.Browser
	if strings.ContainsAny(choice, `/\`) {
		choice = a.resolve(choice)
	}
	o = browser.Options{
		Options: launch.Options{
			ProfilesDir: paths.Profiles(), Profile: s.Profile, Browser: choice, Args: s.BrowserArgs, Environ: a.Environ,
			Headless: s.Headless || !s.Visible && !profile.HasDisplay(a.Environ), ProfileWait: d.profileWait,
		},
		Stealth: strings.ToLower(s.Stealth), DownloadDir: filepath.Join(paths.Artifacts(), "downloads"), IdleTimeout: d.idle, MeteredTimeout: d.metered,
	}
	width, height, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(s.Viewport, " ", "")), "x")
	o.Viewport.Width, _ = strconv.Atoi(width)
	o.Viewport.Height, _ = strconv.Atoi(height)
	switch {
	case s.Visible && s.Headless:
		return o, errors.New("--visible and --headless are both set; choose one")
	case min(o.Viewport.Width, o.Viewport.Height) < 100 || max(o.Viewport.Width, o.Viewport.Height) > 8192:
		return o, fmt.Errorf("--viewport %q: want WIDTHxHEIGHT, each from 100 to 8192, such as 1280x800", s.Viewport)
	case !slices.Contains([]string{"auto", "on", "off"}, o.Stealth):
		return o, fmt.Errorf("--stealth %q: want auto, on or off", s.Stealth)
	case profile.CheckName(s.Profile) != nil:
		return o, fmt.Errorf("--profile %q: want up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit and not ending with a dot", s.Profile)
	case unknownBrowser(o.Browser):
		return o, fmt.Errorf("--browser %q: want brave, chrome, chromium, edge, or the command or path of an installed browser", s.Browser)
	case s.MaxSessions < 1:
		return o, fmt.Errorf("--max-sessions %d: want at least 1", s.MaxSessions)
	}
	o.Routes, err = netgate.ParseRoutes(s.LoopbackOnly, s.Resolve, a.Proxies)
	o.Launch, o.FixedMode = fmt.Sprintf("%q %v %v %v", s.BrowserArgs, s.LoopbackOnly, o.Routes.Fixed, a.Proxies), s.Visible || s.Headless
	if err == nil {
		o.Connect, err = s.endpoint()
	}
	return o, errors.Join(err, launch.CheckArgs(s.BrowserArgs))
}

// unknownBrowser reports a name that is neither a kind nor a command. Whether a kind or a path is
// installed is left to first use, which keeps detection out of start-up.
func unknownBrowser(choice string) bool {
	if choice == "" || detect.KindOf(choice) != "" || strings.ContainsAny(choice, `/\`) {
		return false
	}
	_, err := detect.Find(choice)
	return err != nil
}

func (a *App) allowedDirs() ([]string, error) {
	var dirs []string
	for _, given := range a.Settings.AllowDirs {
		dir := filepath.Clean(a.resolve(given))
		if info, err := os.Stat(dir); given == "" || err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--allow-dir %q: there is no such folder", given)
		}
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

// endpoint is nil without --connect. Its errors never repeat a value, which may hold a credential.
func (s Settings) endpoint() (*attach.Endpoint, error) {
	if strings.TrimSpace(s.Connect) == "" {
		if len(s.ConnectHeaders) > 0 {
			return nil, errors.New("--connect-header is for --connect, which is not set")
		}
		return nil, nil
	}
	e, err := attach.ParseEndpoint(s.Connect, s.ConnectHeaders, s.ConnectMode)
	if err != nil {
		return nil, fmt.Errorf("--connect: %w", err)
	}
	return e, nil
}

// warnOfIgnoredOptions warns of settings that apply only to a browser that the server launches.
func (s Settings) warnOfIgnoredOptions() {
	var ignored []string
	preset := Defaults()
	for _, option := range []struct {
		name string
		set  bool
	}{
		{"--browser", s.Browser != ""}, {"--browser-arg", len(s.BrowserArgs) > 0}, {"--profile", s.Profile != preset.Profile},
		{"--profile-wait", s.ProfileWait != preset.ProfileWait}, {"--visible", s.Visible}, {"--headless", s.Headless},
	} {
		if option.set {
			ignored = append(ignored, option.name)
		}
	}
	if len(ignored) > 0 {
		slog.Warn("ignored, because --connect starts no browser", "options", strings.Join(ignored, " "))
	}
	if len(s.Resolve) > 0 {
		slog.Warn("with --connect, --resolve holds only in isolated sessions of a browser on this machine; elsewhere the browser looks those names up itself")
	}
}
