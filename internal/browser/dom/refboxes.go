package dom

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"strconv"

	"github.com/webpuppet/webpuppet/internal/labels"
)

// refsBudget bounds the reading that gives a page's elements their refs.
const refsBudget = 2_000_000

// RefBox is where an element with a ref is seen, in the tab's viewport.
type RefBox struct {
	Ref string
	Box
}

// refBoxes returns the controls that can be seen in an area of the viewport, with the refs that a snapshot gives them.
// cut says that the page was too long to read to its end.
func (v *View) refBoxes(ctx context.Context, area Box) (all []RefBox, cut bool, err error) {
	tree, err := v.Read(ctx, ReadOptions{Budget: refsBudget})
	if err != nil {
		return nil, false, err
	}
	refs, listed := []int{}, map[int]bool{}
	for _, line := range tree.Lines {
		for _, found := range refInLine().FindAllString(line.String(), -1) {
			if ref := RefNumber(found); ref != 0 && !listed[ref] {
				refs, listed[ref] = append(refs, ref), true
			}
		}
	}
	all, err = v.refBoxesIn(ctx, v.Top, refs, area)
	return all, tree.Cut, err
}

func (v *View) refBoxesIn(ctx context.Context, f *Frame, refs []int, area Box) (all []RefBox, err error) {
	var found []struct {
		Ref   int
		Box   Box
		Frame Handle
	}
	if err := v.Run(ctx, f, "refBoxes", &found, refs, area); err != nil {
		return nil, err
	}
	for _, one := range found {
		if one.Frame == 0 {
			all = append(all, RefBox{"e" + strconv.Itoa(one.Ref), one.Box})
			continue
		}
		inside, err := v.refBoxesInside(ctx, f, one.Frame, refs, one.Box)
		if err != nil && !Unreadable(err) {
			return nil, err
		}
		all = append(all, inside...)
	}
	return all, nil
}

// refBoxesInside takes and gives boxes in the viewport of the iframe's parent.
func (v *View) refBoxesInside(ctx context.Context, parent *Frame, iframe Handle, refs []int, seen Box) ([]RefBox, error) {
	var at struct{ X, Y, Scale float64 }
	if err := v.Run(ctx, parent, "pointInParent", &at, iframe, Point{}); err != nil || at.Scale == 0 {
		return nil, err
	}
	inner, err := v.Enter(ctx, parent, iframe)
	if err != nil {
		return nil, err
	}
	inside, err := v.refBoxesIn(ctx, inner, refs, seen.moved(-at.X, -at.Y).scaled(1/at.Scale))
	for i := range inside {
		inside[i].Box = inside[i].scaled(at.Scale).moved(at.X, at.Y)
	}
	return inside, err
}

func (b Box) moved(x, y float64) Box { return Box{b.X + x, b.Y + y, b.Width, b.Height} }

func (b Box) scaled(by float64) Box { return Box{b.X * by, b.Y * by, b.Width * by, b.Height * by} }

// labelled draws refs on a PNG of an area of the viewport.
func labelled(picture []byte, area Box, refs []RefBox, asPNG bool) ([]byte, error) {
	source, err := png.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	scale := float64(source.Bounds().Dx()) / area.Width
	var marks []labels.Mark
	for _, r := range refs {
		b := r.moved(-area.X, -area.Y).scaled(scale)
		marks = append(marks, labels.Mark{Text: r.Ref, Box: image.Rect(int(b.X), int(b.Y), int(math.Ceil(b.X+b.Width)), int(math.Ceil(b.Y+b.Height)))})
	}
	var out bytes.Buffer
	if drawn := labels.Draw(source, marks, max(1, int(math.Round(scale)))); asPNG {
		err = png.Encode(&out, drawn)
	} else {
		err = jpeg.Encode(&out, drawn, &jpeg.Options{Quality: labelledQuality})
	}
	return out.Bytes(), err
}
