package browser

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/launch"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/browser/profile"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/policy"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newManager(t testing.TB, o Options) *Manager {
	t.Helper()
	rules, err := policy.New(policy.Config{Policy: "permissive"})
	if err != nil {
		t.Fatal(err)
	}
	log, err := audit.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	o.ProfilesDir, o.Profile, o.Browser, o.DownloadDir = t.TempDir(), "test", os.Getenv("WEBPUPPET_TEST_BROWSER"), t.TempDir()
	o.Headless, o.Viewport, o.Routes = true, devtools.Size{Width: 800, Height: 600}, netgate.Routes{LoopbackOnly: true}
	o.Environ = os.Environ()
	m := NewManager(o, guard.New(rules, log))
	t.Cleanup(func() {
		m.Close()
		_ = log.Close()
	})
	return m
}

// Where a port is needed, the browser picks it. Pages cannot reach it.
func TestThePortThatWindowsUses(t *testing.T) {
	m := newManager(t, Options{Options: launch.Options{UsePort: true}})
	opened, err := m.Open(context.Background(), tab.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	prof, err := profile.Open(m.options.ProfilesDir, "test", "", os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(prof.DataDir, "DevToolsActivePort"))
	if err != nil {
		t.Fatal(err)
	}
	for _, own := range []string{"127.0.0.1:" + strings.Fields(string(text))[0], m.slot.running.Proxy.Addr()} {
		if err := opened.Navigate(context.Background(), admit(t, m, "http://"+own+"/json")); !fault.Is(err, fault.Denied) {
			t.Errorf("opening our own port %s gave %v", own, err)
		}
	}
}

func admit(t testing.TB, m *Manager, address string) guard.Admission {
	t.Helper()
	admission, err := m.guard.Background("test").Admit(t.Context(), policy.Request{Operation: policy.Navigate, URL: address})
	if err != nil {
		t.Fatal(err)
	}
	return admission
}
