package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/wait"
)

// Problem is a place in the log that is not as it was written.
type Problem struct {
	File   string // a name in the log's folder
	Line   int    // 0 if the problem is not on a line
	Seq    uint64 // the entry that belongs there; 0 for a torn line
	Reason string
}

func (p *Problem) Error() string {
	place := p.File
	if p.Line > 0 {
		place = fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	if p.Seq == 0 {
		return place + ": " + p.Reason
	}
	return fmt.Sprintf("%s: entry %d: %s", place, p.Seq, p.Reason)
}

// Read yields the entries in dir, oldest first, without checking the chain. A line that is
// not an entry yields a *Problem and reading goes on; any other error is the last.
// A missing folder is an empty log.
func Read(dir string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		new(cursor).advance(dir, yield)
	}
}

// Follow is like Read, but then waits for new entries until ctx ends.
func Follow(ctx context.Context, dir string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		var c cursor
		for c.advance(dir, yield) {
			if wait.Sleep(ctx, 200*time.Millisecond) != nil {
				return
			}
		}
	}
}

// A cursor is how far the log has been read.
type cursor struct {
	done    file
	line    int
	midLine bool // the last line read had no newline yet
}

// advance yields what lies past the cursor, and reports whether to go on.
func (c *cursor) advance(dir string, yield func(Entry, error) bool) bool {
	s, err := takeSnapshot(dir)
	if !slices.ContainsFunc(s.files, func(f file) bool { return f.name == c.done.name && f.size >= c.done.size }) {
		*c = cursor{} // the log was moved away or cut
	}
	more := true
	for _, f := range s.files {
		if f.name > c.done.name {
			*c = cursor{done: file{name: f.name}}
		}
		if f.name < c.done.name || f.size <= c.done.size {
			continue
		}
		read := c.done.size
		err = f.lines(dir, read, func(line []byte) bool {
			read += int64(len(line)) + 1
			if !c.midLine || len(line) > 0 {
				c.line++
				more = yield(c.decode(line))
			}
			c.midLine = read > f.size
			return more
		})
		if err != nil || !more {
			break
		}
		c.done = f
	}
	if err != nil {
		yield(Entry{}, fmt.Errorf("read the audit log: %w", err))
	}
	return more && err == nil
}

func (c *cursor) decode(line []byte) (Entry, error) {
	var e Entry
	if json.Unmarshal(line, &e) != nil || e.Seq == 0 {
		return Entry{}, &Problem{File: c.done.name, Line: c.line, Reason: errIncomplete.Error()}
	}
	return e, nil
}
