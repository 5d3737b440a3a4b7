package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/webpuppet/webpuppet/internal/terminal"
)

// maxInput exceeds every limit on a message, so that the tool is the one to report the limit.
const maxInput = 16 << 20

// silenceTimeout is how long a pipe is given to begin when there is a message without it. Some programs leave one open.
const silenceTimeout = 3 * time.Second

// messageOf returns the message argument, followed by what is piped in.
func messageOf(cmd *cobra.Command, args []string) (string, error) {
	var parts []string
	if len(args) == 2 && args[1] != "-" {
		parts = args[1:2:2]
	}
	in := bufio.NewReader(textReader(cmd.InOrStdin()))
	switch isTerminal := terminal.Is(cmd.InOrStdin()); {
	case isTerminal && len(args) == 1:
		return "", errors.New("give the message as an argument, or on stdin")
	case isTerminal && parts != nil:
	case parts != nil && isSilent(in):
		cmd.PrintErrf("Stdin gave nothing in %s, so only the message is sent. To wait for it, give the message as --context.\n", silenceTimeout)
	default:
		piped, err := io.ReadAll(io.LimitReader(in, maxInput))
		if err != nil {
			return "", err
		}
		if text := strings.TrimRight(string(piped), "\r\n"); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n\n"), nil
}

// isSilent reports whether a reader has neither begun nor ended in time. It may not be used again if so.
func isSilent(in *bufio.Reader) bool {
	begun := make(chan struct{})
	go func() {
		_, _ = in.Peek(1) // the next read meets the error again
		close(begun)
	}()
	select {
	case <-begun:
		return false
	case <-time.After(silenceTimeout):
		return true
	}
}

// checkEncoding refuses text that would be sent with replacement characters. One that was cut at the limit is left
// for the tool to refuse.
func checkEncoding(text string) error {
	for line := range strings.Lines(text) {
		if len(text) < maxInput && (!utf8.ValidString(line) || strings.Contains(line, "\x00")) {
			return fmt.Errorf("the message is not UTF-8 text, at %.60q; convert it, as with `iconv -f latin1 -t utf-8`, or attach it with --file", strings.TrimSpace(line))
		}
	}
	return nil
}

func textReader(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}
