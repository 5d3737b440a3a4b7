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

// Confirm asks the person at the process's own terminal. It never reads standard input, which may
// be a prompt that somebody else wrote.
func Confirm(ctx context.Context, question string) (bool, error) {
	inName, outName := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		inName, outName = "CONIN$", "CONOUT$"
	}
	in, inErr := os.Open(inName)
	out, outErr := os.OpenFile(outName, os.O_WRONLY, 0)
	defer func() { _, _ = in.Close(), out.Close() }()
	if inErr != nil || outErr != nil {
		return false, errors.New("there is no terminal at which to ask")
	}
	if _, err := fmt.Fprintf(out, "\r\x1b[K%s\n\nAllow? [y/N] ", Text(question)); err != nil {
		return false, err
	}
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line == "y" || line == "yes", nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}
