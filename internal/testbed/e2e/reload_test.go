package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/websocket"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/testbed"
)

func TestRulesChangeWithoutARestart(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	var sockets atomic.Int64
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/socket" {
			_, _ = io.WriteString(w, "<!doctype html><p>The other site</p>")
			return
		}
		websocket.Handler(func(ws *websocket.Conn) {
			sockets.Add(1)
			defer sockets.Add(-1)
			_, _ = io.Copy(io.Discard, ws)
		}).ServeHTTP(w, r)
	})
	origin := servePages(t, map[string]string{
		"/":       "<p>Home</p>",
		"/socket": fmt.Sprintf("<script>window.kept = new WebSocket('%s/socket')</script>", strings.Replace(other, "http", "ws", 1)),
	})
	home, folder := t.TempDir(), t.TempDir()
	policyFile := writeFile(t, filepath.Join(folder, "policy.yaml"), "extends: secure\n")
	rule := func(path string) string {
		return fmt.Sprintf("package webpuppet.custom\n\ndeny contains \"not there\" if input.url.path == %q\n", path)
	}
	writeFile(t, filepath.Join(folder, "rules", "first.rego"), rule("/first"))
	// The paths are relative, to a folder that the host does not run in.
	start := func() *testbed.Bed {
		cmd := testbed.Command(t, home, "--allow-domain", origin, "--policy", "policy.yaml", "--rego", "rules", "--allow-dir", ".")
		cmd.Dir = folder
		return testbed.Connect(t, home, cmd, nil)
	}
	server, neighbour := start(), start()
	server.Must("navigate", args{"url": origin})
	neighbour.Must("navigate", args{"url": origin})
	browser := server.Must("browser_status", nil).Data["pid"]

	t.Run("allow", func(t *testing.T) {
		bed := server.For(t)
		bed.Fails("denied", "navigate", args{"url": other})
		wantExit(t, testbed.Run(t, testbed.Command(t, home, "allow", other), ""), 0)
		bed.Must("navigate", args{"url": other})
		wantContains(t, bed.Must("extract", nil).Content, "The other site")
	})
	t.Run("a policy file, which also ends the connections that it no longer allows", func(t *testing.T) {
		bed := server.For(t)
		bed.Must("navigate", args{"url": origin + "/socket"})
		testbed.Until(t, "the socket to open", func() bool { return sockets.Load() == 1 })
		writeFile(t, policyFile, fmt.Sprintf("deny_domains: [%q]\n", other))
		testbed.Until(t, "the socket to close, with no call", func() bool { return sockets.Load() == 0 })
		bed.Fails("denied", "navigate", args{"url": other})
	})
	t.Run("a broken edit keeps the last good rules", func(t *testing.T) {
		bed := server.For(t)
		writeFile(t, policyFile, "deny_domians: []\n")
		wantContains(t, bed.Fails("denied", "navigate", args{"url": other}).Content, "not in force", "policy.yaml:1", "deny_domains")
		wantContains(t, bed.Must("browser_status", nil).Content, "not in force")
		_ = os.Remove(policyFile)
		wantContains(t, bed.Fails("denied", "navigate", args{"url": other}).Content, "not in force")
		writeFile(t, policyFile, "extends: secure\n")
		bed.Must("navigate", args{"url": other})
		wantLacks(t, bed.Must("browser_status", nil).Content, "not in force")
	})
	t.Run("a new Rego file, which no tool may then touch", func(t *testing.T) {
		bed := server.For(t)
		added := writeFile(t, filepath.Join(folder, "rules", "more", "second.rego"), rule("/second"))
		wantContains(t, bed.Fails("denied", "navigate", args{"url": origin + "/second"}).Content, "not there")
		wantContains(t, bed.Fails("denied", "prompt", args{"provider": "claude", "message": "Read this", "files": []string{added}}).Content, "own files")
	})
	t.Run("a manifest", func(t *testing.T) {
		writeFile(t, filepath.Join(home, "providers", "local.yaml"), fmt.Sprintf("name: Local\nurl: %s/\nhosts: {pages: [%[1]q]}\n", origin))
		wantContains(t, server.For(t).Must("list_providers", nil).Content, "`local`")
	})

	if now := neighbour.Must("browser_status", nil).Data["pid"]; now != browser {
		t.Errorf("the browser was %v, and is %v", browser, now)
	}
	for file, outcome := range map[string]string{"allowed.yaml": "ok", "policy.yaml": "rejected", "second.rego": "ok", "local.yaml": "ok"} {
		if !slices.ContainsFunc(server.Audit(), func(e audit.Entry) bool {
			return e.Event == "rules_changed" && e.Outcome == outcome && e.Client == "testbed" && strings.Contains(e.Detail["files"], file)
		}) {
			t.Errorf("the log has no change of %s that was %s", file, outcome)
		}
	}

	t.Run("the last good rules outlive the host", func(t *testing.T) {
		bed := server.For(t)
		writeFile(t, policyFile, fmt.Sprintf("deny_domains: [%q]\n", other))
		bed.Fails("denied", "navigate", args{"url": other})
		writeFile(t, policyFile, "deny_domians: []\n")
		bed.KillHost()
		wantContains(t, bed.Fails("denied", "navigate", args{"url": other}).Content, "not in force")
		bed.Fails("denied", "navigate", args{"url": origin + "/second"})
		wantContains(t, bed.Must("list_providers", nil).Content, "`local`")
	})
}
