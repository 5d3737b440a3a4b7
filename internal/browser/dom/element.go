package dom

import (
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/untrusted"
)

// Line is one line of a snapshot.
type Line = untrusted.Text

// Element is one node. It is never looked up again, so an action reaches the node that the guard allowed.
type Element struct {
	Handle Handle
	Line   Line
	InRow  Line
	Frame  *Frame `json:"-"`
}

// Gone is the error for an element that has left the page.
func (e Element) Gone() error {
	return fault.New(fault.StaleRef, "the element has left the page").Try("take a new snapshot").Quoting(e.Line.String())
}

// Point is a place in the viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// ElementTimeout is how long an element is given to appear, or to become usable.
const ElementTimeout = 2500 * time.Millisecond

// RefIn returns the [ref=…] in a line, or "".
func RefIn(line Line) string { return refInLine.FindString(line.String()) }
