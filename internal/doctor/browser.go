package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/profile"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/host"
)

// launchRemedies map what a browser prints when it fails to start to a remedy.
var launchRemedies = []struct{ output, remedy string }{
	{"sandbox", "its sandbox cannot start: install the browser's own package (on Debian also chromium-sandbox), or allow user namespaces"},
	{"error while loading shared libraries", "a library is missing: install the browser with the system's package manager"},
	{"missing x server", "the display does not answer: correct DISPLAY and XAUTHORITY, or use --headless"},
	{"failed to connect to wayland", "the display does not answer: correct WAYLAND_DISPLAY and XDG_RUNTIME_DIR, or use --headless"},
}

// checkBrowser returns a blank page, or nil if none can be opened.
func (d *doctor) checkBrowser(ctx context.Context) *dom.Page {
	attaches := d.app.Settings.Connect != "" // such a browser needs no display or profile here
	if !attaches {
		if hasDisplay, hasProfile := d.checkDisplay(), d.checkProfile(); !hasDisplay || !hasProfile {
			return nil
		}
	}
	p, err := d.app.Workspace.OpenPage(ctx)
	if hosts := host.Running(d.app.Paths); fault.Is(err, fault.ProfileBusy) && d.Provider == "" && slices.ContainsFunc(hosts, func(pid int) bool {
		return strings.Contains(err.Error(), fmt.Sprintf("(pid %d)", pid))
	}) {
		d.report("note", "browser", "not tried, as your clients are using it: %v", err)
		return nil
	} else if fault.Is(err, fault.ProfileBusy) {
		d.report("FAIL", "browser", "%v", err)
		return nil
	}
	status := d.app.Browser.Status()
	does := map[bool]string{true: "starts headless", false: "starts with a window"}[status.Headless]
	if attaches {
		does = "answers at --connect"
	}
	if d.check("browser", err, fmt.Sprintf("%s (%s) %s", status.Name, status.Version, does)) {
		return p
	}
	for _, known := range launchRemedies {
		if strings.Contains(strings.ToLower(err.Error()), known.output) {
			d.report("note", "browser", "%s", known.remedy)
		}
	}
	return nil
}

func (d *doctor) checkDisplay() bool {
	switch {
	case profile.HasDisplay(os.Environ()):
		d.report("ok", "display", "windows go to %s", cmp.Or(os.Getenv("WAYLAND_DISPLAY"), os.Getenv("DISPLAY"), "the desktop"))
	case d.app.Settings.Visible:
		d.report("FAIL", "display", "--visible needs one, and there is none; run this from the desktop, set DISPLAY, or leave --visible out")
		return false
	default:
		d.report("note", "display", "none, so the browser is headless and `login` cannot open; sign in through the live view of `webpuppet-mcp handoff`")
	}
	return true
}

func (d *doctor) checkProfile() bool {
	settings := d.app.Settings
	prof, err := profile.Open(d.app.Paths.Profiles(), settings.Profile, settings.Browser, os.Environ())
	if err != nil {
		what := "profile"
		if _, missing := detect.Find(settings.Browser); missing != nil {
			what = "browser"
		}
		d.report("FAIL", what, "%v", err)
		return false
	}
	if err := tryWriting(prof.DataDir); err != nil {
		d.report("FAIL", "profile", "%v; make it yours again, or use another --profile", err)
		return false
	}
	d.report("ok", "profile", "%s, in %s", prof.Name, prof.DataDir)
	if prof.PasswordStore == "basic" {
		d.report("note", "keyring", "none, so only the folder's mode protects the cookies; a new --profile that `login` makes on a desktop uses its keyring, except under a snap")
	} else {
		d.report("ok", "keyring", "%s", prof.PasswordStore)
	}
	if own := prof.Browser.Confinement(); own != "" {
		d.report("note", "confinement", "%s is a %s, and may be kept from files outside %s; if an upload or a download fails, put --allow-dir and --home there, or install a native package",
			prof.Browser.Name, prof.Browser.Packaging, own)
	}
	return true
}
