package host

import (
	"bytes"
	"io"
	"log/slog"
	"os"
	"sync"
)

// A host's stderr is a file, which each client copies to its own log. So a client that does not read holds nobody up,
// and each can show why the host died.

const maxLogSize = 4 << 20

func (h *host) startLogging(path string) {
	_ = os.Truncate(path, 0)
	h.level.Set(slog.LevelWarn)
	slog.SetDefault(slog.New(slog.NewTextHandler(boundedLog(path), &slog.HandlerOptions{Level: &h.level})))
}

// boundedLog is the path of stderr, which starts again when it is full.
type boundedLog string

func (l boundedLog) Write(line []byte) (int, error) {
	if info, err := os.Stderr.Stat(); err == nil && info.Size() > maxLogSize {
		_ = os.Truncate(string(l), 0)
	}
	return os.Stderr.Write(line)
}

// logCopier copies what a host logs from now on, at a client's own level.
type logCopier struct {
	mu     sync.Mutex
	from   *os.File
	offset int64
	to     io.Writer
	level  slog.Level
}

// newLogCopier copies nothing if the file cannot be read.
func newLogCopier(path string, to io.Writer, level slog.Level) *logCopier {
	c := &logCopier{to: to, level: level}
	c.from, _ = os.Open(path)
	c.offset, _ = c.from.Seek(0, io.SeekEnd)
	return c
}

func (c *logCopier) copy() {
	c.mu.Lock()
	defer c.mu.Unlock()
	size, err := c.from.Seek(0, io.SeekEnd)
	if err != nil || size == c.offset {
		return
	}
	if size < c.offset {
		c.offset = 0
	}
	text, _ := io.ReadAll(io.NewSectionReader(c.from, c.offset, size-c.offset))
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		if c.offset += int64(len(line)); levelOf(line) >= c.level {
			_, _ = c.to.Write(line)
		}
	}
}

func (c *logCopier) close() {
	c.copy()
	_ = c.from.Close()
}

// levelOf takes a line that is no record, such as a panic's, for an error.
func levelOf(line []byte) slog.Level {
	_, rest, _ := bytes.Cut(line, []byte(" level="))
	name, _, _ := bytes.Cut(rest, []byte(" "))
	var level slog.Level
	if level.UnmarshalText(name) != nil {
		return slog.LevelError
	}
	return level
}
