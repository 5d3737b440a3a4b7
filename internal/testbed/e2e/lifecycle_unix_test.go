//go:build unix

package e2e

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/gofrs/flock"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
)

var rounds = flag.Int("rounds", 4, "how often the server or its browser is ended")

// serveAccount signs a visitor in at /in, and elsewhere says whether they are.
func serveAccount(t *testing.T) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/in" {
			http.SetCookie(w, &http.Cookie{Name: "account", Value: r.URL.RawQuery, MaxAge: 3600})
		}
		_, _ = fmt.Fprintf(w, "<!doctype html><p>At %s with %s</p>", r.URL.Path, r.Header.Get("Cookie"))
	})
}

// browsersOf returns the command lines of the browser's processes that use a home.
func browsersOf(home string) (lines []string) {
	all, _ := exec.Command("ps", "-ww", "-eo", "args=").Output()
	for line := range strings.Lines(string(all)) {
		if strings.Contains(line, "--user-data-dir="+home) {
			lines = append(lines, line)
		}
	}
	return lines
}

func wantNothingLeft(t *testing.T, home string) {
	t.Helper()
	testbed.Until(t, "the host to end", func() bool { return len(testbed.Hosts(home)) == 0 })
	wantProfileFree(t, home)
}

func wantProfileFree(t *testing.T, home string) {
	t.Helper()
	testbed.Until(t, "every browser process to end", func() bool { return len(browsersOf(home)) == 0 })
	lease := flock.New(filepath.Join(home, "profiles", "default", "lease.lock"))
	defer func() { _ = lease.Close() }()
	if free, err := lease.TryLock(); !free {
		t.Errorf("the lease is held (%v)", err)
	}
	if _, err := os.Lstat(filepath.Join(home, "profiles", "default", "data", "SingletonLock")); err == nil {
		t.Error("the browser's lock is left")
	}
}

func browserPID(bed *testbed.Bed) int {
	pid, _ := bed.Must("browser_status", nil).Data["pid"].(float64)
	return int(pid)
}

func TestHoweverItEndsNothingIsLeftAndTheSignInHolds(t *testing.T) {
	t.Parallel()
	origin, home := serveAccount(t), t.TempDir()
	for round := range *rounds {
		bed := testbed.StartIn(t, home, "--allow-domain", origin)
		if round == 0 {
			bed.Must("navigate", args{"url": origin + "/in?ada"})
		}
		bed.Must("navigate", args{"url": origin + "/news"})
		wantContains(t, bed.Must("extract", nil).Content, "At /news with account=ada")
		switch pid := browserPID(bed); {
		case round == 0: // by the end of its input
		case round == 1:
			_ = bed.Process.Signal(syscall.SIGTERM)
			testbed.Until(t, "the server to end", func() bool { return !processExists(bed.Process.Pid) })
		case round%2 == 0:
			_ = bed.Process.Kill()
		default:
			_ = syscall.Kill(pid, syscall.SIGKILL)
			if first := bed.Call("extract", nil); first.IsError && first.Code() != "browser_crashed" {
				t.Errorf("after a crash:\n%s", first.Content)
			}
			wantContains(t, bed.Must("extract", nil).Content, "At /news with account=ada")
		}
		bed.Stop()
		wantNothingLeft(t, home)
	}
}

