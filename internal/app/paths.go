package app

import (
	"encoding/json"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/adrg/xdg"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
)

const folderName = "webpuppet"

// Paths says where things are kept.
type Paths struct {
	Config string `json:"config"`
	Data   string `json:"data"`
}

// ConfigFile is config.yaml.
func (p Paths) ConfigFile() string { return filepath.Join(p.Config, "config.yaml") }

// screening is the owner's screening rules, which need not exist.
func (p Paths) screening() string { return filepath.Join(p.Config, "screening.yaml") }

// Providers holds the owner's manifests.
func (p Paths) Providers() string { return filepath.Join(p.Config, "providers") }

// Profiles holds the browser profiles.
func (p Paths) Profiles() string { return filepath.Join(p.Data, "profiles") }

// Audit holds the audit log.
func (p Paths) Audit() string { return filepath.Join(p.Data, "audit") }

// Artifacts holds what tools save.
func (p Paths) Artifacts() string { return filepath.Join(p.Data, "artifacts") }

// sites holds the saved tasks and the owner's notes, in a folder for each host.
func (p Paths) sites() string { return filepath.Join(p.Data, "sites") }

// Conventions holds how each provider's whole answers end.
func (p Paths) Conventions() string { return filepath.Join(p.Data, "habits") }

// Allowed is the hosts that the owner has allowed with the allow command.
func (p Paths) Allowed() string { return filepath.Join(p.Config, "allowed.yaml") }

// Handoffs holds the links of the live views that are open.
func (p Paths) Handoffs() string { return filepath.Join(p.Data, "handoffs") }

// Database holds the runs.
func (p Paths) Database() string { return filepath.Join(p.Data, "webpuppet.db") }

// PathsFor returns the folders under --home, or the system's if that is empty.
func PathsFor(home string) (Paths, error) {
	if home != "" {
		home, err := filepath.Abs(expandHome(home))
		return Paths{Config: home, Data: home}, err
	}
	if runtime.GOOS != "windows" && os.Getenv("HOME") == "" {
		account, err := user.Current()
		if err != nil {
			return Paths{}, fmt.Errorf("HOME is not set, so --home is needed: %w", err)
		}
		if err := os.Setenv("HOME", account.HomeDir); err != nil {
			return Paths{}, err
		}
	}
	xdg.Reload()
	paths := Paths{Config: filepath.Join(xdg.ConfigHome, folderName), Data: filepath.Join(xdg.DataHome, folderName)}
	var noted signpost
	if data, err := os.ReadFile(signpostFile()); err == nil && json.Unmarshal(data, &noted) == nil && noted.Data != "" && !movedByEnvironment() {
		paths = noted.Paths
	}
	return paths, nil
}

// signpost leads a server that a client starts with a bare environment to the folders that the
// owner's shell chose through XDG variables, and so to the profile that they signed in to.
type signpost struct {
	Version int `json:"version"`
	Paths
}

func signpostFile() string {
	return filepath.Join(xdg.Home, ".local", "share", folderName, "folders.json")
}

func movedByEnvironment() bool {
	return os.Getenv("XDG_DATA_HOME") != "" || os.Getenv("XDG_CONFIG_HOME") != ""
}

func (p Paths) leaveSignpost() error {
	if !movedByEnvironment() {
		return nil
	}
	data, err := json.Marshal(signpost{Version: 1, Paths: p})
	if err != nil {
		return err
	}
	return atomicfile.Write(signpostFile(), data)
}

// expandHome does what a shell would have: clients start the server without one.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return xdg.Home + rest
	}
	return path
}
