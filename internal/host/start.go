package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// startTimeout outlasts a host that is stopping, whose browser may take ten seconds to save its profile.
const startTimeout = 30 * time.Second

// errNoHost says that this machine or this home cannot have one.
var errNoHost = errors.New("no host process could be started")

func (p place) dial(ctx context.Context) (net.Conn, error) {
	r, err := p.read()
	if err != nil {
		return nil, err
	}
	// A dead host's address may be anyone's by now.
	if !p.isTaken() {
		return nil, os.ErrNotExist
	}
	return dial(ctx, r.Address)
}

// dialOrStart returns a connection to the host, which it starts if there is none.
func (p place) dialOrStart(ctx context.Context, origin app.Origin) (conn net.Conn, err error) {
	var exited <-chan error // of the process that was started here, until it has
	connected, err := wait.For(ctx, startTimeout, 3*time.Millisecond, func() (_ bool, err error) {
		if conn, err = p.dial(ctx); err == nil {
			return true, nil
		}
		select {
		case err := <-exited:
			if exited = nil; err != nil {
				said, _ := os.ReadFile(p.logFile())
				return false, fmt.Errorf("%w: %w: %.300s", errNoHost, err, strings.TrimSpace(string(said)))
			}
		default:
		}
		if exited != nil || p.isTaken() {
			return false, nil
		}
		if exited, err = p.start(origin); err != nil {
			return false, fmt.Errorf("%w: %w", errNoHost, err)
		}
		return false, nil
	})
	if err == nil && !connected {
		err = fmt.Errorf("%w: the one that has %s does not answer", errNoHost, p.lock().Path())
	}
	return conn, err
}

func (p place) start(origin app.Origin) (exited <-chan error, err error) {
	program, err := os.Executable()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(string(p)), 0o700)
	}
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(p.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd, err := startDetached(func() *exec.Cmd {
		cmd := exec.Command(program, Argument, origin.Paths.Data, origin.Settings.Profile, string(p))
		// Each client gives its own settings and keys when it joins.
		cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
			return strings.HasPrefix(entry, "WEBPUPPET_") || strings.HasPrefix(entry, "OPENAI_")
		})
		cmd.Dir, cmd.Stderr = origin.Paths.Data, log
		return cmd
	})
	if err != nil {
		return nil, err
	}
	result := make(chan error, 1)
	go func() { result <- cmd.Wait() }()
	return result, nil
}