func TestHostsOfTwoVersionsTakeTurnsOnOneProfile(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, origin, home := sites.Start(t), serveAccount(t), t.TempDir()
	flags := siteFlags(web, "--allow-domain", origin)
	startOther := func(wait string) *testbed.Bed {
		cmd := testbed.Command(t, home, append(flags, "--profile-wait", wait)...)
		cmd.Path = testbed.OtherVersion(t)
		return testbed.Connect(t, home, cmd, nil)
	}
	first, second := testbed.StartIn(t, home, append(flags, "--profile-wait", "80s")...), startOther("80s")
	firstHost := func() any { return int(first.Must("browser_status", nil).Data["server_pid"].(float64)) }
	chat := args{"provider": "claude", "session_id": first.OpenSession(nil)}
	first.Must("prompt", withArgs(chat, args{"message": "One"}))
	first.Must("navigate", args{"url": origin + "/in?ada"})
	first.Must("navigate", args{"url": origin + "/first"})

	second.Must("navigate", args{"url": origin + "/second"})
	wantContains(t, second.Must("extract", nil).Content, "account=ada")
	wantContains(t, first.Must("browser_status", nil).Content, "not running", origin+"/first")
	wantContains(t, first.Must("extract", nil).Content, "At /first with account=ada", "loaded again")

	// A run and a hand-off each keep the profile.
	impatient := startOther("1s")
	wantBusy := func() {
		t.Helper()
		wantContains(t, impatient.Fails("profile_busy", "navigate", args{"url": origin}).Content, fmt.Sprint("pid ", firstHost()))
	}
	web.Script("claude", heldMidway)
	running := startHeld(t, web, first, withArgs(chat, args{"message": "Two"}))
	wantBusy()
	web.Release("claude")
	wantAnswer(t, first.Call("result", args{"run_id": running.RunID}), twoHalves)
	if sent := web.Received("claude"); len(sent) != 2 || sent[0].Conversation != sent[1].Conversation {
		t.Errorf("the session lost its conversation: %+v", sent)
	}
	web.Script("chatgpt", sites.Script{SignedOut: true})
	wantStatus(t, first.Call("navigate", args{"url": "https://chatgpt.com/auth/login"}), work.NeedsHuman)
	wantBusy()

	waited := make(chan testbed.Reply)
	go func() { waited <- second.Call("extract", nil) }()
	first.Must("intervention_complete", args{"success": false})
	wantContains(t, (<-waited).Content, "At /second")
}

func TestTheBrowserHasAProfileOfItsOwnAndNoPort(t *testing.T) {
	t.Parallel()
	user, home, origin := t.TempDir(), t.TempDir(), serveAccount(t)
	everyday := filepath.Join(user, ".config", "chromium", "Default")
	writeFile(t, filepath.Join(everyday, "Cookies"), "everyday-cookie")
	old := writeFile(t, filepath.Join(home, "artifacts", "downloads", "old.zip"), "")
	_ = os.Chtimes(old, time.Time{}, time.Now().Add(-31*24*time.Hour))
	recent := writeFile(t, filepath.Join(home, "artifacts", "recent.png"), "")
	cmd := testbed.Command(t, home, "--allow-domain", origin, "--idle-timeout", "5s", "--retention", "30d")
	cmd.Env = append(cmd.Env, "HOME="+user, "XDG_CONFIG_HOME=")
	bed := testbed.Connect(t, home, cmd, nil)
	var status testbed.Reply
	var running string
	testbed.Until(t, "a look at the running browser", func() bool {
		bed.Must("navigate", args{"url": origin})
		status, running = bed.Must("browser_status", nil), strings.Join(browsersOf(home), "")
		return status.Data["running"] == true && running != ""
	})

	t.Run("the everyday profile is neither opened nor copied", func(t *testing.T) {
		if entries, _ := os.ReadDir(everyday); len(entries) != 1 || exec.Command("grep", "-rqs", "-D", "skip", "everyday-cookie", home).Run() == nil {
			t.Errorf("it now holds %v, or its cookies were copied", entries)
		}
	})
	t.Run("another data folder is refused at once", func(t *testing.T) {
		wantContains(t, commandsIn(t, home)(1, "--browser-arg=--user-data-dir="+filepath.Dir(everyday)), "--profile")
	})
	t.Run("no port is assumed, or opened", func(t *testing.T) {
		wantContains(t, running, "--remote-debugging-pipe")
		wantLacks(t, running, "--remote-debugging-port")
	})
	t.Run("its processes and memory are shown", func(t *testing.T) {
		if status.Data["processes"].(float64) < 3 || status.Data["memory_bytes"].(float64) < 50e6 {
			t.Errorf("got %v", status.Data)
		}
	})
	t.Run("an idle browser ends, and frees its profile", func(t *testing.T) {
		testbed.Until(t, "the browser to end", func() bool { return len(browsersOf(home)) == 0 })
		bed.For(t).Must("session_close", nil)
		wantProfileFree(t, home)
	})
	t.Run("old artifacts are swept", func(t *testing.T) {
		testbed.Until(t, "the old one to go", func() bool { _, err := os.Stat(old); return err != nil })
		if _, err := os.Stat(recent); err != nil {
			t.Error(err)
		}
	})
}

