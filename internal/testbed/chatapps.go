package testbed

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// ChatApp is a real chat framework that gives the scripted reply of chatapps/reply.py.
type ChatApp struct {
	URL  string
	home string
}

// pythonApp has an app's folder in .cache, its path, and the arguments of Python that start it.
type pythonApp struct{ packages, path, arguments string }

var chatApps = map[string]pythonApp{
	"streamlit": {"streamlit", "/", "-m streamlit run APP --server.address 127.0.0.1 --server.port PORT --server.headless true " +
		"--browser.gatherUsageStats false --browser.serverAddress 127.0.0.1 --server.fileWatcherType none"},
	"gradio": {"chat-apps", "/", "APP"},
	"panel":  {"chat-apps", "/app_panel", "-m panel serve APP --address 127.0.0.1 --port PORT --allow-websocket-origin 127.0.0.1:PORT"},
	"shiny":  {"chat-apps", "/", "-m shiny run --host 127.0.0.1 --port PORT APP"},
}

// StartChatApp runs an app on loopback, with its outside calls off, until the test ends.
func StartChatApp(t testing.TB, name string, more ...string) ChatApp {
	t.Helper()
	return startPython(t, name, chatApps[name], os.Kill, more...)
}

// StartJupyterLab is StartChatApp for JupyterLab, in an empty folder. It fetches no news, updates or extensions.
func StartJupyterLab(t testing.TB) ChatApp {
	t.Helper()
	return startPython(t, "JupyterLab", pythonApp{"jupyterlab", "/lab", "-m jupyterlab --no-browser --allow-root --ip=127.0.0.1 --port=PORT " +
		"--ServerApp.port_retries=0 --IdentityProvider.token= --LabApp.news_url=None --LabApp.extension_manager=readonly " +
		"--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"}, syscall.SIGTERM) // at which it ends its kernels and terminals
}

func startPython(t testing.TB, name string, how pythonApp, end os.Signal, more ...string) ChatApp {
	t.Helper()
	sources := filepath.Join(Root(), "internal", "testbed", "chatapps")
	python := filepath.Join(Root(), ".cache", how.packages, "bin", "python")
	if _, err := os.Stat(python); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed: %v", name, err)
	} else if err != nil {
		t.Skipf("%s is not installed; `make test-all` does that, with micromamba", name)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	_ = listener.Close()

	arguments := strings.Fields(strings.ReplaceAll(how.arguments, "PORT", port))
	for i := range arguments {
		arguments[i] = strings.ReplaceAll(arguments[i], "APP", filepath.Join(sources, "app_"+name+".py"))
	}
	app, log := ChatApp{URL: "http://127.0.0.1:" + port + how.path, home: t.TempDir()}, new(bytes.Buffer)
	cmd := exec.Command(python, append(arguments, more...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = app.home, log, log
	cmd.Env = append(NoWayOut(t), "HOME="+app.home, "TMPDIR="+app.home, "PYTHONPATH="+sources, "PYTHONDONTWRITEBYTECODE=1", "PORT="+port,
		"GRADIO_ANALYTICS_ENABLED=False", "HF_HUB_OFFLINE=1")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer time.AfterFunc(Timeout, func() { _ = cmd.Process.Kill() }).Stop()
		if _, _ = cmd.Process.Signal(end), cmd.Wait(); t.Failed() {
			t.Logf("%s said:\n%s", name, log)
		}
	})
	Until(t, name+" to start", func() bool {
		response, err := http.Get(app.URL)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return app
}

// Ended is when the app had given out the last of its reply to the prompt that begins with a word.
func (a ChatApp) Ended(t testing.TB, word string) time.Time {
	t.Helper()
	info, err := os.Stat(filepath.Join(a.home, word+".ended"))
	if err != nil {
		t.Fatal(err)
	}
	return info.ModTime()
}

// NoWayOut returns the environment of a third-party program, whose calls to anything but loopback go to a proxy that refuses them.
func NoWayOut(t testing.TB) []string {
	refuser := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(refuser.Close)
	env := []string{"PATH=" + os.Getenv("PATH"), "NO_PROXY=127.0.0.1,localhost"}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		env = append(env, fmt.Sprintf("%s=%s", name, refuser.URL))
	}
	return env
}

// File returns one that the app has written in its folder.
func (a ChatApp) File(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(a.home, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
