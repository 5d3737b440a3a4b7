//go:build unix

package browser

import (
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
)

var rounds = flag.Int("rounds", 3, "how often the browser is killed")

func testSite(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/in" {
			http.SetCookie(w, &http.Cookie{Name: r.URL.RawQuery, Value: "yes", MaxAge: 3600})
		}
		_, _ = io.WriteString(w, "<!doctype html><p>Here</p>")
		switch r.URL.Path {
		case "/hang":
			_, _ = io.WriteString(w, "<script>const request = new XMLHttpRequest(); request.open('GET', '/never', false); request.send()</script>")
		case "/never":
			<-r.Context().Done()
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func openAt(t *testing.T, m *Manager, address string) *tab.Tab {
	t.Helper()
	opened, err := m.Open(t.Context(), tab.Options{}, nil)
	if err == nil {
		t.Cleanup(opened.Close)
		err = opened.Navigate(t.Context(), admit(t, m, address))
	}
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func wantCrashed(t *testing.T, err error) {
	t.Helper()
	if !fault.Is(err, fault.BrowserCrashed) {
		t.Fatalf("want browser_crashed, got %v", err)
	}
}

// TestMain checks that no goroutine is left either.
func TestAKilledBrowserFailsOneCallAndLeavesNothing(t *testing.T) {
	m, site := newManager(t, Options{}), testSite(t)
	for range *rounds {
		opened := openAt(t, m, site)
		b := m.slot.running
		if err := syscall.Kill(b.process.PID(), syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		wantCrashed(t, opened.Reload(t.Context(), admit(t, m, site)))
		opened.Close()
		b.Close(0) // waits for the Close that the crash started
		if _, err := os.Lstat(filepath.Join(b.process.Profile.DataDir, "SingletonLock")); err == nil {
			t.Error("the browser's lock is left")
		}
	}
	openAt(t, m, site)
	if n := runtime.NumGoroutine(); n > 60 {
		t.Errorf("%d goroutines", n)
	}
}

func TestCookiesAreOnDiskAfterAHandOffAndBeforeTheBrowserCloses(t *testing.T) {
	t.Parallel()
	m, site := newManager(t, Options{}), testSite(t)
	opened := openAt(t, m, site+"/in?first")
	opened.GiveToHuman(t.Context())()
	b := m.slot.running
	b.process.End(0)
	opened.Close()
	b.Close(0)

	openAt(t, m, site+"/in?second").Close()
	b = m.slot.running
	b.EndProcess = func(time.Duration) { b.process.End(0) } // as if it exited before its last write
	b.Close(time.Minute)

	kept, err := proto.NetworkGetCookies{}.Call(openAt(t, m, site).Client(t.Context()))
	if err != nil || len(kept.Cookies) != 2 {
		t.Errorf("want both cookies, got %v, %v", kept, err)
	}
}

func TestAHangFailsOneCall(t *testing.T) {
	t.Parallel()
	m, site := newManager(t, Options{timeout: 12 * time.Second}), testSite(t)
	stuck, other := openAt(t, m, site), openAt(t, m, site)
	wantCrashed(t, stuck.Navigate(t.Context(), admit(t, m, site+"/hang")))
	if err := other.Reload(t.Context(), admit(t, m, site)); err != nil {
		t.Fatalf("another tab: %v", err)
	}

	stopped := m.slot.running
	if err := syscall.Kill(stopped.process.PID(), syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	_, err := proto.PageGetFrameTree{}.Call(other.Client(t.Context()))
	wantCrashed(t, err)
	if openAt(t, m, site); m.slot.running == stopped {
		t.Error("the browser was not replaced")
	}
	<-stopped.process.Life().Done()
}
