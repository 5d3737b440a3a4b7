package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// flushDelay leaves half of a second for the disk, so that an entry is on it within one.
const flushDelay = 500 * time.Millisecond

// Log appends entries to a folder. It is safe for concurrent use, also with other processes.
type Log struct {
	dir      string
	rotateAt int64

	mu     sync.Mutex
	last   string // the file last written to
	closed bool
	// due is the timer of the next flush, or nil if nothing has been written since the last.
	due *time.Timer

	sync func(path string) error
}

// Open returns the log whose files are directly in dir, and makes dir if it is missing.
func Open(dir string) (*Log, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("open the audit log: %w", err)
	}
	return &Log{dir: dir, rotateAt: 32 << 20, sync: flush}, nil
}

// Append adds e to the log, with its URL redacted and very long values cut. Once it has
// returned nil, the entry survives the death of the process. After an error, the action
// that e describes should not be taken.
func (l *Log) Append(e Entry) error {
	if err := l.append(redacted(e)); err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}

// append keeps no file open between calls, so it never writes to one that was moved or deleted.
func (l *Log) append(e Entry) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return fs.ErrClosed
	}
	unlock, err := lock(l.dir, os.O_RDWR|os.O_CREATE)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(l.dir, 0o700) == nil {
		unlock, err = lock(l.dir, os.O_RDWR|os.O_CREATE)
	}
	if err != nil {
		return err
	}
	defer unlock()

	w := writer{dir: l.dir}
	defer func() { err = errors.Join(err, w.close()) }()
	if err := w.open(); err != nil {
		return err
	}
	for w.at.size >= l.rotateAt {
		if err := w.rotate(); err != nil {
			return err
		}
	}
	if l.last = w.log.Name(); l.due == nil {
		l.due = time.AfterFunc(flushDelay, func() {
			if err := l.Flush(); err != nil {
				slog.Error("audit log not flushed", "error", err)
			}
		})
	}
	return w.write(e)
}

// Flush returns when every entry so far is on the disk. Appends do not wait for it.
func (l *Log) Flush() error {
	l.mu.Lock()
	last, due := l.last, l.due
	l.due = nil
	l.mu.Unlock()
	if due != nil {
		due.Stop()
	}
	if last == "" {
		return nil
	}
	// The head is second, as one that is ahead of the entries would look like a cut tail.
	return errors.Join(l.sync(last), l.sync(filepath.Join(l.dir, headName)))
}

// Close flushes the log. Later calls to Append fail.
func (l *Log) Close() error {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	return l.Flush()
}

func flush(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
