package pdftext

import (
	"math"

	"github.com/ledongthuc/pdf"
)

type point struct{ x, y float64 }

func (p point) minus(q point) point { return point{p.x - q.x, p.y - q.y} }
func (p point) length() float64     { return math.Hypot(p.x, p.y) }

// matrix is an affine transform, in the order in which a PDF writes one.
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func matrixOf(numbers []pdf.Value) (m matrix) {
	if len(numbers) != len(m) {
		return identity
	}
	for i := range m {
		m[i] = numbers[i].Float64()
	}
	return m
}

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

// then returns the transform that applies m and then n.
func (m matrix) then(n matrix) matrix {
	origin := n.apply(m[4], m[5])
	return matrix{m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3], origin.x, origin.y}
}

func (m matrix) apply(x, y float64) point {
	return point{x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5]}
}

// box is an upright rectangle on the page.
type box struct{ low, high point }

var (
	nowhere    = box{point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}}
	everywhere = box{nowhere.high, nowhere.low}
)

// boxOf reads a rectangle. One that is missing bounds nothing.
func boxOf(array pdf.Value) box {
	n := items(array)
	if len(n) != 4 {
		return everywhere
	}
	return nowhere.with(point{n[0].Float64(), n[1].Float64()}).with(point{n[2].Float64(), n[3].Float64()})
}

func (b box) with(p point) box {
	return box{point{min(b.low.x, p.x), min(b.low.y, p.y)}, point{max(b.high.x, p.x), max(b.high.y, p.y)}}
}

func (b box) withRectangle(m matrix, x, y, width, height float64) box {
	return b.with(m.apply(x, y)).with(m.apply(x+width, y)).with(m.apply(x, y+height)).with(m.apply(x+width, y+height))
}

func (b box) isNear(p point, margin float64) bool {
	return p.x >= b.low.x-margin && p.x <= b.high.x+margin && p.y >= b.low.y-margin && p.y <= b.high.y+margin
}
