// Package install registers the server in the configs of MCP clients, and changes nothing else in them.
package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Client is an MCP client, with the file in which it lists its servers.
type Client struct {
	ID, Name string
	Config   string
	// Reload tells the user how to make the client reload its config.
	Reload string

	format     format
	serversKey string
	configFlag string // what `install` needs to reach a config that is not the user's own
	skills     string // the folder of the user's skills, if it reads one
	typed      bool   // its entries say "type": "stdio"
	plainJSON  bool   // it refuses comments and trailing commas
	// reference is the format string with which an entry refers to a variable of the client's environment.
	reference string
	// forwardKey is the key that lists the variables to pass on, for a client that has no references.
	forwardKey string
}

// A system is the OS, home and environment in which configs are located. Tests supply their own.
type system struct {
	goos, home string
	getenv     func(string) string
}

func hostSystem() (system, error) {
	home, err := os.UserHomeDir()
	return system{runtime.GOOS, home, os.Getenv}, err
}

// Known lists the supported clients, without their paths.
func Known() []Client {
	return []Client{
		{
			ID: "vscode", Name: "VS Code", Reload: `Run "MCP: List Servers" in VS Code to start it.`,
			format: jsonFormat{}, serversKey: "servers", typed: true, reference: "${env:%s}",
		},
		{
			ID: "claude-desktop", Name: "Claude Desktop", Reload: "Quit Claude Desktop and start it again.",
			format: jsonFormat{}, serversKey: "mcpServers", plainJSON: true,
		},
		{
			ID: "claude-code", Name: "Claude Code", Reload: "Start a new Claude Code session; /mcp lists the server.",
			format: jsonFormat{}, serversKey: "mcpServers", typed: true, plainJSON: true, reference: "${%s:-}",
		},
		{
			ID: "cursor", Name: "Cursor", Reload: "Restart Cursor.",
			format: jsonFormat{}, serversKey: "mcpServers", typed: true, reference: "${env:%s}",
		},
		{
			ID: "codex", Name: "Codex", Reload: "Start a new Codex session; /mcp lists the server.",
			format: tomlFormat{}, serversKey: "mcp_servers", forwardKey: "env_vars",
		},
	}
}

// Find returns the client with that id. Its config is the user's own, unless another file is given.
func Find(id, config string) (Client, error) {
	s, err := hostSystem()
	if err != nil {
		return Client{}, err
	}
	return s.find(id, config)
}

func (s system) find(id, config string) (c Client, err error) {
	var ids []string
	for _, known := range Known() {
		ids = append(ids, known.ID)
	}
	at := slices.Index(ids, strings.ToLower(id))
	if at < 0 {
		return c, fmt.Errorf("there is no client %q; there are %s", id, strings.Join(ids, ", "))
	}
	c = Known()[at]
	if c.Config, c.skills = s.paths(c.ID); config != "" {
		c.Config, err = s.absolute(config)
		c.configFlag = " --config " + config
	}
	// VS Code also reads these two files, which have the form that other clients share.
	if name := filepath.Base(c.Config); c.ID == "vscode" && (name == ".mcp.json" || name == "mcp-config.json") {
		c.serversKey, c.reference = "mcpServers", ""
	}
	return c, err
}

func (s system) paths(id string) (config, skills string) {
	inHome := func(name string) string { return filepath.Join(s.home, name) }
	switch id {
	case "vscode":
		data := filepath.Join(s.appData(), "Code")
		if portable := s.getenv("VSCODE_PORTABLE"); portable != "" {
			data = filepath.Join(portable, "user-data")
		}
		return filepath.Join(data, "User", "mcp.json"), filepath.Join(cmp.Or(s.getenv("COPILOT_HOME"), inHome(".copilot")), "skills")
	case "claude-desktop":
		return filepath.Join(s.claudeDesktopData(), "claude_desktop_config.json"), ""
	case "claude-code":
		moved := s.getenv("CLAUDE_CONFIG_DIR")
		return filepath.Join(cmp.Or(moved, s.home), ".claude.json"), filepath.Join(cmp.Or(moved, inHome(".claude")), "skills")
	case "cursor":
		return inHome(".cursor/mcp.json"), inHome(".cursor/skills")
	}
	return filepath.Join(cmp.Or(s.getenv("CODEX_HOME"), inHome(".codex")), "config.toml"), inHome(".agents/skills")
}

// appData is where Electron apps keep their settings.
func (s system) appData() string {
	switch s.goos {
	case "darwin":
		return filepath.Join(s.home, "Library", "Application Support")
	case "windows":
		return cmp.Or(s.getenv("APPDATA"), filepath.Join(s.home, "AppData", "Roaming"))
	}
	return cmp.Or(s.getenv("XDG_CONFIG_HOME"), filepath.Join(s.home, ".config"))
}

// claudeDesktopData prefers the MSIX package's private folder, whose copy of a file shadows the one in APPDATA.
func (s system) claudeDesktopData() string {
	if s.goos == "windows" {
		packages := filepath.Join(cmp.Or(s.getenv("LOCALAPPDATA"), filepath.Join(s.home, "AppData", "Local")), "Packages")
		installed, _ := os.ReadDir(packages)
		for _, each := range installed {
			private := filepath.Join(packages, each.Name(), "LocalCache", "Roaming", "Claude")
			if strings.HasPrefix(each.Name(), "Claude_") && exists(private) {
				return private
			}
		}
	}
	return filepath.Join(s.appData(), "Claude")
}

func (s system) absolute(path string) (string, error) {
	// A shell leaves the ~ in --flag=~/path alone.
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		path = s.home + rest
	}
	return filepath.Abs(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
