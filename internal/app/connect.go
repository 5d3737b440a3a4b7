package app

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/attach"
)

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

// knownHosts returns the hosts that the manifests, --allow-domain and the allow command name.
func (a *App) knownHosts() []string {
	hosts := withHosts(a.Settings.AllowDomains, a.granted.Sites)
	for _, site := range a.Catalogue.All() {
		hosts = withHosts(slices.Concat(hosts, site.Hosts.Pages, site.Hosts.Resources), a.granted.Providers[site.ID].Resources)
	}
	return hosts
}
