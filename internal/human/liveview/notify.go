package liveview

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"sync"

	"github.com/gen2brain/beeep"

	"github.com/webpuppet/webpuppet/internal/human"
)

var nameApp = sync.OnceFunc(func() { beeep.AppName = "webpuppet" })

// notify shows a desktop notification. Nothing in it is a page's own text.
func notify(pending *human.Request) {
	if wouldLaunchBus() {
		return
	}
	body, command := pending.Summary()+" Its tab is in front in the browser.", "handoff"
	if pending.IsApproval() {
		command = "console"
	}
	if link := pending.Link(); link != "" {
		body = fmt.Sprintf("%s Open %s or run: webpuppet-mcp %s", pending.Summary(), link, command)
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
