package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
)

// ErrNoTerminal says that no person could be asked.
var ErrNoTerminal = errors.New("there is no terminal at which to ask")

// Prompt shows a text to the person at the process's own terminal, and returns the line that they type, in lower case.
// It never reads standard input, which may be a prompt that somebody else wrote.
func Prompt(ctx context.Context, text string) (string, error) {
	inName, outName := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		inName, outName = "CONIN$", "CONOUT$"
	}
	in, inErr := os.Open(inName)
	out, outErr := os.OpenFile(outName, os.O_WRONLY, 0)
	defer func() { _, _ = in.Close(), out.Close() }()
	if inErr != nil || outErr != nil {
		return "", ErrNoTerminal
	}
	if _, err := fmt.Fprintf(out, "\r\x1b[K%s", Text(text)); err != nil {
		return "", err
	}
	var (
		line string
		read = make(chan error, 1)
	)
	go func() {
		var err error
		line, err = bufio.NewReader(in).ReadString('\n')
		read <- err
	}()
	select {
	case err := <-read:
		return strings.ToLower(strings.TrimSpace(line)), err
	case <-ctx.Done():
		_, _ = fmt.Fprintln(out)
		return "", ctx.Err()
	}
}
