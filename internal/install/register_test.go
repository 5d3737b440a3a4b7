package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var sample = Entry{Command: "/bin/w", Args: []string{"--stdio"}, Env: map[string]string{"DISPLAY": ":0"}}

func clientWith(t *testing.T, id, text string) Client {
	t.Helper()
	dir := t.TempDir()
	c, err := system{"linux", dir, func(string) string { return "" }}.find(id, filepath.Join(dir, "config"))
	must(t, err)
	must(t, os.WriteFile(c.Config, []byte(text), 0o600))
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// register returns the config's new text, having checked that a second run would leave it so.
func register(t *testing.T, c Client, e Entry) string {
	t.Helper()
	change, err := c.Register(e)
	must(t, err)
	must(t, change.Apply())
	if again, err := c.Register(e); err != nil || again.Needed() {
		t.Errorf("a second run changes the file, or fails: %v", err)
	}
	return read(t, c.Config)
}

func unregister(t *testing.T, c Client) string {
	t.Helper()
	change, err := c.Unregister()
	must(t, err)
	must(t, change.Apply())
	return read(t, c.Config)
}

func wantText(t *testing.T, want, got string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const (
	compactJSON = `"webpuppet":{"command":"/bin/w","args":["--stdio"],"env":{"DISPLAY":":0"}}`
	nestedJSON  = `    "webpuppet": {
      "command": "/bin/w",
      "args": ["--stdio"],
      "env": {
        "DISPLAY": ":0"
      }
    }`
	serversJSON = "  \"mcpServers\": {\n" + nestedJSON + "\n  }"
	tableTOML   = "[mcp_servers.webpuppet]\ncommand = \"/bin/w\"\nargs = [\"--stdio\"]\n\n[mcp_servers.webpuppet.env]\nDISPLAY = \":0\"\n"
	keysTOML    = `command = "/bin/w", args = ["--stdio"], env = { DISPLAY = ":0" }`
)

func TestANewEntryFitsTheFileAndLeavesNoTrace(t *testing.T) {
	for name, c := range map[string]struct{ client, before, after string }{
		"empty":          {"claude-desktop", "", "{\n" + serversJSON + "\n}\n"},
		"only a comment": {"claude-desktop", "// soon", "// soon\n{\n" + serversJSON + "\n}\n"},
		"no servers":     {"claude-desktop", "{\n  \"n\": 1e400\n}", "{\n  \"n\": 1e400,\n" + serversJSON + "\n}"},
		"null":           {"claude-desktop", "{\n  \"mcpServers\": null\n}", "{\n" + serversJSON + "\n}"},
		"open object":    {"claude-desktop", "{\n  \"mcpServers\": {\n  }\n} // end", "{\n" + serversJSON + "\n} // end"},
		"commented out":  {"claude-desktop", "{\n  \"mcpServers\": {\n    // \"a\": {}\n  }\n}", "{\n  \"mcpServers\": {\n    // \"a\": {}\n" + nestedJSON + "\n  }\n}"},
		"trailing comma": {"claude-desktop", "{\n  \"mcpServers\": {\n    \"a\": {},\n  },\n}", "{\n  \"mcpServers\": {\n    \"a\": {},\n" + nestedJSON + ",\n  },\n}"},
		"one line":       {"claude-desktop", `{"mcpServers":{"a":{}}}`, `{"mcpServers":{"a":{},` + compactJSON + `}}`},
		"twice":          {"claude-desktop", `{"mcpServers":{},"mcpServers":{}}`, `{"mcpServers":{},"mcpServers":{` + compactJSON + `}}`},

		"empty TOML":     {"codex", "", tableTOML},
		"no last break":  {"codex", "x = nan # c", "x = nan # c\n\n" + tableTOML},
		"bare header":    {"codex", "[mcp_servers]\n", "[mcp_servers]\n\n" + tableTOML},
		"dotted":         {"codex", "mcp_servers.a.command = 'a'\n", "mcp_servers.a.command = 'a'\n\n" + tableTOML},
		"inline servers": {"codex", "[mcp_servers]\na = { command = 'a' }\n", "[mcp_servers]\na = { command = 'a' }\n\n" + tableTOML},
		"all inline":     {"codex", "mcp_servers = { a = { command = 'a' } }\n", "mcp_servers = { a = { command = 'a' }, webpuppet = { " + keysTOML + " } }\n"},
		"empty inline":   {"codex", "mcp_servers = {}\n", "mcp_servers = { webpuppet = { " + keysTOML + " } }\n"},
	} {
		t.Run(name, func(t *testing.T) {
			client := clientWith(t, c.client, c.before)
			wantText(t, c.after, register(t, client, sample))
			wantText(t, c.before, read(t, client.Config+backupSuffix))
			wantText(t, c.before, unregister(t, client))
		})
	}
}

func TestEveryByteOfAHandWrittenFileStays(t *testing.T) {
	for id, file := range map[string]string{"vscode": "commented.json", "codex": "commented.toml"} {
		plain := read(t, filepath.Join("testdata", file))
		want := plain + "\n" + tableTOML
		if id == "vscode" {
			entry := strings.Replace(nestedJSON, "{\n", "{\n      \"type\": \"stdio\",\n", 1)
			want = strings.Replace(plain, "} // last\n", "}, // last\n"+strings.ReplaceAll(entry, "  ", "\t")+"\n", 1)
		}
		for form, saved := range map[string]func(string) string{
			"plain":   func(text string) string { return text },
			"Windows": func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(id+" "+form, func(t *testing.T) {
				client := clientWith(t, id, saved(plain))
				wantText(t, saved(want), register(t, client, sample))
				must(t, os.Remove(client.Config+backupSuffix)) // so that the edit itself has to be exact
				wantText(t, saved(plain), unregister(t, client))
			})
		}
	}
}

func TestAnOldEntryIsEditedInPlaceAndRemovedWhole(t *testing.T) {
	for name, c := range map[string]struct{ client, before, after, removed string }{
		"own keys": {
			"claude-desktop",
			"{\"mcpServers\": {\n  \"webpuppet\": {\n    \"command\": \"old\", // mine\n    \"args\": [ \"--stdio\" ],\n    \"env\": {\"TZ\": \"UTC\"},\n    \"timeout\": 5\n  },\n  // next\n  \"b\": {}\n}}",
			"{\"mcpServers\": {\n  \"webpuppet\": {\n    \"command\": \"/bin/w\", // mine\n    \"args\": [ \"--stdio\" ],\n    \"env\": {\"TZ\": \"UTC\",\"DISPLAY\":\":0\"},\n    \"timeout\": 5\n  },\n  // next\n  \"b\": {}\n}}",
			"{\"mcpServers\": {\n  // next\n  \"b\": {}\n}}",
		},
		"was HTTP": {
			"claude-desktop", `{"mcpServers":{"webpuppet":{"type":"http","url":"u","headers":{}}}}`,
			`{"mcpServers":{"webpuppet":{"type":"stdio","command":"/bin/w","args":["--stdio"],"env":{"DISPLAY":":0"}}}}`, `{"mcpServers":{}}`,
		},
		"named twice": {
			"claude-desktop", `{"mcpServers":{"webpuppet":{},"webpuppet":{}}}`, `{"mcpServers":{"webpuppet":{},` + compactJSON + `}}`, `{"mcpServers":{}}`,
		},
		"tables apart": {
			"codex",
			"[ mcp_servers . \"webpuppet\" ] # h\n  'command' = '''\nold''' # c\n  tool_timeout_sec = 90\n\n# next\n[other]\n\n[mcp_servers.webpuppet.env]\n",
			"[ mcp_servers . \"webpuppet\" ] # h\n  'command' = \"/bin/w\" # c\n  tool_timeout_sec = 90\n  args = [\"--stdio\"]\n\n# next\n[other]\n\n[mcp_servers.webpuppet.env]\nDISPLAY = \":0\"\n",
			"\n# next\n[other]\n",
		},
		"dotted keys": {
			"codex", "[mcp_servers]\nwebpuppet.url = 'u'\nwebpuppet.env.TZ = 'UTC'\nb.command = 'b'\n",
			"[mcp_servers]\nwebpuppet.env.TZ = 'UTC'\nwebpuppet.env.DISPLAY = \":0\"\nwebpuppet.command = \"/bin/w\"\nwebpuppet.args = [\"--stdio\"]\nb.command = 'b'\n",
			"[mcp_servers]\nb.command = 'b'\n",
		},
		"inline": {
			"codex", "mcp_servers = { webpuppet = { url = 'u', enabled = true }, b = {} }\n",
			"mcp_servers = { webpuppet = { enabled = true, " + keysTOML + " }, b = {} }\n", "mcp_servers = { b = {} }\n",
		},
		"inline over lines": {
			"codex", "[mcp_servers]\nwebpuppet = {\n  env = {}, # c\n}\n",
			"[mcp_servers]\nwebpuppet = {\n  env = { DISPLAY = \":0\" }, command = \"/bin/w\", args = [\"--stdio\"], # c\n}\n", "[mcp_servers]\n",
		},
		"only a sub-table": {
			"codex", "[mcp_servers.webpuppet.env]\nDISPLAY = ':0'\n",
			"[mcp_servers.webpuppet.env]\nDISPLAY = ':0'\n\n[mcp_servers.webpuppet]\ncommand = \"/bin/w\"\nargs = [\"--stdio\"]\n", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			client := clientWith(t, c.client, c.before)
			wantText(t, c.after, register(t, client, sample))
			wantText(t, c.removed, unregister(t, client))
		})
	}
}

func TestUninstallKeepsWhatChangedSinceTheBackup(t *testing.T) {
	client := clientWith(t, "cursor", `{"n":1}`)
	must(t, os.WriteFile(client.Config, []byte(strings.Replace(register(t, client, sample), "1", "2", 1)), 0o600))
	wantText(t, `{"n":2,"mcpServers":{}}`, unregister(t, client))
}

func TestAwkwardValuesAreReadBackAsGiven(t *testing.T) {
	awkward := "C:\\Program Files\\\"Żółć\" <&>\t\x01\x7f\n'#😀"
	for _, known := range Known() {
		client := clientWith(t, known.ID, "")
		tree, err := client.decode(register(t, client, Entry{Command: awkward, Args: []string{awkward}}))
		if err != nil || lookup(tree, client.entryPath("command")...) != awkward {
			t.Errorf("%s: got %q, %v", known.ID, tree, err)
		}
	}
}

func TestAnAuthorityFileOfOneLoginIsNotPinned(t *testing.T) {
	e := Entry{Command: "/bin/w", Args: []string{"--stdio"}, Env: map[string]string{"XAUTHORITY": "/run/user/1000/xauth_abc"}}
	for _, c := range []struct{ client, before, want string }{
		{"vscode", "", `"XAUTHORITY": "${env:XAUTHORITY}"`},
		{"claude-code", "", `"XAUTHORITY": "${XAUTHORITY:-}"`},
		{"claude-desktop", "", `"XAUTHORITY": "/run/user/1000/xauth_abc"`},
		{"codex", "[mcp_servers.webpuppet]\nenv_vars = ['TZ']\n", `env_vars = ["TZ", "XAUTHORITY"]`},
	} {
		if got := register(t, clientWith(t, c.client, c.before), e); !strings.Contains(got, c.want) {
			t.Errorf("%s: want %s in:\n%s", c.client, c.want, got)
		}
	}
}

func TestABadConfigIsRefusedByLine(t *testing.T) {
	for _, c := range []struct{ client, text, want string }{
		{"cursor", "{\n\"a\": 1\n\"b\": 2\n}", "line 3"},
		{"cursor", "{\n\"a\": \"C:\\hunter2\"\n}", `line 2, column 6: not a valid value`},
		{"cursor", "{\n\"a\": {", "line 3"},
		{"cursor", "\n[]", "line 2: the file is not an object"},
		{"cursor", "{\n\"mcpServers\": []}", "line 2: mcpServers does not hold"},
		{"cursor", "{\"mcpServers\": {\"webpuppet\": {\n\"env\": 1}}}", "line 2: mcpServers.webpuppet.env"},
		{"cursor", "\xff\xfe{\x00}\x00", "save it as UTF-8"},
		{"codex", "a = 1\nb = \n", "line 2"},
		{"codex", "a = 1\n\na = 2\n", "line 3"},
		{"codex", "[a]\n[b]\n[a]\n", "line 3"},
		{"codex", "a = 1\n[[mcp_servers]]\n", "line 2: mcp_servers does not hold"},
	} {
		client := clientWith(t, c.client, c.text)
		_, adding := client.Register(sample)
		_, removing := client.Unregister()
		for _, err := range []error{adding, removing} {
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), client.Config) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%q: want %q, got %v", c.text, c.want, err)
			}
		}
	}
}
