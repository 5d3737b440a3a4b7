//go:build unix

package profile

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/fault"
)

// try takes the lease without waiting, and gives it back.
func try(p *Profile) error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	release, err := p.Lease(ctx, "a test")
	if err == nil {
		release()
	}
	return err
}

func wantLeaseSoon(t *testing.T, p *Profile) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	release, err := p.Lease(ctx, "a test")
	must(t, err)
	release()
	release()
}

func TestALeaseEndsWithItsProcess(t *testing.T) {
	if dir := os.Getenv("HOLD_PROFILE"); dir != "" {
		release, err := (&Profile{dir: dir, DataDir: dir}).Lease(t.Context(), "login claude")
		must(t, err)
		defer release()
		fmt.Println("held")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	p := mustOpen(t, machine(t, chromium), t.TempDir())
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "HOLD_PROFILE="+p.dir)
	_, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)

	wantFault(t, try(p), fault.ProfileBusy, fmt.Sprintf("login claude (pid %d)", cmd.Process.Pid))
	must(t, cmd.Process.Kill())
	wantLeaseSoon(t, p)
}

func TestALeaseExcludesItsOwnProcessToo(t *testing.T) {
	p := mustOpen(t, machine(t, chromium), t.TempDir())
	release, err := p.Lease(t.Context(), "the server")
	must(t, err)
	wantFault(t, try(p), fault.ProfileBusy, "the server")
	go release()
	wantLeaseSoon(t, p)
}

func TestSingletonLocks(t *testing.T) {
	hostname, err := os.Hostname()
	must(t, err)
	locked := func(owner string) *Profile {
		p := mustOpen(t, machine(t, chromium), t.TempDir())
		must(t, os.Symlink(owner, filepath.Join(p.DataDir, "SingletonLock")))
		return p
	}
	must(t, try(locked("nonsense")))
	wantFault(t, try(locked("another-"+hostname+"-7")), fault.ProfileBusy, "another-"+hostname, "delete")

	// This pid lives and is no browser, as after a restart or with a Flatpak's own numbering.
	p := locked(fmt.Sprintf("%s-%d", hostname, os.Getpid()))
	must(t, try(p))
	socket := filepath.Join(shortTempDir(t), "s")
	l, err := net.Listen("unix", socket)
	must(t, err)
	must(t, os.Symlink(socket, filepath.Join(p.DataDir, "SingletonSocket")))
	wantFault(t, try(p), fault.ProfileBusy, "another browser")
	must(t, l.Close())
	must(t, try(p))
}

func TestARealBrowserThatWeDidNotLeaseFor(t *testing.T) {
	b, err := detect.Find(os.Getenv("WEBPUPPET_TEST_BROWSER"))
	if err != nil || testing.Short() || b.Packaging != detect.Native {
		t.Skipf("needs a native browser and a long run: %v", err)
	}
	s := machine(t, b)
	s.environ = []string{"HOME=" + t.TempDir()}
	p := mustOpen(t, s, shortTempDir(t))
	commands, send, err := os.Pipe()
	must(t, err)
	replies, reply, err := os.Pipe()
	must(t, err)
	defer func() { _ = replies.Close() }()
	cmd := b.Command(append(p.Args(), "--headless", "--no-sandbox", "--remote-debugging-pipe",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", "about:blank")...)
	cmd.Env, cmd.ExtraFiles = p.Env(), []*os.File{commands, reply}
	must(t, cmd.Start())
	_, _ = commands.Close(), reply.Close()
	t.Cleanup(func() {
		_ = send.Close()
		_ = cmd.Wait()
	})
	_, err = send.WriteString(`{"id":1,"method":"Browser.getVersion"}` + "\x00")
	must(t, err)
	must(t, replies.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = bufio.NewReader(replies).ReadString(0)
	must(t, err)

	wantFault(t, try(p), fault.ProfileBusy, "another browser")
	_, err = os.Readlink(filepath.Join(p.DataDir, "SingletonLock"))
	must(t, err)
	must(t, send.Close())
	wantLeaseSoon(t, p)
}
