package drive

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/screening"
)

// Tree is a page, or a part of it, as lines.
type Tree struct {
	Lines  []Line
	Hidden []screening.Hidden
	// Cut says that the reading stopped at its budget.
	Cut bool
	// Drawing says that much of the page is a canvas.
	Drawing bool
	// Count is of the places that a search found.
	Count int
}

// Reading says what to read.
type Reading struct {
	Scope *dom.Element // nil for the page
	Find  string       // words or a /regular expression/
	// Budget is how many characters are wanted. More may come.
	Budget int

	forChanges bool
	// begins and ends say that the top frame's watch for changes does, in the same exchange.
	begins, ends bool
}

// Read returns the tree of what a person can see and use, with the frames that the policy would open.
func (d *Driver) Read(ctx context.Context, r Reading) (tree Tree, err error) {
	if r.Find != "" {
		if err := d.checkPattern(ctx, patternOf(r.Find)); err != nil {
			return tree, err
		}
	}
	root := dom.Element{Frame: d.Top}
	if r.Scope != nil {
		root = *r.Scope
	}
	// A little more shows whether there is a next part.
	r.Budget += 100
	err = d.readFrame(ctx, root.Frame, root.Handle, r, "", &tree)
	return tree, err
}

func (d *Driver) readFrame(ctx context.Context, f *dom.Frame, root dom.Handle, r Reading, indent string, into *Tree) (err error) {
	var read struct {
		Tree
		Frames []struct {
			Line, Depth int
			Handle      dom.Handle
		}
	}
	switch tree := dom.Script("readTree", &read, root, r.Budget, r.forChanges); {
	case r.Find != "":
		err = d.Look(ctx, f, "findInTree", &read, root, r.Budget, patternOf(r.Find))
	case f == d.Top && r.begins:
		err = d.LookAll(ctx, f, time.Since(f.Searched) < dom.PollInterval, dom.Script("beginChanges", nil), tree)
	case f == d.Top && r.ends:
		err = d.LookAll(ctx, f, false, tree, dom.Script("endChanges", nil))
	default:
		err = d.LookAll(ctx, f, false, tree)
	}
	if err != nil {
		return err
	}
	into.Hidden, into.Count = append(into.Hidden, read.Hidden...), into.Count+read.Count
	into.Cut, into.Drawing = into.Cut || read.Cut, into.Drawing || read.Drawing
	for i, line := range read.Lines {
		into.Lines = append(into.Lines, indent+line)
		if r.Budget -= Length(line); len(read.Frames) == 0 || read.Frames[0].Line != i {
			continue
		}
		at := read.Frames[0]
		if read.Frames = read.Frames[1:]; r.Budget <= 0 {
			into.Cut = true
			return nil
		}
		if err := d.readInner(ctx, f, at.Handle, r, indent+strings.Repeat("  ", at.Depth), into); err != nil {
			return err
		}
	}
	return nil
}

// readInner adds a frame's lines below that of its iframe, which is the last so far.
func (d *Driver) readInner(ctx context.Context, parent *dom.Frame, iframe dom.Handle, r Reading, indent string, into *Tree) error {
	own := len(into.Lines) - 1
	inner, err := d.Enter(ctx, parent, iframe)
	if err == nil {
		err = d.readFrame(ctx, inner, 0, r, indent, into)
	}
	switch {
	case err != nil && !dom.Unreadable(err):
		return err
	case r.Find != "" && len(into.Lines) == own+1:
		into.Lines = into.Lines[:own]
	case errors.Is(err, dom.ErrClosedFrame):
		into.Lines[own] += " (not read: it did not load, or the policy would not open it)"
	case err != nil:
		into.Lines[own] += " (not read: it is still loading)"
	}
	return nil
}

// Length counts a line's characters as they are given out, with its line break.
func Length(line Line) int { return utf8.RuneCountInString(line) - strings.Count(line, "\x00") + 1 }

// Part returns the lines that begin at or after skip characters, as many as fit in so many characters
// and bytes, and where the next part begins, or 0. A line that is longer than a whole part is cut short.
func Part(lines []Line, skip, chars, bytes int) (part string, next int) {
	var taken []Line
	for _, line := range lines {
		length := Length(line)
		switch {
		case next < skip:
		case length <= chars && (len(line) < bytes || taken == nil):
			taken, chars, bytes = append(taken, line), chars-length, bytes-len(line)-1
		case taken != nil:
			return strings.Join(taken, "\n"), next
		default:
			const note = "… (cut: give a larger max_chars)"
			taken, chars = []Line{string([]rune(line)[:chars-len(note)]) + note}, 0
		}
		next += length
	}
	return strings.Join(taken, "\n"), 0
}
