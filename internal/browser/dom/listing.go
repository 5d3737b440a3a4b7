package dom

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/untrusted"
)

const (
	// ReadAhead is how many times more is read for a later part than it needs. The next parts come from that reading,
	// so that the work of listing a whole page grows only with its length.
	ReadAhead = 4
	// listingLife bounds how old a part can be.
	listingLife = time.Minute
)

// ErrStaleCursor says that the place of a cursor has left the page.
var ErrStaleCursor = fault.New(fault.InvalidArgument, "the page has changed since that cursor was given").Try("start again without a cursor")

// Cursor is a place between two lines of a tree. The zero value is its start.
type Cursor struct {
	// Offset counts the characters before it.
	Offset int
	// after is the checksum of the line before it, by which it is found again in a page that has changed.
	after uint32
}

// ParseCursor reads what String wrote, and takes an empty text for the start.
func ParseCursor(text string) (Cursor, error) {
	number, err := strconv.ParseUint(text, 10, 62)
	if c := (Cursor{int(number >> 32), uint32(number)}); text == "" || err == nil && c.Offset > 0 {
		return c, nil
	}
	return Cursor{}, fault.New(fault.InvalidArgument, "%.40q is not a cursor from an earlier snapshot", text)
}

func (c Cursor) String() string { return fmt.Sprint(uint64(c.Offset)<<32 | uint64(c.after)) }

func (c Cursor) past(line Line) Cursor {
	return Cursor{c.Offset + Length(line), crc32.ChecksumIEEE([]byte(content(line).String()))}
}

// Listing is what is left of a tree that is given out in parts.
type Listing struct {
	Tree
	// From is the place before its first line.
	From Cursor

	of         any
	generation int
	read       time.Time
}

// NewListing takes a tree that has just been read, a comparable value that says what was asked for, and where to go on.
func (p *Page) NewListing(tree Tree, of any, from Cursor) (*Listing, error) {
	l := &Listing{Tree: tree, of: of, generation: p.Document().Generation, read: time.Now()}
	if from == (Cursor{}) {
		return l, nil
	}
	distance := func(c Cursor) int { return max(c.Offset-from.Offset, from.Offset-c.Offset) }
	var at Cursor
	for i, line := range tree.Lines {
		if at = at.past(line); at.after == from.after && (l.From == Cursor{} || distance(at) < distance(l.From)) {
			l.From, l.Lines = at, tree.Lines[i+1:]
		}
	}
	if l.From == (Cursor{}) {
		return nil, ErrStaleCursor
	}
	return l, nil
}

// KeepListing keeps one until the next action. It takes nil to drop it.
func (p *Page) KeepListing(l *Listing) { p.listing.Store(l) }

// KeptListing returns the kept listing if it has all of that part, and otherwise nil.
func (p *Page) KeptListing(of any, from Cursor, chars int) *Listing {
	l := p.listing.Load()
	if l == nil || l.of != of || l.From != from || l.generation != p.Document().Generation || time.Since(l.read) > listingLife {
		return nil
	}
	for _, line := range l.Lines {
		if chars -= Length(line); chars < -overread {
			return l
		}
	}
	if l.Cut {
		return nil
	}
	return l
}

// Part returns the first lines that fit within chars and bytes, and those after them, if any.
// A line that is longer than a whole part is truncated.
func (l Listing) Part(chars, bytes int) (part Line, rest *Listing) {
	var taken []Line
	for i, line := range l.Lines {
		length := Length(line)
		switch {
		case length <= chars && (line.Size() < bytes || taken == nil):
			taken, chars, bytes = append(taken, line), chars-length, bytes-line.Size()-1
		case taken != nil:
			l.Lines = l.Lines[i:]
			return untrusted.Lines(taken), &l
		default:
			const note = "… (cut: give a larger max_chars)"
			taken, chars = []Line{line.Cut(chars - len(note)).Append(note)}, 0
		}
		l.From = l.From.past(line)
	}
	return untrusted.Lines(taken), nil
}
