package testbed

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The protocols on either side of the end of MCP sessions.
const (
	WithSessions = "2025-11-25"
	Stateless    = "2026-07-28"
)

// Web is a running server that serves HTTP.
type Web struct {
	URL, Home string
	Process   *os.Process
	// Token, unless empty, goes with every request.
	Token string
	// NoStream keeps new clients from listening between calls. One that does gives up as soon as that stream ends.
	NoStream bool
	// Wait returns the server's exit code, and what it logged, once it has ended.
	Wait func() (int, string)

	t testing.TB
}

// StartHTTP runs a server in a new home until the test ends.
func StartHTTP(t testing.TB, flags ...string) *Web {
	t.Helper()
	return startHTTPIn(t, t.TempDir(), flags...)
}

// startHTTPIn runs a server in the given home until the test ends.
func startHTTPIn(t testing.TB, home string, flags ...string) *Web {
	t.Helper()
	cmd := Command(t, home, append([]string{"--http", "--port", "0"}, flags...)...)
	address, log := startAndFind(t, cmd, `http://\S+/mcp`)
	w := &Web{URL: address, Home: home, Process: cmd.Process, t: t}
	w.Wait = sync.OnceValues(func() (int, string) {
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode(), log()
	})
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_, logged := w.Wait()
		checkLog(t, logged)
	})
	return w
}

// startAndFind starts a command, and returns the first match in its stderr with a way to read all of that.
func startAndFind(t testing.TB, cmd *exec.Cmd, pattern string) (found string, log func() string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if cmd.Stderr = file; err == nil {
		defer func() { _ = file.Close() }()
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	log = func() string {
		text, _ := os.ReadFile(file.Name())
		return string(text)
	}
	defer func() {
		if found == "" {
			_ = cmd.Process.Kill()
			t.Log(log())
		}
	}()
	Until(t, "an address from "+cmd.Path, func() bool {
		found = strings.TrimSpace(regexp.MustCompile(pattern + `\s`).FindString(log()))
		return found != ""
	})
	return found, log
}

// RoundTrip adds the token.
func (w *Web) RoundTrip(r *http.Request) (*http.Response, error) {
	if r = r.Clone(r.Context()); w.Token != "" {
		r.Header.Set("Authorization", "Bearer "+w.Token)
	}
	return http.DefaultTransport.RoundTrip(r)
}

// Client connects one more. options may be nil.
func (w *Web) Client(name, protocol string, options *mcp.ClientOptions) *Bed {
	w.t.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: w.URL, HTTPClient: &http.Client{Transport: w}, MaxRetries: -1, DisableStandaloneSSE: w.NoStream}
	session, err := mcp.NewClient(&mcp.Implementation{Name: name, Version: "1"}, options).
		Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		w.t.Fatalf("connect to the server: %v", err)
	}
	if got := session.InitializeResult().ProtocolVersion; got != protocol {
		w.t.Fatalf("the server speaks %s to a client of %s", got, protocol)
	}
	b := &Bed{Home: w.Home, Session: session, Process: w.Process, t: w.t, stop: sync.OnceFunc(func() { _ = session.Close() })}
	w.t.Cleanup(b.stop)
	return b
}

// Response is an HTTP response that has been read.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Send makes one request to a path, with headers given as name and value in turn.
func (w *Web) Send(method, path, body string, headers ...string) Response {
	w.t.Helper()
	request, _ := http.NewRequest(method, strings.TrimSuffix(w.URL, "/mcp")+path, strings.NewReader(body))
	headers = append([]string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, headers...)
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := w.RoundTrip(request)
	if err != nil {
		return Response{Body: err.Error()}
	}
	defer func() { _ = response.Body.Close() }()
	read, _ := io.ReadAll(response.Body)
	return Response{response.StatusCode, response.Header, string(read)}
}

// Metric returns the value of a series, or zero if there is none.
func (w *Web) Metric(series string) float64 {
	w.t.Helper()
	response := w.Send(http.MethodGet, "/metrics", "")
	if response.Status != http.StatusOK {
		w.t.Fatalf("/metrics: %+v", response)
	}
	_, rest, _ := strings.Cut(response.Body, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return value
}
