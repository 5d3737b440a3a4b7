package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

const initializeOverHTTP = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}`

// rawClient holds no stream open, and never ends its MCP session.
type rawClient struct {
	web *testbed.Web
	id  string
}

func connectRaw(t *testing.T, web *testbed.Web) rawClient {
	t.Helper()
	response := web.Send(http.MethodPost, "/mcp", initializeOverHTTP)
	wantContains(t, response.Body, `"protocolVersion":"2025-06-18"`)
	c := rawClient{web, response.Header.Get("Mcp-Session-Id")}
	c.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c
}

func (c rawClient) post(body string) testbed.Response {
	return c.web.Send(http.MethodPost, "/mcp", body, "Mcp-Session-Id", c.id)
}

func (c rawClient) call(tool, arguments string) testbed.Response {
	return c.post(fmt.Sprintf(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"webpuppet_%s","arguments":%s}}`, tool, arguments))
}

func TestHTTPRefusesABadStart(t *testing.T) {
	t.Parallel()
	taken := strings.TrimPrefix(servePages(t, nil), "http://127.0.0.1:")
	for flags, says := range map[string]string{
		"--http --host 0.0.0.0":        "--token",
		"--http --host ::":             "--token",
		"--http --host 127.0.0.1:8000": "--port",
		"--http --port 70000":          "65535",
		"--http --port " + taken:       "another --port",
		"--http --allow-host *.a.b":    "one name",
		"--http --stdio":               "choose one",
		"--port 8000":                  "--http",
	} {
		out := testbed.Run(t, testbed.Command(t, t.TempDir(), strings.Fields(flags)...), "")
		if out.ExitCode != 1 || !strings.Contains(out.Stderr, says) {
			t.Errorf("%s: %+v", flags, out)
		}
	}
}

func TestHTTPLetsInOnlyItsOwnClients(t *testing.T) {
	t.Parallel()
	const token = "correct-horse-battery"
	log := filepath.Join(t.TempDir(), "log")
	web := testbed.StartHTTP(t, "--token", token+"\n", "--allow-host", "https://MCP.example.com/", "-v", "--log-file", log)
	own := strings.TrimSuffix(web.URL, "/mcp")
	bearer := []string{"Authorization", "Bearer " + token}
	for _, c := range []struct {
		status  int
		headers []string
	}{
		{401, nil},
		{401, []string{"Authorization", "Bearer " + token + "x"}},
		{401, []string{"Authorization", "Basic " + token}},
		{401, []string{"Authorization", "Bearer "}},
		{200, bearer},
		{200, []string{"Authorization", "bearer  " + token}},
		{200, append(bearer, "Origin", own)},
		{200, append(bearer, "Host", "localhost:1")},
		{200, append(bearer, "Host", "[::1]:1")},
		{200, append(bearer, "Host", "mcp.example.com", "Origin", "https://mcp.example.com")},
		{403, append(bearer, "Host", "other.example.com")},
		{403, append(bearer, "Host", "localhost.example.com")},
		{403, append(bearer, "Host", "192.0.2.1")},
		{403, append(bearer, "Origin", "https://other.example.com")},
		{403, append(bearer, "Origin", "http://127.0.0.1:3000")},
		{403, append(bearer, "Origin", "null")},
		{403, append(bearer, "Sec-Fetch-Site", "cross-site")},
	} {
		if got := web.Send(http.MethodPost, "/mcp", initializeOverHTTP, c.headers...); got.Status != c.status {
			t.Errorf("%q: want %d, got %+v", c.headers, c.status, got)
		}
	}
	for path, status := range map[string]int{"/healthz": 200, "/metrics": 401, "/mcp": 401, "/mcp?token=" + token: 401, "/sse": 404} {
		if got := web.Send(http.MethodGet, path, ""); got.Status != status {
			t.Errorf("%s: want %d, got %+v", path, status, got)
		}
	}

	web.Token = token
	client := connectRaw(t, web)
	padded := func(size int) string { return `{"provider":"claude","message":"` + strings.Repeat("a", size) + `"}` }
	wantContains(t, client.call("prompt", padded(5<<20)).Body, "too_large", "2 MB")
	if got := client.call("prompt", padded(16<<20)); got.Status != http.StatusRequestEntityTooLarge || !strings.Contains(got.Body, "16 MB") {
		t.Errorf("a request over the limit: %+v", got)
	}
	if got := client.post(`{"jsonrpc":`); got.Status != http.StatusBadRequest {
		t.Errorf("broken JSON: %+v", got)
	}
	wantContains(t, client.call("list_providers", "{}").Body, "claude")
	if calls, refused := web.Metric(`webpuppet_calls_total{outcome="too_large",tool="webpuppet_prompt"}`), web.Metric(`webpuppet_http_requests_total{code="403"}`); calls != 1 || refused != 7 {
		t.Errorf("the metrics count %g calls and %g refusals", calls, refused)
	}
	wantLacks(t, readFile(t, log), token)
}

