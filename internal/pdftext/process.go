// Package pdftext reads the text of a PDF. The file is a site's, so it is parsed in a process of its own, which is
// ended at a limit of time or memory. github.com/ledongthuc/pdf reads its objects; placing the glyphs is done here.
package pdftext

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/subprocess"
	"github.com/webpuppet/webpuppet/screening"
)

const (
	// Argument makes the server's binary run as a reader.
	Argument = "pdf-reader"
	// MaxBytes is the size of the largest file that is read.
	MaxBytes = 64 << 20

	maxText   = 16 << 20
	maxMemory = 512 << 20
	timeout   = 20 * time.Second
)

// ErrTooLarge is the error for a file of more than MaxBytes.
var ErrTooLarge = fault.New(fault.TooLarge, "the PDF has more than %d MB, which is the limit", MaxBytes>>20)

// Document is what a PDF says.
type Document struct {
	// Text has a line such as [Page 2] before the text of each page.
	Text   string
	Hidden []screening.Hidden
	Pages  int
	// These list, by number, the pages that have pictures and no text, those that could not be read to their end, and
	// those with letters that their font does not name.
	Pictures, Damaged, Unnamed []int
}

type reply struct {
	Document Document
	Failure  *fault.Error
}

// Read returns a PDF's text. It fails if there is none, and says why.
func Read(ctx context.Context, file []byte) (Document, error) {
	if len(file) > MaxBytes {
		return Document{}, ErrTooLarge
	}
	cmd, err := subprocess.Self(Argument)
	if err != nil {
		return Document{}, err
	}
	var out bytes.Buffer
	cmd.Stdin, cmd.Stdout = bytes.NewReader(file), &out
	if err := cmd.Start(); err != nil {
		return Document{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fault.New(fault.Timeout, "the PDF was not read within %s, which is the limit", timeout))
	defer cancel()
	exited, watch := make(chan error, 1), time.NewTicker(subprocess.WatchInterval)
	defer watch.Stop()
	go func() { exited <- cmd.Wait() }()
	for err == nil {
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-watch.C:
			if subprocess.Exceeds(cmd, maxMemory) {
				err = fault.New(fault.TooLarge, "reading the PDF took more than %d MB of memory, which is the limit", maxMemory>>20)
			}
		case died := <-exited:
			var got reply
			if died != nil || json.Unmarshal(out.Bytes(), &got) != nil {
				return Document{}, errDamaged
			} else if got.Failure != nil {
				return Document{}, got.Failure
			}
			return got.Document, nil
		}
	}
	_, _ = cmd.Process.Kill(), <-exited
	return Document{}, err
}

// Serve makes this process a reader of one file, and returns its exit status.
func Serve(in io.Reader, out io.Writer) int {
	time.AfterFunc(2*timeout, func() { os.Exit(1) }) // a server that was killed cannot end it
	debug.SetMemoryLimit(maxMemory / 2)
	debug.SetMaxStack(maxMemory / 8)
	file, err := io.ReadAll(io.LimitReader(in, MaxBytes))
	if err != nil {
		return 1
	}
	document, err := parse(file)
	if json.NewEncoder(out).Encode(reply{document, fault.From(err)}) != nil {
		return 1
	}
	return 0
}
