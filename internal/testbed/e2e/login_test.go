package e2e

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

// The human signs in with no automation attached.
func TestSignInFromLoginHoldsUnderABareEnvironment(t *testing.T) {
	t.Parallel()
	var seen atomic.Value
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/":
			http.SetCookie(w, &http.Cookie{Name: "account", Value: "signed-in", MaxAge: 3600})
			_, _ = io.WriteString(w, `<script>fetch('/seen?webdriver=' + navigator.webdriver)</script>`)
		case "/seen":
			seen.Store(r.URL.RawQuery)
		default:
			_, _ = io.WriteString(w, "Cookies: "+r.Header.Get("Cookie"))
		}
	})
	user := t.TempDir()
	command := func(env []string, flags ...string) *exec.Cmd {
		cmd := testbed.Command(t, "", append(flags, "--provider", "site="+origin)...)
		ours := slices.DeleteFunc(cmd.Env, func(e string) bool { return !strings.HasPrefix(e, "WEBPUPPET_") && !strings.HasPrefix(e, "GORACE") })
		cmd.Env = slices.Concat(ours, env, []string{"HOME=" + user})
		return cmd
	}
	login := command([]string{"PATH=" + os.Getenv("PATH"), "DISPLAY=" + testbed.Display(t), "XDG_DATA_HOME=" + filepath.Join(user, "elsewhere")}, "login", "site")
	if err := login.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = login.Process.Signal(os.Interrupt) })
	testbed.Until(t, "the sign-in", func() bool { return seen.Load() != nil })
	if seen.Load() != "webdriver=false" {
		t.Errorf("the page saw %s", seen.Load())
	}
	_ = login.Process.Signal(os.Interrupt)
	if err := login.Wait(); err != nil {
		t.Fatal(err)
	}

	// A more preferred browser has been installed since, and must not be given the profile.
	later := filepath.Dir(writeFile(t, filepath.Join(user, "bin", "brave-browser"), "#!/bin/sh\nexit 1\n"))
	bed := testbed.Connect(t, user, command([]string{"PATH=" + later}), nil)
	bed.Must("navigate", args{"url": origin + "/account"})
	wantContains(t, bed.Must("extract", nil).Content, "account=signed-in")
}

func TestABrowserThatWillNotStartIsExplained(t *testing.T) {
	t.Parallel()
	broken := writeFile(t, filepath.Join(t.TempDir(), "chromium"), "#!/bin/sh\necho 'libnss3.so is missing' >&2\nexit 127\n")
	for browser, says := range map[string]string{broken: "libnss3.so is missing", filepath.Join(t.TempDir(), "none"): "--browser"} {
		bed := testbed.Start(t, "--browser", browser)
		wantContains(t, bed.Fails("no_browser", "prompt", args{"provider": "claude", "message": "hi"}).Content, says)
	}
}