func TestHTTPBoundsRatesAndClients(t *testing.T) {
	t.Parallel()
	slow := testbed.StartHTTP(t, "--rate-limit", "1")
	testbed.Until(t, "a refusal", func() bool {
		got := slow.Send(http.MethodPost, "/mcp", initializeOverHTTP)
		return got.Status == http.StatusTooManyRequests && got.Header.Get("Retry-After") != "" && strings.Contains(got.Body, "--rate-limit")
	})
	if got := slow.Send(http.MethodGet, "/healthz", ""); got.Status != http.StatusOK {
		t.Errorf("/healthz: %+v", got)
	}

	web := testbed.StartHTTP(t, "--rate-limit", "0")
	first := connectRaw(t, web)
	for range 255 {
		web.Send(http.MethodPost, "/mcp", initializeOverHTTP)
	}
	first.call("list_providers", "{}")
	// A machine so slow that the earliest now count as gone makes room instead.
	if got := web.Send(http.MethodPost, "/mcp", initializeOverHTTP); !strings.Contains(got.Body, "256 clients") && !strings.Contains(got.Body, "serverInfo") || web.Metric("webpuppet_clients") != 256 {
		t.Errorf("one client too many: %+v", got)
	}
	web.Send(http.MethodDelete, "/mcp", "", "Mcp-Session-Id", first.id)
	if got := first.call("list_providers", "{}"); got.Status != http.StatusNotFound {
		t.Errorf("a call in an ended session: %+v", got)
	}
	connectRaw(t, web)
}

func TestHTTPStopsGracefully(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	testbed.DetectRaces(t)
	asked, answer := make(chan struct{}), make(chan struct{})
	once := sync.OnceFunc(func() { close(asked) })
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		once()
		select {
		case <-answer:
			_, _ = fmt.Fprint(w, "<title>Late</title>")
		case <-r.Context().Done():
		}
	})
	web := testbed.StartHTTP(t, "--policy", "permissive")
	web.NoStream = true
	client, other := web.Client("a", testbed.WithSessions, nil), connectRaw(t, web)
	client.Fails("denied", "navigate", args{"url": strings.TrimSuffix(web.URL, "mcp") + "healthz"})
	pid := int(client.Must("browser_status", nil).Data["pid"].(float64))
	replies := make(chan testbed.Reply)
	go func() { replies <- client.Call("navigate", args{"url": origin}) }()
	<-asked
	if err := web.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	testbed.Until(t, "new calls to be refused", func() bool { return strings.Contains(other.call("list_providers", "{}").Body, "stopping") })
	if got := web.Send(http.MethodGet, "/healthz", ""); got.Status != http.StatusServiceUnavailable {
		t.Errorf("/healthz: %+v", got)
	}
	close(answer)
	wantContains(t, (<-replies).Content, "Title: Late")
	if code, log := web.Wait(); code != 0 || processExists(pid) {
		t.Errorf("exit code %d, browser alive %t:\n%s", code, processExists(pid), log)
	}
}
