package profile

import (
	"os"
	"os/user"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
)

// A system is what a profile needs from the machine. Tests supply their own.
type system struct {
	goos    string
	environ []string
	// runtimeDir is the login session's folder, which can be found without any variable.
	runtimeDir string
	find       func(string) (detect.Browser, error)
	all        func() []detect.Browser
}

func systemWith(environ []string) system {
	return system{
		goos: runtime.GOOS, environ: environ, runtimeDir: "/run/user/" + strconv.Itoa(os.Getuid()),
		find: detect.Find, all: detect.All,
	}
}

func (s system) getenv(key string) string {
	for _, entry := range slices.Backward(s.environ) {
		if value, ok := strings.CutPrefix(entry, key+"="); ok {
			return value
		}
	}
	return ""
}

// HasDisplay reports whether a browser started with these variables could show a window.
func HasDisplay(environ []string) bool { return systemWith(environ).hasDisplay() }

func (s system) hasDisplay() bool {
	if s.goos == "darwin" || s.goos == "windows" {
		return s.getenv("SSH_CONNECTION") == ""
	}
	return s.getenv("DISPLAY") != "" || s.getenv("WAYLAND_DISPLAY") != ""
}

// Env returns the browser's whole environment: ours without our secrets, and with what an MCP client
// may have left out.
func (p *Profile) Env() []string {
	s := p.sys
	env := slices.Clone(s.environ)
	set := func(key, value string) {
		env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, key+"=") })
		if value != "" {
			env = append(env, key+"="+value)
		}
	}
	for _, secret := range []string{"WEBPUPPET_TOKEN", "WEBPUPPET_CONNECT_HEADER", "OPENAI_API_KEY"} {
		set(secret, "")
	}
	if s.goos == "windows" {
		return env
	}
	set("PATH", detect.SearchPath(s.getenv("PATH")))
	if s.getenv("HOME") == "" {
		if u, err := user.Current(); err == nil {
			set("HOME", u.HomeDir)
		}
	}
	if _, err := os.Stat(s.runtimeDir); err == nil && s.getenv("XDG_RUNTIME_DIR") == "" {
		set("XDG_RUNTIME_DIR", s.runtimeDir)
	}
	if p.bus != "" {
		set("DBUS_SESSION_BUS_ADDRESS", p.bus)
	}
	return env
}
