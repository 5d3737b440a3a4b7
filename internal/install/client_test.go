package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func systemWith(goos, home string, variables ...string) system {
	return system{goos, home, func(name string) string {
		for _, variable := range variables {
			if value, ok := strings.CutPrefix(variable, name+"="); ok {
				return value
			}
		}
		return ""
	}}
}

func TestEachClientsConfigPath(t *testing.T) {
	for _, c := range []struct{ id, goos, variable, want string }{
		{"vscode", "linux", "", "/h/.config/Code/User/mcp.json"},
		{"vscode", "linux", "XDG_CONFIG_HOME=/x", "/x/Code/User/mcp.json"},
		{"vscode", "darwin", "XDG_CONFIG_HOME=/x", "/h/Library/Application Support/Code/User/mcp.json"},
		{"vscode", "windows", "APPDATA=/a", "/a/Code/User/mcp.json"},
		{"vscode", "windows", "VSCODE_PORTABLE=/p", "/p/user-data/User/mcp.json"},
		{"claude-desktop", "linux", "", "/h/.config/Claude/claude_desktop_config.json"},
		{"claude-desktop", "darwin", "", "/h/Library/Application Support/Claude/claude_desktop_config.json"},
		{"claude-desktop", "windows", "", "/h/AppData/Roaming/Claude/claude_desktop_config.json"},
		{"claude-code", "darwin", "", "/h/.claude.json"},
		{"claude-code", "linux", "CLAUDE_CONFIG_DIR=/c", "/c/.claude.json"},
		{"Cursor", "windows", "", "/h/.cursor/mcp.json"},
		{"codex", "linux", "XDG_CONFIG_HOME=/x", "/h/.codex/config.toml"},
		{"codex", "linux", "CODEX_HOME=/c", "/c/config.toml"},
	} {
		client, err := systemWith(c.goos, "/h", c.variable).find(c.id, "")
		if err != nil || filepath.ToSlash(client.Config) != c.want {
			t.Errorf("%+v: got %s, %v", c, client.Config, err)
		}
	}
}

func TestThePackagedClaudeDesktopsOwnFolderWins(t *testing.T) {
	local := t.TempDir()
	private := filepath.Join(local, "Packages", "Claude_abc", "LocalCache", "Roaming", "Claude")
	must(t, os.MkdirAll(private, 0o700))
	client, _ := systemWith("windows", "/h", "LOCALAPPDATA="+local).find("claude-desktop", "")
	wantText(t, private, filepath.Dir(client.Config))
}

func TestVSCodesPortableFilesTakeTheSharedForm(t *testing.T) {
	for file, want := range map[string]string{".vscode/mcp.json": "servers", ".mcp.json": "mcpServers", "~/.copilot/mcp-config.json": "mcpServers"} {
		client, _ := systemWith("linux", "/h").find("vscode", file)
		wantText(t, want, client.serversKey)
	}
}
