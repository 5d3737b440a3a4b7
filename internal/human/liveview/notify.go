package liveview

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"sync"

	"github.com/gen2brain/beeep"
)

var nameApp = sync.OnceFunc(func() { beeep.AppName = "webpuppet" })

// notify shows a desktop notification. Nothing in it is a page's own text.
func notify(summary, link string) {
	if wouldLaunchBus() {
		return
	}
	body := summary + " Its tab is in front in the browser."
	if link != "" {
		body = fmt.Sprintf("%s Open %s or run: webpuppet-mcp handoff", summary, link)
	}
	nameApp()
	if beeep.Notify("webpuppet needs you", body, "") != nil {
		slog.Debug("no desktop notification could be shown") // the error may repeat the link
	}
}

// wouldLaunchBus reports whether the D-Bus library, finding no session bus, would start one and leave it running.
func wouldLaunchBus() bool {
	_, noSocket := os.Stat(fmt.Sprintf("/run/user/%d/bus", os.Getuid()))
	_, noLauncher := exec.LookPath("dbus-launch")
	return runtime.GOOS == "linux" && os.Getenv("DBUS_SESSION_BUS_ADDRESS") == "" && noSocket != nil && noLauncher == nil
}

// Open shows a link in the human's own browser.
func Open(link string) error {
	opener := map[string][]string{"darwin": {"open"}, "windows": {"rundll32", "url.dll,FileProtocolHandler"}}[runtime.GOOS]
	if opener == nil {
		opener = []string{"xdg-open"}
	}
	return exec.Command(opener[0], append(opener[1:], link)...).Start()
}
