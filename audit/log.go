package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Log appends entries to a folder. It is safe for concurrent use, also with other processes.
type Log struct {
	dir      string
	rotateAt int64

	mu     sync.Mutex
	last   string // the file last written to
	closed bool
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
	return &Log{dir: dir, rotateAt: 32 << 20}, nil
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
	l.last = w.log.Name()
	return w.write(e)
}

// Close flushes the log to the disk. Later calls to Append fail.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := l.last
	l.closed, l.last = true, ""
	if last == "" {
		return nil
	}
	return errors.Join(flush(last), flush(filepath.Join(l.dir, headName)))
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
