package host

import (
	"context"
	"crypto/rand"
	"net"
	"os/exec"
	"syscall"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// listen opens a named pipe to the user alone, under a name that nobody can take first.
func listen(place) (net.Listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return winio.ListenPipe(`\\.\pipe\webpuppet-`+rand.Text(), &winio.PipeConfig{
		SecurityDescriptor: "D:P(A;;GA;;;" + user.User.Sid.String() + ")", InputBufferSize: 64 << 10, OutputBufferSize: 64 << 10,
	})
}

func removeSocket(string) {}

func dial(ctx context.Context, address string) (net.Conn, error) {
	return winio.DialPipeContext(ctx, address)
}

// startDetached leaves the client's console, and its job if that allows it.
func startDetached(command func() *exec.Cmd) (cmd *exec.Cmd, err error) {
	for _, leaveJob := range []uint32{windows.CREATE_BREAKAWAY_FROM_JOB, 0} {
		cmd = command()
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP | leaveJob}
		if err = cmd.Start(); err == nil {
			break
		}
	}
	return cmd, err
}
