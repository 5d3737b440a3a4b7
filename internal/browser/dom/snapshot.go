package dom

import (
	"context"
	"errors"
	"time"

	"github.com/webpuppet/webpuppet/screening"
)

const (
	changesBudget = 200_000
	// overread is read past a budget, to show whether there is a next part.
	overread = 100
)

// Tree is a page, or a part of it, as lines.
type Tree struct {
	Lines  []Line
	Hidden []screening.Hidden
	// Cut says that the reading stopped at its budget.
	Cut bool
	// Drawing says that much of the page is a canvas.
	Drawing bool
	// Distant says that an action changed what was too far from the viewport to be read before it.
	Distant bool
	// Count is the number of matches that a search found.
	Count int
}

// ReadOptions says what to read.
type ReadOptions struct {
	Scope *Element // nil for the page
	Find  string   // words or a /regular expression/
	// Budget is how many characters are wanted. More may come.
	Budget int

	forChanges bool
	// begins and ends start and stop the top frame's watch for changes, in the same round trip.
	begins, ends bool
	next         []ScriptCall
}

// Read returns the tree of what a person can see and use, with the frames that the policy would open.
func (v *View) Read(ctx context.Context, r ReadOptions) (tree Tree, err error) {
	if r.Find != "" {
		if err := v.checkPattern(ctx, patternOf(r.Find)); err != nil {
			return tree, err
		}
	}
	root := Element{Frame: v.Top}
	if r.Scope != nil {
		root = *r.Scope
	}
	r.Budget += overread
	err = v.readFrame(ctx, root.Frame, root.Handle, r, 0, &tree)
	return tree, err
}

// ReadBefore begins to watch the top frame for changes, and returns the tree with which ReadAfter's is compared.
// It runs ahead the scripts that the caller will next ask of that frame.
func (v *View) ReadBefore(ctx context.Context, next ...ScriptCall) (Tree, error) {
	return v.Read(ctx, ReadOptions{Budget: changesBudget, forChanges: true, begins: true, next: next})
}

// ReadAfter ends the watch that ReadBefore began, and returns the tree.
func (v *View) ReadAfter(ctx context.Context) (Tree, error) {
	return v.Read(ctx, ReadOptions{Budget: changesBudget, forChanges: true, ends: true})
}

func (v *View) readFrame(ctx context.Context, f *Frame, root Handle, r ReadOptions, indent int, into *Tree) (err error) {
	var read struct {
		Tree
		Frames []struct {
			Line, Depth int
			Handle      Handle
		}
	}
	switch tree := Script("readForChanges", &read, r.Budget); {
	case r.Find != "":
		err = v.Observe(ctx, f, "findInTree", &read, root, r.Budget, patternOf(r.Find))
	case !r.forChanges:
		err = v.Observe(ctx, f, "readTree", &read, root, r.Budget)
	case f == v.Top && r.begins:
		next, keep := v.runAhead(f, r.next)
		if err = v.observeAll(ctx, f, time.Since(f.Searched) < time.Second, append([]ScriptCall{Script("beginChanges", nil), tree}, next...)...); err == nil {
			keep()
		}
	case f == v.Top && r.ends:
		err = v.observeAll(ctx, f, false, tree, Script("endChanges", nil))
	default:
		err = v.observeAll(ctx, f, false, tree)
	}
	if err != nil {
		return err
	}
	into.Hidden, into.Count = append(into.Hidden, read.Hidden...), into.Count+read.Count
	into.Cut, into.Drawing, into.Distant = into.Cut || read.Cut, into.Drawing || read.Drawing, into.Distant || read.Distant && f == v.Top
	for i, line := range read.Lines {
		into.Lines = append(into.Lines, line.Indent(indent))
		if r.Budget -= Length(line); len(read.Frames) == 0 || read.Frames[0].Line != i {
			continue
		}
		at := read.Frames[0]
		if read.Frames = read.Frames[1:]; r.Budget <= 0 {
			into.Cut = true
			return nil
		}
		if err := v.readInner(ctx, f, at.Handle, r, indent+2*at.Depth, into); err != nil {
			return err
		}
	}
	return nil
}

// readInner adds a frame's lines below that of its iframe, which is the last so far.
func (v *View) readInner(ctx context.Context, parent *Frame, iframe Handle, r ReadOptions, indent int, into *Tree) error {
	own := len(into.Lines) - 1
	inner, err := v.Enter(ctx, parent, iframe)
	if err == nil {
		err = v.readFrame(ctx, inner, 0, r, indent, into)
	}
	switch {
	case err != nil && !Unreadable(err):
		return err
	case r.Find != "" && len(into.Lines) == own+1:
		into.Lines = into.Lines[:own]
	case errors.Is(err, ErrClosedFrame):
		into.Lines[own] = into.Lines[own].Append(" (not read: it did not load, or the policy would not open it)")
	case err != nil:
		into.Lines[own] = into.Lines[own].Append(" (not read: it is still loading)")
	}
	return nil
}

// Length counts a line's characters as the client gets them, with its line break.
func Length(line Line) int { return line.Length() + 1 }
