package testbed

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/prompt"
)

// Args are a tool's arguments.
type Args = map[string]any

// Bed is a running server with a client connected to it.
type Bed struct {
	Home    string
	Session *mcp.ClientSession
	Process *os.Process

	t    testing.TB
	stop func()
}

// Start runs a server in a new home until the test ends.
func Start(t testing.TB, flags ...string) *Bed {
	t.Helper()
	return StartIn(t, t.TempDir(), flags...)
}

// StartIn runs a server in the given home until the test ends.
func StartIn(t testing.TB, home string, flags ...string) *Bed {
	t.Helper()
	return Connect(t, home, Command(t, home, flags...), nil)
}

// Connect starts a command from Command as a server. options may be nil.
func Connect(t testing.TB, home string, cmd *exec.Cmd, options *mcp.ClientOptions) *Bed {
	t.Helper()
	return ConnectAs(t, "", home, cmd, options)
}

// ConnectAs is Connect with a client that speaks the given version of the protocol, or the latest.
func ConnectAs(t testing.TB, protocol, home string, cmd *exec.Cmd, options *mcp.ClientOptions) *Bed {
	t.Helper()
	var log strings.Builder
	cmd.Stderr = &log
	client := mcp.NewClient(&mcp.Implementation{Name: "testbed", Version: "1"}, options)
	session, err := client.Connect(context.Background(), &mcp.CommandTransport{Command: cmd, TerminateDuration: Timeout},
		&mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		t.Fatalf("connect to the server: %v\n%s", err, &log)
	}
	b := &Bed{Home: home, Session: session, Process: cmd.Process, t: t}
	b.stop = sync.OnceFunc(func() {
		_ = session.Close()
		checkLog(t, log.String())
	})
	t.Cleanup(b.stop)
	return b
}

// Stop closes the server's input and waits for it to end.
func (b *Bed) Stop() { b.stop() }

// For returns the same server, reporting to a subtest.
func (b *Bed) For(t testing.TB) *Bed {
	sub := *b
	sub.t = t
	return &sub
}

// Reply is a tool's result. Its embedded Result holds what a prompt's structuredContent does, and any error.
type Reply struct {
	prompt.Result
	Content string
	Images  []*mcp.ImageContent
	IsError bool
	Data    map[string]any
}

// Code is the error's code, or empty.
func (r Reply) Code() string {
	if r.Error == nil {
		return ""
	}
	return string(r.Error.Code)
}

// Call calls a tool, named without its prefix.
func (b *Bed) Call(tool string, args Args) Reply {
	b.t.Helper()
	return b.CallWith(Params(tool, args))
}

// Params are those of a call of a tool, named without its prefix.
func Params(tool string, args Args) *mcp.CallToolParams {
	return &mcp.CallToolParams{Name: "webpuppet_" + tool, Arguments: args}
}

// CallWith is Call with all of the protocol's parameters.
func (b *Bed) CallWith(params *mcp.CallToolParams) Reply {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	result, err := b.Session.CallTool(ctx, params)
	if err != nil {
		b.t.Errorf("%s: %v", params.Name, err)
		return Reply{IsError: true, Content: err.Error()}
	}
	reply := Reply{IsError: result.IsError}
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			reply.Content += c.Text
		case *mcp.ImageContent:
			reply.Images = append(reply.Images, c)
		}
	}
	encoded, _ := json.Marshal(result.StructuredContent)
	_, _ = json.Unmarshal(encoded, &reply.Data), json.Unmarshal(encoded, &reply.Result)
	checkForms(b.t, params.Name, reply, encoded)
	return reply
}

// Must calls a tool and ends the test if that fails.
func (b *Bed) Must(tool string, args Args) Reply {
	b.t.Helper()
	reply := b.Call(tool, args)
	if reply.IsError {
		b.t.Fatalf("%s failed:\n%s", tool, reply.Content)
	}
	return reply
}

// Fails calls a tool and ends the test unless it fails with the code.
func (b *Bed) Fails(code, tool string, args Args) Reply {
	b.t.Helper()
	reply := b.Call(tool, args)
	if !reply.IsError || reply.Code() != code {
		b.t.Fatalf("%s: want error %s, got:\n%s", tool, code, reply.Content)
	}
	return reply
}

// OpenSession returns a new session's id.
func (b *Bed) OpenSession(args Args) string {
	b.t.Helper()
	return b.Must("session_open", args).Data["session_id"].(string)
}

// Audit returns the log so far.
func (b *Bed) Audit() (entries []audit.Entry) {
	b.t.Helper()
	for entry, err := range audit.Read(filepath.Join(b.Home, "audit")) {
		if err != nil {
			b.t.Fatal(err)
		}
		entries = append(entries, entry)
	}
	return entries
}

// WantBrowserUntouched fails the test if a browser was ever started: its profile would exist.
func (b *Bed) WantBrowserUntouched() {
	b.t.Helper()
	if _, err := os.Stat(filepath.Join(b.Home, "profiles")); err == nil {
		b.t.Error("a browser was started")
	}
}
