// Package e2e tests the built binary as its users meet it.
package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/pdftext"
	engine "github.com/webpuppet/webpuppet/internal/script"

	"github.com/google/go-cmp/cmp"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

func TestMain(m *testing.M) {
	// A server in this process starts its helpers from this binary.
	switch os.Args[len(os.Args)-1] {
	case engine.EngineArgument:
		fmt.Fprintln(os.Stderr, engine.Serve(os.Stdin, os.Stdout))
	case pdftext.Argument:
		os.Exit(pdftext.Serve(os.Stdin, os.Stdout))
	case electron.SupervisorArgument:
		os.Exit(electron.Supervise())
	default:
		testbed.Main(m)
	}
}

type args = testbed.Args

const trickyPrompt = "First line with <b>tags</b> & \"quotes\"\n\n    indented  twice\n\ttabbed\nLast line: żółć 日本語 🙂"

var chatProviders = []string{"chatgpt", "claude", "copilot", "deepseek", "gemini", "grok", "mistral", "notebooklm", "perplexity"}

// startSites returns the providers' test pages, and a server that reaches them at their real addresses.
func startSites(t testing.TB, flags ...string) (*sites.Server, *testbed.Bed) {
	t.Helper()
	web := sites.Start(t)
	return web, testbed.Start(t, siteFlags(web, flags...)...)
}

func siteFlags(web *sites.Server, flags ...string) []string {
	return append(append(web.Flags(), "--min-interval", "0s"), flags...)
}

// promptFor returns a prompt's arguments, with a notebook for the provider that needs one.
func promptFor(web *sites.Server, provider, message string) args {
	a := args{"provider": provider, "message": message}
	if provider == "notebooklm" {
		a["conversation_url"] = web.Seed(provider, sites.Turn{Prompt: "What is in here?", Answer: "An old introduction."})
	}
	return a
}

// servePages serves HTML by path on loopback, and returns its origin.
func servePages(t testing.TB, pages map[string]string) string {
	t.Helper()
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		page, ok := pages[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, "<!doctype html>"+page)
	})
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func writeFile(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantStatus(t testing.TB, reply testbed.Reply, status work.Status) {
	t.Helper()
	if reply.Status != status || reply.IsError != (status == work.Failed) {
		t.Fatalf("want status %s, got %s (isError %t):\n%s", status, reply.Status, reply.IsError, reply.Content)
	}
}

func wantAnswer(t testing.TB, reply testbed.Reply, answer string) {
	t.Helper()
	wantStatus(t, reply, work.Complete)
	if diff := cmp.Diff(answer, reply.Text); diff != "" {
		t.Errorf("answer (-want +got):\n%s", diff)
	}
}

func wantSent(t testing.TB, web *sites.Server, provider string, prompts ...string) {
	t.Helper()
	var got []string
	for _, prompt := range web.Received(provider) {
		got = append(got, prompt.Text)
	}
	if diff := cmp.Diff(prompts, got); diff != "" {
		t.Errorf("prompts that %s received (-want +got):\n%s", provider, diff)
	}
}

func wantContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

var (
	markName     = regexp.MustCompile(`untrusted-[a-z2-7]{10}>`)
	loopbackPort = regexp.MustCompile(`127\.0\.0\.1:\d+`)
)

// wantLacks overlooks the random names of marks. It refuses a part that a port, a time or a hash could hold by chance,
// as such a check fails once in some thousand runs.
func wantLacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if core := strings.Trim(part, `"/: `); core != "" && len(core) < 8 && strings.Trim(core, "0123456789abcdef") == "" {
			t.Errorf("%q may turn up by chance: look for something longer, or use wantLacksDigits", part)
		}
	}
	wantAbsent(t, text, parts)
}

// wantLacksDigits looks for short runs of digits in a text that has no time or hash. It overlooks ports too.
func wantLacksDigits(t testing.TB, text string, parts ...string) {
	t.Helper()
	wantAbsent(t, loopbackPort.ReplaceAllString(text, "localhost"), parts)
}

func wantAbsent(t testing.TB, text string, parts []string) {
	t.Helper()
	text = markName.ReplaceAllString(text, "untrusted->")
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("want no %q in:\n%s", part, text[max(0, at-1000):min(len(text), at+1000)])
		}
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func onlyInTheFullRun(t *testing.T) {
	if os.Getenv("WEBPUPPET_TEST_ALL") == "" {
		t.Skip("make test-long runs this, by its name")
	}
}

// anyPair lets a test that is about something else run scripts after it has read an answer.
const anyPair = "\nallow_pairs: [{from: '*', to: '*'}]"

func permissiveToAnyPair(t testing.TB) string {
	return writeFile(t, filepath.Join(t.TempDir(), "policy.yaml"), "extends: permissive"+anyPair)
}
