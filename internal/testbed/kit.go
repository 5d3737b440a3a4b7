package testbed

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Kit is the third-party chat UIs and their scripted backend. One script serves them all.
type Kit struct {
	t     testing.TB
	base  string
	built string
}

// StartKit serves the UIs that `make kit` built, until the test ends.
func StartKit(t testing.TB) *Kit {
	t.Helper()
	k := &Kit{t: t, built: filepath.Join(Root(), ".cache", "kit")}
	k.need("")
	cmd := exec.Command("node", filepath.Join(Root(), "internal", "testbed", "kit", "serve.mjs"))
	cmd.Env = append(os.Environ(), "KIT_BUILD="+k.built)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("the kit's server printed no address: %v", err)
	}
	k.base = strings.TrimSpace(line)
	return k
}

func (k *Kit) need(ui string) {
	k.t.Helper()
	if _, err := os.Stat(filepath.Join(k.built, ui)); err != nil && os.Getenv("CI") == "true" {
		k.t.Fatalf("the chat UI kit lacks %q: %v", ui, err)
	} else if err != nil {
		k.t.Skipf("the chat UI kit lacks %q; `make kit` builds it", ui)
	}
}

// URL is a UI's address.
func (k *Kit) URL(ui string) string {
	k.t.Helper()
	k.need(ui)
	return k.base + "/" + ui + "/"
}

// Script sets how later prompts are answered; the kit's README lists the fields.
func (k *Kit) Script(script Args) {
	k.t.Helper()
	body, _ := json.Marshal(script)
	response, err := http.Post(k.base+"/script", "application/json", bytes.NewReader(body))
	if err != nil {
		k.t.Fatal(err)
	}
	if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
		k.t.Fatalf("the kit refused the script: %s", response.Status)
	}
}

// KitPrompt is a prompt that the backend received. Times are epoch milliseconds.
type KitPrompt struct {
	UI, Prompt, State       string
	ReceivedAt, LastChunkAt int64
}

// Received returns the prompts so far, oldest first.
func (k *Kit) Received() (prompts []KitPrompt) {
	k.t.Helper()
	response, err := http.Get(k.base + "/log")
	if err != nil {
		k.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if err := json.NewDecoder(response.Body).Decode(&prompts); err != nil {
		k.t.Fatal(err)
	}
	return prompts
}

// Installed returns a path among the npm packages that `make test-tools` put in a folder of .cache.
func Installed(t testing.TB, folder, path string) string {
	t.Helper()
	full := filepath.Join(Root(), ".cache", folder, "node_modules", filepath.FromSlash(path))
	if _, err := os.Stat(full); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed: %v", path, err)
	} else if err != nil {
		t.Skipf("%s is not installed; `make test-tools` does that", path)
	}
	return full
}

// Node is the Node.js that `make test-tools` has installed, or else the one on PATH.
func Node() string {
	node := filepath.Join(Root(), ".cache", "node-22", "bin", "node")
	if _, err := os.Stat(node); err != nil {
		return "node"
	}
	return node
}
