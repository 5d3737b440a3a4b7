package attach

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/coder/websocket"

	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/policy"
)

func TestAnAddressThatNamesOneBrowserIsPinnedUnderAnyPrefix(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			<-socket.CloseRead(r.Context()).Done()
		}
	}))
	defer service.Close()
	allow := func(context.Context, string, netip.Addr) policy.Decision { return policy.Decision{Allowed: true} }
	for path, want := range map[string]bool{"/devtools/browser/7f3a": true, "/sessions/9/devtools/browser/7f3a?token=x": true, "/chromium?token=x": false} {
		e, err := ParseEndpoint("ws://"+service.Listener.Addr().String()+path, nil, "auto")
		if err != nil {
			t.Fatal(err)
		}
		conn, pinned, err := e.Dial(t.Context(), netgate.NewDialer(allow, netgate.Routes{LoopbackOnly: true}))
		if err != nil || pinned != want {
			t.Fatalf("%s: pinned is %t, with %v", path, pinned, err)
		}
		_ = conn.Close()
	}
}
