package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
)

// ElectronProject copies the test app, installs an Electron in it, and returns the folder and that
// program. It is the executable in WEBPUPPET_TEST_ELECTRON, or else the stand-in. Neither can resolve
// anything but loopback.
func ElectronProject(t testing.TB) (project, electron string) {
	t.Helper()
	source := filepath.Join(Root(), "internal", "testbed", "e2e", "testdata", "electron")
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	command := quote(os.Getenv("WEBPUPPET_TEST_ELECTRON"))
	if command == "''" {
		found, err := detect.Find(os.Getenv("WEBPUPPET_TEST_BROWSER"))
		if err != nil {
			t.Fatal(err)
		}
		command = fmt.Sprintf(`node $inspect %s %s`, quote(filepath.Join(source, "standin.cjs")), quote(found.Path))
	}
	if os.Geteuid() == 0 {
		command += " --no-sandbox"
	}
	script := `#!/bin/sh
for arg; do case $arg in --inspect=*) inspect=$arg;; esac; done
exec ` + command + ` '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "$@"` + "\n"

	project = filepath.Join(t.TempDir(), "my notes")
	module := filepath.Join(project, "node_modules", "electron")
	electron = filepath.Join(module, "dist", "electron")
	for _, err := range []error{
		os.CopyFS(project, os.DirFS(filepath.Join(source, "notes"))),
		os.MkdirAll(filepath.Dir(electron), 0o700),
		os.WriteFile(electron, []byte(script), 0o700),
		os.WriteFile(filepath.Join(module, "path.txt"), []byte("electron"), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return project, electron
}

// RunningApp is the test app, started as its user would.
type RunningApp struct {
	CDPPort, InspectPort, PID int

	t testing.TB
}

// Pages returns the addresses of its windows.
func (a RunningApp) Pages() []string {
	return (&Running{Endpoint: fmt.Sprint("http://127.0.0.1:", a.CDPPort), t: a.t}).Pages()
}

// StartApp runs the test app until the test ends.
func StartApp(t testing.TB) (app RunningApp) {
	t.Helper()
	project, electron := ElectronProject(t)
	data, err := os.MkdirTemp(buildDir, "app-") // its helpers write there after it has gone
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(electron, "--remote-debugging-port=0", "--inspect=127.0.0.1:0", "--user-data-dir="+data, "--no-proxy-server", project)
	inspector, _ := startAndFind(t, cmd, `Debugger listening on ws://\S+`)
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	app.PID, app.t = cmd.Process.Pid, t
	_, _ = fmt.Sscanf(inspector, "Debugger listening on ws://127.0.0.1:%d", &app.InspectPort)
	Until(t, "the app's debugging port", func() bool {
		text, _ := os.ReadFile(filepath.Join(data, "DevToolsActivePort"))
		_, err := fmt.Sscanf(string(text), "%d\n", &app.CDPPort)
		return err == nil
	})
	Until(t, "the app's window", func() bool { return strings.Contains(fmt.Sprint(app.Pages()), "index.html") })
	return app
}
