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

// Providers is the folder of the owner's manifests.
func (p Paths) Providers() string { return filepath.Join(p.Config, "providers") }

// Profiles is the folder of browser profiles.
func (p Paths) Profiles() string { return filepath.Join(p.Data, "profiles") }

// Audit is the folder of the audit log.
func (p Paths) Audit() string { return filepath.Join(p.Data, "audit") }

// Artifacts is the folder of files that tools save.
func (p Paths) Artifacts() string { return filepath.Join(p.Data, "artifacts") }

// sites has a folder for each host, with its saved tasks and the owner's notes.
func (p Paths) sites() string { return filepath.Join(p.Data, "sites") }

// Conventions is the folder that records how each provider's complete answers end.
func (p Paths) Conventions() string { return filepath.Join(p.Data, "endings") }

// SignIns is the folder that records where the human has signed in with each profile.
func (p Paths) SignIns() string { return filepath.Join(p.Data, "signins") }

// Allowed is the file that the allow command writes.
func (p Paths) Allowed() string { return filepath.Join(p.Config, "allowed.yaml") }

// Handoffs is the folder in which each process claims the port of the owner's pages.
func (p Paths) Handoffs() string { return filepath.Join(p.Data, "handoffs") }

// retention is the file that records how long the owner keeps runs and artifacts.
func (p Paths) retention() string { return filepath.Join(p.Data, "retention.json") }

// Hosts is the folder through which clients find the host of a profile.
func (p Paths) Hosts() string { return filepath.Join(p.Data, "hosts") }

// Database is the SQLite file of runs.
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
	var saved savedPaths
	if data, err := os.ReadFile(savedPathsFile()); err == nil && json.Unmarshal(data, &saved) == nil && saved.Data != "" && !movedByEnvironment() {
		paths = saved.Paths
	}
	return paths, nil
}

// savedPaths records the folders that the owner's shell chose through XDG variables, so that a server started without
// those variables finds the profile that they signed in to.
type savedPaths struct {
	Version int `json:"version"`
	Paths
}

func savedPathsFile() string {
	return filepath.Join(xdg.Home, ".local", "share", folderName, "folders.json")
}

func movedByEnvironment() bool {
	return os.Getenv("XDG_DATA_HOME") != "" || os.Getenv("XDG_CONFIG_HOME") != ""
}

func (p Paths) save() error {
	if !movedByEnvironment() {
		return nil
	}
	data, err := json.Marshal(savedPaths{Version: 1, Paths: p})
	if err != nil {
		return err
	}
	return atomicfile.Write(savedPathsFile(), data)
}

// expandHome expands a leading ~, since clients start the server without a shell.
func expandHome(path string) string { return expandHomeTo(xdg.Home, path) }

func expandHomeTo(home, path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return home + rest
	}
	return path
}

// Secrets is the file of the secrets that the agent types by name.
func (p Paths) Secrets() string { return filepath.Join(p.Data, "secrets.json") }
