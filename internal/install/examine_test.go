package install

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/app"
)

func TestExamineFindsWhatKeepsAnEntryFromWorking(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DISPLAY", ":0")
	for _, c := range []struct {
		keys, want string
		fatal      bool
	}{
		{`"args": ["--stdio", "--policy", "readonly", "--log-file", "/new/log"]`, "", false},
		{`"command": "${userHome}/w"`, "", false},
		{`"url": "http://127.0.0.1:8931/mcp", "command": null`, "", false},
		{`"command": "/gone/w"`, `"/gone/w", which is gone`, true},
		{`"args": ["--polcy"]`, "unknown flag: --polcy", true},
		{`"args": ["--policy", "/gone.yaml"]`, "--policy /gone.yaml is gone", true},
		{`"args": ["--tools", "pages"]`, `"pages"`, true},
		{`"args": ["--tools", "page", "debug"]`, `"debug" belongs to no flag`, true},
		{`"args": ["--http"]`, "--http is not for", true},
		{`"args": ["--policy", "./theirs.yaml"]`, "", false},
		{`"args": ["--viewport", "${env:SIZE}"]`, "", false},
		{`"args": [`, "line 1", true},
		{`"command": "/bin/sh"`, "starts /bin/sh, and this is", false},
		{`"args": ["--home", "/elsewhere"]`, "the same --home", false},
		{`"args": ["--profile", "work"]`, "--profile work", false},
		{`"env": {}`, "names no display", false},
		{`"env": {"DISPLAY": ":7"}`, "DISPLAY is :7", false},
		{`"env": {"DISPLAY": ":0", "XAUTHORITY": "/gone"}`, "XAUTHORITY", false},
		{`"disabled": true`, "switched off", false},
		{`/* c */ "x": 1`, "has comments", false},
	} {
		text := fmt.Sprintf(`{"mcpServers": {"webpuppet": {"command": %q, "env": {"DISPLAY": ":0"}, %s}}}`, self, c.keys)
		_, findings := clientWith(t, "claude-code", text).Examine(app.Defaults())
		if c.want == "" && len(findings) == 0 {
			continue
		}
		if c.want == "" || len(findings) != 1 || findings[0].Fatal != c.fatal || !strings.Contains(findings[0].Text, c.want) {
			t.Errorf("%s: want %q, got %+v", c.keys, c.want, findings)
		}
	}
}