func TestLoginTakesTheProfileAndConfirmsTheSignIn(t *testing.T) {
	t.Parallel()
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/in" {
			http.SetCookie(w, &http.Cookie{Name: "account", Value: "ada", MaxAge: 3600})
		}
		page := "<h1>Sign in</h1><input type=password>"
		if r.Header.Get("Cookie") != "" {
			page = "<form><textarea></textarea><button>Send</button></form>"
		}
		_, _ = io.WriteString(w, "<!doctype html>"+page)
	})
	real, err := exec.LookPath(cmp.Or(os.Getenv("WEBPUPPET_TEST_BROWSER"), "chromium"))
	if err != nil {
		t.Skip(err)
	}
	// This human quits at once. TestSignInFromLoginHoldsUnderABareEnvironment has one who signs in.
	home := t.TempDir()
	quits := writeFile(t, filepath.Join(home, "chromium"), "#!/bin/sh\ncase \"$*\" in *--remote-debugging-pipe*|--version) exec '"+real+"' \"$@\";; esac\n")
	flags := []string{"--provider", "site=" + origin, "--browser", quits}
	login := commandsIn(t, home)
	wantContains(t, login(1, append(flags, "login", "site")...), "not signed in")

	bed := testbed.StartIn(t, home, flags...)
	bed.Must("navigate", args{"url": origin + "/in"})
	bed.Must("navigate", args{"url": origin})
	wantContains(t, login(0, append(flags, "login", "site", "--profile-wait", "80s")...), "Confirmed")

	wantContains(t, login(0, "--browser", quits, "login", origin+"/team", "--allow-domain", origin), "Confirmed")
	wantContains(t, login(1, "--browser", quits, "login", "https://unlisted.example/"), "webpuppet-mcp allow unlisted.example")
}

// desktop is a notification service.
type desktop chan string

func (d desktop) Notify(_ string, _ uint32, _, summary, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	d <- summary + "\n" + body
	return 1, nil
}

func TestTheLinkReachesTheHumanByNotification(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	daemon := exec.Command("dbus-daemon", "--session", "--nofork", "--print-address")
	out, _ := daemon.StdoutPipe()
	if err := daemon.Start(); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _, _ = daemon.Process.Signal(os.Interrupt), daemon.Wait() })
	address, _ := bufio.NewReader(out).ReadString('\n')
	bus, err := dbus.Connect(strings.TrimSpace(address))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = bus.Close() }()
	shown := make(desktop, 1)
	_ = bus.Export(shown, "/org/freedesktop/Notifications", "org.freedesktop.Notifications")
	if _, err := bus.RequestName("org.freedesktop.Notifications", 0); err != nil {
		t.Fatal(err)
	}

	site, home := startChallengingSite(t), t.TempDir()
	cmd := testbed.Command(t, home, append(site.flags, "--notify")...)
	cmd.Env = append(cmd.Env, "DBUS_SESSION_BUS_ADDRESS="+strings.TrimSpace(address))
	bed := testbed.Connect(t, home, cmd, nil)
	site.ask(t, bed)
	testbed.Until(t, "the notification", func() bool { return len(shown) > 0 })
	wantContains(t, <-shown, "shows a reCAPTCHA", liveLink(t, bed))
}
