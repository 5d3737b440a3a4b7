//go:build unix

package host

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	// maxSocketPath is under the limit of every system.
	maxSocketPath = 100
	tempPrefix    = "webpuppet-host-"
)

// listen puts the socket in a folder that only the user can enter: beside the host's files, unless that path is too long.
func listen(p place) (net.Listener, error) {
	path := string(p) + ".sock"
	if len(path) > maxSocketPath {
		dir, err := os.MkdirTemp("", tempPrefix)
		if err != nil {
			return nil, err
		}
		path = filepath.Join(dir, "socket")
	}
	_ = os.Remove(path)
	if err := os.Chmod(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		removeSocket(path)
		return nil, err
	}
	return listener, os.Chmod(path, 0o600)
}

func removeSocket(address string) {
	_ = os.Remove(address)
	if dir := filepath.Dir(address); strings.HasPrefix(filepath.Base(dir), tempPrefix) {
		_ = os.Remove(dir)
	}
}

// dial gives a client's settings only to the user's own socket. Anyone can reuse the name of a temporary folder that has gone.
func dial(ctx context.Context, address string) (net.Conn, error) {
	info, err := os.Lstat(filepath.Dir(address))
	if err != nil {
		return nil, err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); !ok || int(owner.Uid) != os.Geteuid() {
		return nil, errors.New("the host's socket is another user's")
	}
	return new(net.Dialer).DialContext(ctx, "unix", address)
}

// startDetached keeps the signals of the client's terminal and process group from the host.
func startDetached(command func() *exec.Cmd) (*exec.Cmd, error) {
	cmd := command()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, cmd.Start()
}
