// Package labels draws named boxes on a picture.
package labels

import (
	"image"
	"image/color"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// Mark is a box with a short name in ASCII.
type Mark struct {
	Text string
	Box  image.Rectangle
}

// colours tie a label to its box where several are close. White can be read on each.
var colours = [...]color.RGBA{{200, 0, 40, 255}, {0, 80, 210, 255}, {0, 115, 50, 255}, {135, 0, 175, 255}, {165, 75, 0, 255}, {0, 105, 120, 255}}

// Draw returns a copy of a picture with the marks on it. Lines and letters are zoom times their least size.
func Draw(picture image.Image, marks []Mark, zoom int) *image.RGBA {
	out := image.NewRGBA(picture.Bounds())
	draw.Draw(out, out.Rect, picture, out.Rect.Min, draw.Src)
	for i, m := range marks {
		outline(out, m.Box, zoom, image.NewUniform(colours[i%len(colours)]))
	}
	var taken []image.Rectangle
	for i, m := range marks {
		label := render(m.Text, image.NewUniform(colours[i%len(colours)]))
		at := place(label.Rect.Size().Mul(zoom), m.Box, out.Rect, taken, marks)
		draw.NearestNeighbor.Scale(out, at, label, label.Rect, draw.Src, nil)
		taken = append(taken, at)
	}
	return out
}

func outline(on *image.RGBA, box image.Rectangle, width int, ink image.Image) {
	inner := box.Inset(width)
	for _, side := range []image.Rectangle{
		{box.Min, image.Pt(box.Max.X, inner.Min.Y)}, {image.Pt(box.Min.X, inner.Max.Y), box.Max},
		{box.Min, image.Pt(inner.Min.X, box.Max.Y)}, {image.Pt(inner.Max.X, box.Min.Y), box.Max},
	} {
		draw.Draw(on, side, ink, image.Point{}, draw.Src)
	}
}

func render(text string, ground image.Image) *image.RGBA {
	face := basicfont.Face7x13
	label := image.NewRGBA(image.Rect(0, 0, len(text)*face.Advance+3, face.Ascent+1))
	draw.Draw(label, label.Rect, ground, image.Point{}, draw.Src)
	(&font.Drawer{Dst: label, Src: image.White, Face: face, Dot: fixed.P(2, face.Ascent-1)}).DrawString(text)
	return label
}

// place finds where a label touches its box and hides the least: of other labels above all, and then of controls.
func place(size image.Point, box, bounds image.Rectangle, taken []image.Rectangle, marks []Mark) (best image.Rectangle) {
	area := func(r image.Rectangle) int { return r.Dx() * r.Dy() }
	around := box.Inset(-2 * max(size.X, size.Y))
	var near []image.Rectangle
	for _, m := range marks {
		// A control that holds this one cannot be kept clear of.
		if m.Box.Overlaps(around) && (m.Box == box || !box.In(m.Box)) {
			near = append(near, m.Box)
		}
	}
	least := -1
	for _, corner := range []image.Point{
		{box.Min.X, box.Min.Y - size.Y}, {box.Min.X - size.X, box.Min.Y}, {box.Max.X, box.Min.Y}, {box.Min.X, box.Max.Y},
		{box.Max.X - size.X, box.Min.Y - size.Y}, {box.Max.X - size.X, box.Min.Y}, box.Min, box.Max.Sub(size),
	} {
		corner.X, corner.Y = max(bounds.Min.X, min(corner.X, bounds.Max.X-size.X)), max(bounds.Min.Y, min(corner.Y, bounds.Max.Y-size.Y))
		at, cost := image.Rectangle{corner, corner.Add(size)}, 0
		for _, other := range taken {
			cost += 20 * area(at.Intersect(other))
		}
		for _, other := range near {
			if cost += area(at.Intersect(other)); other != box { // on another control, or just above it, it would seem to be that one's
				other.Min.Y -= size.Y
				cost += 2 * area(at.Intersect(other))
			}
		}
		if least < 0 || cost < least {
			best, least = at, cost
		}
	}
	return best
}
