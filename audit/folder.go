package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

const (
	headName = "head"
	lockName = "lock"
	private  = 0o600

	// lockWait bounds the wait for a process that was suspended while it held the lock.
	lockWait = 10 * time.Second
)

// A file is named for its first entry, so names sort in the order of the chain.
func fileName(firstSeq uint64) string { return fmt.Sprintf("%012d.jsonl", firstSeq) }

var fileNameForm = lazy.Regexp(`^\d{12}\.jsonl$`)

// head records the end of the log, so that truncation is detected, which a hash chain alone cannot do. It also tells
// the next writer, in any process, where to continue.
type head struct {
	seq  uint64 // of the last entry
	hash string
	file uint64 // the first entry of the file in use
	size int64  // of that file
}

// The fields have fixed widths, so that one small write replaces all of them.
const (
	headFormat = "v1 %012d %64s %012d %012d\n"
	noHash     = "0000000000000000000000000000000000000000000000000000000000000000"
)

var emptyHead = head{hash: noHash, file: 1}

func readHead(f io.ReaderAt) (h head, ok bool) {
	buf := make([]byte, 128)
	n, _ := f.ReadAt(buf, 0) // a short or failed read fails in Sscanf
	_, err := fmt.Sscanf(string(buf[:n]), headFormat, &h.seq, &h.hash, &h.file, &h.size)
	return h, err == nil && len(h.hash) == len(noHash) && h.size >= 0
}

func (h head) write(f io.WriterAt) error {
	_, err := f.WriteAt(fmt.Appendf(nil, headFormat, h.seq, h.hash, h.file, h.size), 0)
	return err
}

// lock takes the folder's lock, which the system releases if the process dies.
func lock(dir string, flag int) (unlock func(), err error) {
	l := flock.New(filepath.Join(dir, lockName), flock.SetFlag(flag), flock.SetPermissions(private))
	unlock = func() { _ = l.Unlock() }
	if ok, err := l.TryLock(); ok || err != nil {
		return unlock, err
	}
	locked, abandoned := make(chan error), make(chan struct{})
	go func() {
		select {
		case locked <- l.Lock():
		case <-abandoned:
			unlock()
		}
	}()
	select {
	case err := <-locked:
		return unlock, err
	case <-time.After(lockWait):
		close(abandoned)
		return nil, fmt.Errorf("another process has held %s for %s", l.Path(), lockWait)
	}
}

type file struct {
	name string
	size int64
}

func listFiles(dir string) ([]file, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []file
	for _, entry := range entries {
		if !fileNameForm().MatchString(entry.Name()) {
			continue
		}
		info, err := os.Stat(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		files = append(files, file{entry.Name(), info.Size()})
	}
	return files, nil
}

// lines visits the lines of f from the given offset, up to the size that f had when listed.
func (f file) lines(dir string, from int64, visit func(line []byte) bool) error {
	r, err := os.Open(filepath.Join(dir, f.name))
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	return eachLine(io.NewSectionReader(r, from, f.size-from), visit)
}

// snapshot is the folder's state between two appends. Readers use one so that they neither block writers nor mistake
// a line that is being written for a torn one.
type snapshot struct {
	files   []file
	head    head
	hasHead bool
}

func takeSnapshot(dir string) (s snapshot, err error) {
	// A copy of a log has no writers, and may have no lock file.
	if unlock, err := lock(dir, os.O_RDONLY); err == nil {
		defer unlock()
	}
	switch f, err := os.Open(filepath.Join(dir, headName)); {
	case err == nil:
		s.head, s.hasHead = readHead(f)
		_ = f.Close()
	case !errors.Is(err, fs.ErrNotExist):
		return s, err
	}
	s.files, err = listFiles(dir)
	return s, err
}
