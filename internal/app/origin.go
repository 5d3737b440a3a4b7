package app

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/webpuppet/webpuppet/internal/guard"
)

// Origin is all that an App takes from the process that a client started, so that a host can build the same one.
type Origin struct {
	Settings Settings
	Paths    Paths
	// ID stays the same for as long as that process lives.
	ID  string
	PID int
	// Dir is its working folder, and UserDir what ~ stands for.
	Dir, UserDir string
	Environ      []string
	Proxies      httpproxy.Config
}

func originOf(s Settings) (o Origin, err error) {
	o = Origin{Settings: s, ID: guard.NewID("p"), PID: os.Getpid(), Proxies: *httpproxy.FromEnvironment()}
	if o.Paths, err = PathsFor(s.Home); err != nil {
		return o, err
	}
	o.Dir, _ = os.Getwd() // it may have been removed, which matters only to a relative path
	o.UserDir, o.Environ = expandHome("~"), os.Environ()
	return o, nil
}

// resolve makes a path absolute as the client's process would. An empty one stays so.
func (o Origin) resolve(path string) string {
	if path = expandHomeTo(o.UserDir, path); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(o.Dir, path)
}

func (o Origin) getenv(name string) string {
	for _, entry := range o.Environ {
		if key, value, _ := strings.Cut(entry, "="); key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
