package dom

import (
	"time"

	"github.com/webpuppet/webpuppet/internal/untrusted"
)

const (
	// ReadAhead is how many times more is read for a later part than it needs. The next parts come from that reading,
	// so that the work of listing a whole page grows only with its length.
	ReadAhead = 4
	// listingLife bounds how old a part can be.
	listingLife = time.Minute
)

// Listing is what is left of a tree that is given out in parts.
type Listing struct {
	Tree
	// Offset counts the characters before its first line.
	Offset int

	of         any
	generation int
	read       time.Time
}

// NewListing takes a tree that has just been read, and a comparable value that says what was asked for.
func (p *Page) NewListing(tree Tree, of any) *Listing {
	return &Listing{Tree: tree, of: of, generation: p.Document().Generation, read: time.Now()}
}

// KeepListing keeps one until the next action. It takes nil to drop it.
func (p *Page) KeepListing(l *Listing) { p.listing.Store(l) }

// KeptListing returns the kept listing if it has all of that part, and otherwise nil.
func (p *Page) KeptListing(of any, skip, chars int) *Listing {
	l := p.listing.Load()
	if l == nil || l.of != of || l.Offset != skip || l.generation != p.Document().Generation || time.Since(l.read) > listingLife {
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

// Part returns the lines from skip characters on that fit within chars and bytes, and those after them, if any.
// A line that is longer than a whole part is truncated.
func (l Listing) Part(skip, chars, bytes int) (part Line, rest *Listing) {
	var taken []Line
	for i, line := range l.Lines {
		length := Length(line)
		switch {
		case l.Offset < skip:
		case length <= chars && (line.Size() < bytes || taken == nil):
			taken, chars, bytes = append(taken, line), chars-length, bytes-line.Size()-1
		case taken != nil:
			l.Lines = l.Lines[i:]
			return untrusted.Lines(taken), &l
		default:
			const note = "… (cut: give a larger max_chars)"
			taken, chars = []Line{line.Cut(chars - len(note)).Append(note)}, 0
		}
		l.Offset += length
	}
	return untrusted.Lines(taken), nil
}
