package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
)

// Running is a browser that was started as its user would, with a debugging port. It can resolve
// nothing but loopback.
type Running struct {
	// Endpoint is its http:// address, and Socket its ws:// one.
	Endpoint, Socket string
	// Ended closes when its process has gone.
	Ended <-chan struct{}

	t testing.TB
}

// StartRunning runs a browser until the test ends.
func StartRunning(t testing.TB, flags ...string) *Running {
	t.Helper()
	found, err := detect.Find(os.Getenv("WEBPUPPET_TEST_BROWSER"))
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(buildDir, fmt.Sprint("running-", time.Now().UnixNano())) // its helpers write there after it has gone
	// The last of two equal flags wins.
	flags = append([]string{"--headless", "--remote-debugging-port=0", "--user-data-dir=" + dir, "--no-first-run", "--password-store=basic",
		"--disable-background-networking", "--disable-component-update", "--no-proxy-server",
		"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"}, flags...)
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	cmd := found.Command(append(flags, "about:blank")...)
	socket, _ := startAndFind(t, cmd, `ws://\S+`)
	address, _ := url.Parse(socket)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-ended
	})
	return &Running{Endpoint: "http://" + address.Host, Socket: socket, Ended: ended, t: t}
}

// Pages returns the addresses of its tabs, in every context.
func (r *Running) Pages() (addresses []string) {
	r.t.Helper()
	response, err := http.Get(r.Endpoint + "/json/list")
	if err != nil {
		r.t.Fatalf("the browser has gone: %v", err)
	}
	defer func() { _ = response.Body.Close() }()
	var targets []struct{ Type, URL string }
	if err := json.NewDecoder(response.Body).Decode(&targets); err != nil {
		r.t.Fatal(err)
	}
	for _, target := range targets {
		if target.Type == "page" {
			addresses = append(addresses, target.URL)
		}
	}
	return addresses
}

// UserTab is a tab of the browser's own user.
type UserTab struct {
	t    testing.TB
	conn *websocket.Conn
	last int
}

// OpenTab opens a page as the user.
func (r *Running) OpenTab(address string) *UserTab {
	r.t.Helper()
	request, _ := http.NewRequest(http.MethodPut, r.Endpoint+"/json/new?"+address, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var made struct{ WebSocketDebuggerURL string }
	_ = json.NewDecoder(response.Body).Decode(&made)
	conn, _, err := websocket.Dial(context.Background(), made.WebSocketDebuggerURL, nil) //nolint:bodyclose // the library has
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = conn.CloseNow() })
	tab := &UserTab{t: r.t, conn: conn}
	Until(r.t, "the user's page", func() bool { return tab.Eval("location.protocol + document.readyState") == "http:complete" })
	return tab
}

// Send gives the tab a DevTools command, and returns its result.
func (u *UserTab) Send(method string, params Args) Args {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	u.last++
	err := wsjson.Write(ctx, u.conn, Args{"id": u.last, "method": method, "params": params})
	for err == nil {
		var reply struct {
			ID     int
			Result Args
		}
		if err = wsjson.Read(ctx, u.conn, &reply); reply.ID == u.last {
			return reply.Result
		}
	}
	u.t.Fatalf("%s: %v", method, err)
	return nil
}

// Eval returns an expression's value as text.
func (u *UserTab) Eval(expression string) string {
	u.t.Helper()
	result, _ := u.Send("Runtime.evaluate", Args{"expression": expression, "awaitPromise": true})["result"].(Args)
	return fmt.Sprint(result["value"])
}
