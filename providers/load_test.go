package providers

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, files map[string]string) *Catalogue {
	t.Helper()
	c, err := Load(folder(t, files))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func get(t *testing.T, c *Catalogue, name string) Manifest {
	t.Helper()
	m, err := c.Get(name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestBuiltInManifestsPassTheChecksUnchanged(t *testing.T) {
	checked, err := Load("manifests")
	if err != nil {
		t.Fatal(err)
	}
	unchecked, err := Load(filepath.Join(t.TempDir(), "missing"))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(checked.All(), unchecked.All()); diff != "" {
		t.Errorf("(-checked +as loaded):\n%s", diff)
	}
}

func TestChecksKnowEveryKey(t *testing.T) {
	keys := func(of reflect.Type) (names []string) {
		for f := range of.Fields() {
			names = append(names, f.Tag.Get("yaml"))
		}
		return names
	}
	if diff := cmp.Diff(keys(reflect.TypeFor[Manifest]()), keys(reflect.TypeFor[checkedFile]())); diff != "" {
		t.Error(diff)
	}
}

func TestOverrideChangesOnlyWhatItNames(t *testing.T) {
	want := get(t, load(t, nil), "chatgpt")
	want.MinInterval = 10 * time.Second
	want.Selectors.Send = []string{"#go"}
	want.Selectors.Limit = []string{}
	want.Capabilities.Files = false
	const parts = "min_interval: 10s\ncapabilities: {files: false}\nselectors:\n  send: '#go'\n  limit: []\n"
	for name, text := range map[string]string{"ChatGPT.YML": parts, "fix.yaml": "id: openai\n" + parts} {
		c := load(t, map[string]string{name: text, "._" + name: "\x00", "notes.txt": "{"})
		if diff := cmp.Diff(want, get(t, c, "chatgpt")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestNewProviderGetsItsPageHost(t *testing.T) {
	for url, want := range map[string]string{
		"https://Chat.Example.com:443/new": "chat.example.com",
		"https://chat.example.com:8443/":   "https://chat.example.com:8443",
		"http://localhost:3000":            "http://localhost:3000",
		"https://127.0.0.1/":               "https://127.0.0.1",
	} {
		m := get(t, load(t, map[string]string{"mine.yaml": "url: " + url}), "mine")
		if !cmp.Equal(m.Hosts.Pages, []string{want}) || m.Kind != Chat || m.Version != 1 {
			t.Errorf("%s gave %+v, want a chat site at %s", url, m, want)
		}
	}
}

func TestFaultsNameFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"version: 2\nnew_key: 1":                      "1: version 2 is newer",
		"id: other":                                   `1: "other" is a new provider`,
		"aliases: [openai]":                           `1: the alias "openai" already names`,
		"\nurl: claude.ai":                            `2: "claude.ai" is not a web address`,
		"\nkind: forum":                               "2: the kind must be",
		"\nconversation: '(['":                        "2: error parsing regexp",
		"\nmin_interval: -3s":                         "2: min_interval must be",
		"\nsignin_paths: [login]":                     `2: the path "login"`,
		"hosts:\n  pages: [a.example/chat]":           `2: "a.example/chat" is neither`,
		"selectors:\n  sned: [button]":                `2: unknown key "sned"`,
		"selectors:\n  send: ['a[b']":                 `2: the selector "a[b"`,
		"selectors:\n  send:\n  - a\n  - b:text('x')": `4: "b:text('x')" is not a plain CSS selector`,
		"selectors:\n  send: #go":                     `2: YAML takes "#go" for a comment`,
		"selectors:\n  send:\n  - form #go":           `3: YAML takes "#go" for a comment`,
		"selectors:\n  send: [data-testid=go]":        `2: "data-testid=go" is not a plain CSS selector`,
	} {
		_, err := Load(folder(t, map[string]string{"claude.yaml": text}))
		if err == nil || !strings.Contains(err.Error(), "claude.yaml:"+want) {
			t.Errorf("%q gave %v, want claude.yaml:%s", text, err, want)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := Load(""); err != nil {
			b.Fatal(err)
		}
	}
}
