package audit

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The events that the log records about itself.
const (
	eventTornLine = "audit.torn_line"
	eventHeadLost = "audit.head_lost"
)

// A writer makes one append, under the folder's lock. It writes a line and then the head, so a crash can leave the
// head behind but never ahead.
type writer struct {
	dir       string
	head, log *os.File
	at        head
	midLine   bool // the file does not end with a newline
}

func (w *writer) open() (err error) {
	if w.head, err = os.OpenFile(filepath.Join(w.dir, headName), os.O_RDWR|os.O_CREATE, private); err != nil {
		return err
	}
	var ok bool
	if w.at, ok = readHead(w.head); ok {
		return w.openFile()
	}
	files, err := listFiles(w.dir)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		return w.replaceHead(files)
	}
	w.at = emptyHead
	if err := w.at.write(w.head); err != nil {
		return err
	}
	return w.openFile()
}

// replaceHead rebuilds a lost head from the last entry, and records that later entries may be missing.
func (w *writer) replaceHead(files []file) error {
	w.at = emptyHead
	for _, f := range files {
		w.at.file, _ = strconv.ParseUint(strings.TrimSuffix(f.name, ".jsonl"), 10, 64)
		w.at.size = f.size
		err := f.lines(w.dir, 0, func(line []byte) bool {
			if l, err := unseal(line); err == nil {
				w.at.seq, w.at.hash = l.Seq, l.Hash
			}
			return true
		})
		if err != nil {
			return err
		}
	}
	if _, err := w.openLog(); err != nil {
		return err
	}
	return w.write(Entry{Kind: KindEvent, Event: eventHeadLost})
}

func (w *writer) openLog() (size int64, err error) {
	path := filepath.Join(w.dir, fileName(w.at.file))
	if w.log, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, private); err != nil {
		return 0, err
	}
	if size, err = w.log.Seek(0, io.SeekEnd); err != nil || size == 0 {
		return 0, err
	}
	var last [1]byte
	_, err = w.log.ReadAt(last[:], size-1)
	w.midLine = last[0] != '\n'
	return size, err
}

// openFile opens the current file and recovers what a crashed writer left past the head. If the file has shrunk, the
// chain continues from the head, so that the gap stays detectable.
func (w *writer) openFile() error {
	size, err := w.openLog()
	known := w.at.size
	w.at.size = size
	if err != nil || size <= known {
		return err
	}
	torn := false
	err = eachLine(io.NewSectionReader(w.log, known, size-known), func(line []byte) bool {
		l, err := unseal(line)
		if torn = err != nil; !torn && l.Prev == w.at.hash {
			w.at.seq, w.at.hash = l.Seq, l.Hash
		}
		return true
	})
	if err != nil || !torn {
		return err
	}
	return w.write(Entry{Kind: KindEvent, Event: eventTornLine})
}

func (w *writer) rotate() error {
	err := errors.Join(w.log.Sync(), w.log.Close())
	w.log, w.midLine = nil, false
	if err != nil {
		return err
	}
	w.at.file, w.at.size = max(w.at.seq, w.at.file)+1, 0
	if err := w.at.write(w.head); err != nil {
		return err
	}
	return w.openFile()
}

func (w *writer) write(e Entry) error {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.Version, e.Seq, e.Prev, e.Time = formatVersion, w.at.seq+1, w.at.hash, e.Time.UTC()
	line, hash, err := seal(e)
	if err != nil {
		return err
	}
	if w.midLine {
		line = append([]byte("\n"), line...)
	}
	if _, err := w.log.Write(line); err != nil {
		return err
	}
	w.at.seq, w.at.hash, w.at.size, w.midLine = e.Seq, hash, w.at.size+int64(len(line)), false
	return w.at.write(w.head)
}

func (w *writer) close() (err error) {
	for _, f := range []*os.File{w.log, w.head} {
		if f != nil {
			err = errors.Join(err, f.Close())
		}
	}
	return err
}
