package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

// ReadBackward yields the entries in dir, newest first, and reads no more of the log than is asked for. It skips a line
// that is not an entry, which Verify reports. An error is the last thing that it yields.
func ReadBackward(dir string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		s, err := takeSnapshot(dir)
		more := true
		for i := len(s.files) - 1; i >= 0 && more && err == nil; i-- {
			err = s.files[i].linesBackward(dir, func(line []byte) bool {
				var e Entry
				if json.Unmarshal(line, &e) == nil && e.Seq != 0 {
					more = yield(e, nil)
				}
				return more
			})
		}
		if err != nil {
			yield(Entry{}, fmt.Errorf("read the audit log: %w", err))
		}
	}
}

func (f file) linesBackward(dir string, visit func(line []byte) bool) error {
	const blockSize = 256 << 10
	r, err := os.Open(filepath.Join(dir, f.name))
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	var rest []byte // the end of a line that begins in an earlier block
	for end := f.size; end > 0; end -= blockSize {
		block := make([]byte, min(end, blockSize))
		if _, err := r.ReadAt(block, end-int64(len(block))); err != nil {
			return err
		}
		lines := bytes.Split(append(block, rest[:min(len(rest), maxLine)]...), []byte("\n"))
		if end > blockSize {
			rest, lines = lines[0], lines[1:]
		}
		for _, line := range slices.Backward(lines) {
			if !visit(line) {
				return nil
			}
		}
	}
	return nil
}
