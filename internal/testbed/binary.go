// Package testbed runs the built server against loopback pages, through a real MCP client and a
// real browser. Everything that it starts has --loopback-only.
package testbed

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"time"

	"github.com/shirou/gopsutil/v4/disk"
)

// Timeout bounds every wait in a test. It is long, because only a failure ever reaches it.
const Timeout = 90 * time.Second

var buildDir string

// Main is the TestMain of a package that uses the test bed.
func Main(m *testing.M) {
	// These tests mostly wait, so more of them than there are cores can run at once.
	if runtime.GOMAXPROCS(0) < 7 {
		_ = flag.Set("test.parallel", "7")
	}
	var err error
	if buildDir, err = os.MkdirTemp("", "webpuppet-test-"); err != nil {
		panic(err)
	}
	removeFiles := useMemoryForFiles()
	code := m.Run()
	removeFiles()
	_ = os.RemoveAll(buildDir)
	os.Exit(code)
}

// useMemoryForFiles puts the tests' folders on a tmpfs that has room, as each new profile syncs dozens of files.
func useMemoryForFiles() (remove func()) {
	dir, err := os.MkdirTemp("/dev/shm", "test")
	if err != nil {
		return func() {}
	}
	// Some tests run programs that they have written.
	probe := filepath.Join(dir, "probe")
	runs := os.WriteFile(probe, []byte("#!/bin/sh\n"), 0o700) == nil && exec.Command(probe).Run() == nil
	if usage, err := disk.Usage(dir); runs && err == nil && usage.Free > 2<<30 && os.Getenv("TMPDIR") == "" {
		_ = os.Setenv("TMPDIR", dir)
	}
	return func() { _ = os.RemoveAll(dir) }
}

// Root is the checkout's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// BuildFlags make a go command share this test's compiled packages.
func BuildFlags() []string {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return []string{"-race"}
	}
	return nil
}

func build(name string, flags ...string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		path := filepath.Join(buildDir, name, "webpuppet-mcp")
		if runtime.GOOS == "windows" {
			path += ".exe"
		}
		cmd := exec.Command("go", slices.Concat([]string{"build", "-ldflags=-w", "-o", path}, flags, []string{"./cmd/webpuppet-mcp"})...)
		cmd.Dir = Root()
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("build the server: %w\n%s", err, out)
		}
		return path, nil
	})
}

var (
	plainBinary, raceBinary = build("plain"), build("race", "-race")
	otherBinary             = build("other", "-ldflags=-w -X main.releaseVersion=v0.0.1")
	// These hold the names of the tests that have called DetectRaces, UseShell and ShareRenderer.
	racing, inShell, sharing sync.Map
)

// DetectRaces gives a test and its subtests servers with the race detector. That makes a server
// several times slower, so it is for the tests in which the server does several things at once.
func DetectRaces(t *testing.T) { racing.Store(t.Name(), true) }

// UseShell gives a test and its subtests Chromium's headless shell, if that is installed. It is the same
// engine at half the cost, so it is for tests about pages, and not about the browser around them.
func UseShell(t *testing.T) { inShell.Store(t.Name(), true) }

// ShareRenderer is UseShell with one renderer for all tabs, which saves a third again. It is for tests whose pages
// neither hang, crash nor open dialogs.
func ShareRenderer(t *testing.T) {
	UseShell(t)
	sharing.Store(t.Name(), true)
}

func isAmong(tests *sync.Map, t testing.TB) bool {
	test, _, _ := strings.Cut(t.Name(), "/")
	_, found := tests.Load(test)
	return found
}

const shellName = "chromium-headless-shell"

// ShellFlags spare the shell work that no page can tell from its absence: helper processes, optimising compilers and
// the allocator's checks.
func ShellFlags(t testing.TB) (flags []string) {
	if !strings.HasSuffix(Browser(t), shellName) {
		return nil
	}
	switches := []string{
		"--in-process-gpu", "--disable-gpu", "--enable-features=NetworkServiceInProcess2", "--js-flags=--no-opt,--no-maglev",
		"--disable-features=BackgroundTracing,PartitionAllocBackupRefPtr,PartitionAllocDanglingPtr,PartitionAllocSchedulerLoopQuarantine,PartitionAllocWithAdvancedChecks",
	}
	if isAmong(&sharing, t) {
		switches = append(switches, "--renderer-process-limit=1", "--disable-site-isolation-trials")
	}
	for _, one := range switches {
		flags = append(flags, "--browser-arg="+one)
	}
	return flags
}

// Browser is the test's value of --browser. Under make test-race every test has the whole browser.
func Browser(t testing.TB) string {
	chosen := os.Getenv("WEBPUPPET_TEST_BROWSER")
	if chosen == "" && os.Getenv("WEBPUPPET_TEST_WHOLE_BROWSER") == "" && isAmong(&inShell, t) {
		chosen, _ = exec.LookPath(shellName)
	}
	return chosen
}

// Binary builds the server once. It has the race detector if the test asked for that, or has it itself.
// WEBPUPPET_TEST_BINARY names one to use instead, so that benchmarks measure the build that users get.
func Binary(t testing.TB) string {
	t.Helper()
	if given := os.Getenv("WEBPUPPET_TEST_BINARY"); given != "" {
		return given
	}
	binary := plainBinary
	if isAmong(&racing, t) || BuildFlags() != nil {
		binary = raceBinary
	}
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// OtherVersion builds the server under another version's name.
func OtherVersion(t testing.TB) string {
	t.Helper()
	path, err := otherBinary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Command returns the binary's command with the given home, headless unless args say otherwise.
func Command(t testing.TB, home string, args ...string) *exec.Cmd {
	t.Helper()
	endHostsAfter(t, home)
	cmd := exec.Command(Binary(t), slices.Concat([]string{"--loopback-only", "--home", home}, ShellFlags(t), args)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "WEBPUPPET_") || strings.Contains(strings.ToUpper(entry), "_PROXY=")
	})
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0", "WEBPUPPET_HEADLESS=true", "WEBPUPPET_NOTIFY=false", "LANG=", "LC_ALL=", // as a desktop client starts it

		"WEBPUPPET_BROWSER="+Browser(t))
	if ShellFlags(t) != nil && !isAmong(&racing, t) {
		cmd.Env = append(cmd.Env, "GOMAXPROCS=1") // the other tests keep every core busy, so a second thread would only spin
	}
	return cmd
}

// Output is what a command printed.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs a command to its end.
func Run(t testing.TB, cmd *exec.Cmd, stdin string) Output {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	_ = cmd.Wait()
	checkLog(t, stderr.String())
	return Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func checkLog(t testing.TB, log string) {
	t.Helper()
	if strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
		t.Errorf("the server raced or panicked:\n%s", log)
	}
}

// Until waits for a condition, and fails the test with its name if it never holds.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Timeout); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// SharedData returns a path in the outside test data, or skips the test if there is none.
func SharedData(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("WEBPUPPET_TEST_DATA")
	if dir == "" {
		t.Skipf("WEBPUPPET_TEST_DATA is not set, so there is no %s", name)
	}
	return filepath.Join(dir, name)
}
