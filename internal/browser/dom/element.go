package dom

import (
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// Line is part of a snapshot. What a page wrote stands between NULs in it.
type Line = string

// Plain is a line as it reads.
func Plain(line Line) string { return strings.ReplaceAll(line, "\x00", "") }

// Element is one node. It is never looked up again, so what was judged is what is acted on.
type Element struct {
	Handle Handle
	Line   Line
	InRow  Line
	Frame  *Frame `json:"-"`
}

// Gone is the error for an element that has left the page.
func (e Element) Gone() error {
	return fault.New(fault.StaleRef, "the element has left the page").Try("take a new snapshot").Quoting(Plain(e.Line))
}

// Point is a place in the viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// ElementTimeout is how long an element is given to appear, or to become usable.
const ElementTimeout = 2500 * time.Millisecond

// RefIn returns the ref with which a line ends, or "".
func RefIn(line Line) string { return strings.TrimSpace(refInLine.FindString(line)) }
