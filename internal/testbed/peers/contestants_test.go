// Package peers compares the server with others of its kind, on the same loopback work.
package peers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/testbed"
)

type args = testbed.Args

// request is a tool's name with its arguments.
type request struct {
	tool string
	args args
}

// contestant is a server at one of its settings, with its words for each step.
type contestant struct {
	name    string
	command func(home string) *exec.Cmd

	navigate, click, await func(string) request
	fill                   func(ref, text string) request
	snapshot               request
	// search is nil for a server that has none. close is for one whose browser would outlive it.
	search func(words string) request
	close  *request
}

// quietBrowser writes a script that starts the browser with nothing to reach but loopback.
func quietBrowser(t testing.TB) string {
	found, err := detect.Find(os.Getenv("WEBPUPPET_TEST_BROWSER"))
	if err != nil {
		t.Fatal(err)
	}
	words := found.Command("--headless", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", "--no-proxy-server").Args
	if os.Geteuid() == 0 {
		words = append(words, "--no-sandbox")
	}
	script := "#!/bin/sh\nexec"
	for _, word := range words {
		script += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	path := filepath.Join(t.TempDir(), "browser")
	if err := os.WriteFile(path, []byte(script+" \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// peerCommand switches off the calls that the peers make to their makers.
func peerCommand(home, program string, words ...string) *exec.Cmd {
	cmd := exec.Command(program, words...)
	cmd.Dir, cmd.Env = home, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home,
		"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1", "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS=1", "AGENT_BROWSER_NO_VERSION_CHECK=1",
	}
	return cmd
}

func with(tool, name string, more args) func(string) request {
	return func(value string) request {
		r := request{tool, args{name: value}}
		for name, value := range more {
			r.args[name] = value
		}
		return r
	}
}

func ours(t testing.TB) contestant {
	return contestant{
		name: "webpuppet-mcp",
		command: func(home string) *exec.Cmd {
			return testbed.Command(t, home, "--tools", "page", "--policy", "permissive")
		},
		navigate: with("webpuppet_navigate", "url", nil), click: with("webpuppet_click", "target", nil),
		await: with("webpuppet_wait_for", "text", nil), search: with("webpuppet_snapshot", "find", nil), snapshot: request{"webpuppet_snapshot", args{}},
		fill: func(ref, text string) request { return request{"webpuppet_type", args{"target": ref, "text": text}} },
	}
}

func playwright(t testing.TB, browser, name string, flags ...string) contestant {
	words := slices.Concat([]string{testbed.Installed(t, "peers", "@playwright/mcp/cli.js"), "--headless", "--isolated", "--no-sandbox", "--executable-path", browser}, flags)
	return contestant{
		name:     name,
		command:  func(home string) *exec.Cmd { return peerCommand(home, testbed.Node(), words...) },
		navigate: with("browser_navigate", "url", nil), click: with("browser_click", "target", nil),
		await: with("browser_wait_for", "text", nil), search: with("browser_find", "text", nil), snapshot: request{"browser_snapshot", args{}},
		fill: func(ref, text string) request { return request{"browser_type", args{"target": ref, "text": text}} },
	}
}

func devTools(t testing.TB, browser, name string, flags ...string) contestant {
	words := slices.Concat([]string{
		testbed.Installed(t, "peers", "chrome-devtools-mcp/out/Default/gen/src/bin/chrome-devtools-mcp.js"),
		"--headless", "--isolated", "--executablePath", browser, "--no-usage-statistics", "--no-performance-crux",
	}, flags)
	page := args{"pageId": 1}
	return contestant{
		name:     name,
		command:  func(home string) *exec.Cmd { return peerCommand(home, testbed.Node(), words...) },
		navigate: with("navigate_page", "url", page), click: with("click", "uid", page), snapshot: request{"take_snapshot", page},
		await: func(text string) request { return request{"wait_for", args{"pageId": 1, "text": []string{text}}} },
		fill:  func(ref, text string) request { return request{"fill", args{"pageId": 1, "uid": ref, "value": text}} },
	}
}

func agentBrowser(t testing.TB, browser, name string, seeing args) contestant {
	program := testbed.Installed(t, "peers", fmt.Sprintf("agent-browser/bin/agent-browser-%s-%s", runtime.GOOS, strings.Replace(runtime.GOARCH, "amd64", "x64", 1)))
	if err := os.Chmod(program, 0o755); err != nil {
		t.Fatal(err)
	}
	return contestant{
		name: name,
		command: func(home string) *exec.Cmd {
			cmd := peerCommand(home, program, "mcp")
			cmd.Env = append(cmd.Env, "AGENT_BROWSER_EXECUTABLE_PATH="+browser, "AGENT_BROWSER_SOCKET_DIR="+home, "AGENT_BROWSER_SESSION=bench")
			return cmd
		},
		navigate: with("agent_browser_open", "url", nil), await: with("agent_browser_wait_for_text", "text", nil),
		snapshot: request{"agent_browser_snapshot", seeing}, close: &request{"agent_browser_close", args{}},
		click: func(ref string) request { return request{"agent_browser_click", args{"selector": "@" + ref}} },
		fill: func(ref, text string) request {
			return request{"agent_browser_fill", args{"selector": "@" + ref, "text": text}}
		},
	}
}

// contestants has ours first.
func contestants(t testing.TB) []contestant {
	browser := quietBrowser(t)
	return []contestant{
		ours(t),
		playwright(t, browser, "PW"),
		playwright(t, browser, "PW fast", "--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none"),
		devTools(t, browser, "CD"),
		devTools(t, browser, "CD fast", "--no-source-maps", "--no-category-network", "--no-category-performance", "--no-category-emulation", "--no-category-memory"),
		// By default its snapshot has no text, without which no effect could be seen.
		agentBrowser(t, browser, "AB", args{"interactive": false}),
		agentBrowser(t, browser, "AB fast", args{"interactive": true}),
	}
}
