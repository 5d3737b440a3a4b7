//go:build unix

package profile

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// startBus runs a private session bus that offers the services, and returns the folder of its socket.
func startBus(t *testing.T, services ...string) string {
	t.Helper()
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		t.Skip("dbus-daemon is not installed")
	}
	dir := shortTempDir(t)
	for _, name := range services {
		must(t, os.WriteFile(filepath.Join(dir, name+".service"), []byte("[D-BUS Service]\nName="+name+"\nExec=/bin/false\n"), 0o600))
	}
	config := filepath.Join(dir, "bus.conf")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `<busconfig><type>session</type><listen>unix:path=%s/bus</listen>
<servicedir>%[1]s</servicedir><policy context="default"><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`, dir), 0o600))
	cmd := exec.CommandContext(t.Context(), "dbus-daemon", "--nofork", "--print-address", "--config-file="+config)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return dir
}

// shortTempDir leaves room for a socket's name, which t.TempDir may not.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "p")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func TestAKeyringIsFoundAgainFromABareEnvironment(t *testing.T) {
	dir, bus := t.TempDir(), startBus(t, "org.freedesktop.secrets")
	s := machine(t, chromium)
	elsewhere := s.runtimeDir
	s.runtimeDir, s.environ = bus, []string{"DISPLAY=:0"}
	mustOpen(t, s, dir)

	s.environ = nil
	p := mustOpen(t, s, dir)
	address := "DBUS_SESSION_BUS_ADDRESS=unix:path=" + bus + "/bus"
	if !slices.Contains(p.Args(), "--password-store=gnome-libsecret") || !slices.Contains(p.Env(), address) {
		t.Errorf("args %q, env %q", p.Args(), p.Env())
	}

	for _, s.runtimeDir = range []string{startBus(t), elsewhere} {
		_, err := s.open(dir, "default", "")
		wantFault(t, err, fault.NoBrowser, "keyring", "DBUS_SESSION_BUS_ADDRESS")
	}
	s.environ = []string{address + ",guid=00"}
	mustOpen(t, s, dir)
}

func TestChoiceOfStore(t *testing.T) {
	bus := startBus(t, "org.freedesktop.secrets", "org.kde.kwalletd6")
	for _, c := range []struct {
		name, runtimeDir string
		env              []string
		want             string
	}{
		{"KDE", bus, []string{"DISPLAY=:0", "XDG_CURRENT_DESKTOP=KDE"}, "kwallet6"},
		{"nobody to unlock it", bus, nil, storeBasic},
		{"a bus that only a variable leads to", t.TempDir(), []string{"DISPLAY=:0", "DBUS_SESSION_BUS_ADDRESS=unix:path=" + bus + "/bus"}, storeBasic},
	} {
		if got := (system{goos: "linux", runtimeDir: c.runtimeDir, environ: c.env}).chooseStore(chromium); got != c.want {
			t.Errorf("%s: got %s", c.name, got)
		}
	}
}

func TestAKeyringThatComesLaterIsNotUsed(t *testing.T) {
	dir, s := t.TempDir(), machine(t, chromium)
	mustOpen(t, s, dir)
	s.runtimeDir, s.environ = startBus(t, "org.freedesktop.secrets"), []string{"DISPLAY=:0"}
	if args := mustOpen(t, s, dir).Args(); !slices.Contains(args, "--password-store=basic") {
		t.Errorf("args = %q", args)
	}
}
