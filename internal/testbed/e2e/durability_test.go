package e2e

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
)

const slowPrompt = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"webpuppet_prompt","arguments":{"provider":"claude","message":"Take your time"}}}`

func wantJoined(t *testing.T, web *sites.Server, bed *testbed.Bed) {
	t.Helper()
	again := bed.Call("prompt", args{"provider": "claude", "message": "Take your time", "wait_seconds": 5})
	wantSent(t, web, "claude", "Take your time")
	wantAnswer(t, again, twoHalves)
}

func TestAResultThatWasNotDeliveredIsNotCollected(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	t.Run("stdio", func(t *testing.T) {
		web, home := sites.Start(t), t.TempDir()
		web.Script("claude", heldMidway)
		cmd := testbed.Command(t, home, siteFlags(web)...)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = cmd.Process.Kill() }()
		_, _ = fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
		_, _ = fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"+slowPrompt)
		testbed.Until(t, "the answer to begin", func() bool { return web.Holding("claude") })
		_, _ = in.Close(), out.Close()
		web.Release("claude")
		_ = cmd.Wait()
		wantJoined(t, web, testbed.StartIn(t, home, siteFlags(web)...))
	})
	t.Run("HTTP", func(t *testing.T) {
		web := sites.Start(t)
		web.Script("claude", heldMidway)
		server := testbed.StartHTTP(t, siteFlags(web)...)
		bed := server.Client("test", testbed.WithSessions, nil)
		send := func(ctx context.Context, method, address, body string) string {
			request, _ := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
			request.Header = http.Header{"Mcp-Session-Id": {bed.Session.ID()}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return ""
			}
			defer func() { _ = response.Body.Close() }()
			text, _ := io.ReadAll(response.Body)
			return string(text)
		}
		ctx, drop := context.WithCancel(t.Context())
		dropped := make(chan string)
		go func() { dropped <- send(ctx, http.MethodPost, server.URL, slowPrompt) }()
		testbed.Until(t, "the answer to begin", func() bool { return web.Holding("claude") })
		drop()
		<-dropped
		web.Release("claude")
		testbed.Until(t, "the call to end", func() bool {
			return strings.Contains(send(t.Context(), http.MethodGet, strings.TrimSuffix(server.URL, "mcp")+"metrics", ""), `tool="webpuppet_prompt"`)
		})
		wantJoined(t, web, bed)
	})
}

func TestADatabaseThatRefusesWritesLosesNoAnswer(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, bed := startSites(t)
	web.Script("claude", heldMidway)
	running := startHeld(t, web, bed, args{"provider": "claude", "message": "Take your time"})
	db, err := sql.Open("sqlite", filepath.Join(bed.Home, "webpuppet.db")+"?_pragma=busy_timeout(10000)")
	if err == nil {
		defer func() { _ = db.Close() }()
		_, err = db.ExecContext(t.Context(), `CREATE TRIGGER no_update BEFORE UPDATE ON runs BEGIN SELECT RAISE(FAIL, 'no room'); END;
			CREATE TRIGGER no_insert BEFORE INSERT ON runs BEGIN SELECT RAISE(FAIL, 'no room'); END`)
	}
	if err != nil {
		t.Fatal(err)
	}
	web.Release("claude")
	answered := bed.Call("result", args{"run_id": running.RunID})
	wantAnswer(t, answered, twoHalves)
	wantContains(t, answered.Content, "could not be stored")
	wantContains(t, bed.Fails("storage_error", "prompt", args{"provider": "claude", "message": "Another"}).Content, "nothing was sent")
	wantSent(t, web, "claude", "Take your time")
}

func TestADamagedDatabaseIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	home := t.TempDir()
	command, path := commandsIn(t, home), filepath.Join(home, "webpuppet.db")
	command(0, "runs", "list")
	whole, _ := os.ReadFile(path)
	const page = 4096
	for _, from := range []int{0, page} {
		broken := bytes.Clone(whole)
		copy(broken[from:], bytes.Repeat([]byte("?"), 4*page))
		writeFile(t, path, string(broken))
		wantContains(t, command(1, "doctor"), "FAIL  database", "damaged", ".recover")
		wantContains(t, command(1, "prompt", "claude", "Hello"), "storage_error", "damaged", "nothing was sent")
		if now, _ := os.ReadFile(path); !bytes.Equal(now, broken) {
			t.Errorf("the file with damage at byte %d was changed", from)
		}
	}
}
