package analyze

import (
	"context"
	"slices"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
)

// Control is something that a person operates. All but its Role is text from the page.
type Control struct {
	Role, Name string
	// Hint is what its developers call it.
	Hint string
	// Hops lead from the page through frames and shadow hosts. The last is the control.
	Hops []Hop
}

// Hop is one element on the way to a control.
type Hop struct {
	// Ways each match that element alone. The likeliest to survive a change of the page is first.
	Ways []Way
	// Opens is "frame", "shadow" or, for the control, empty.
	Opens string
	// Sealed says that its shadow root is closed.
	Sealed bool
}

// Way is a way to find an element.
type Way struct {
	// By is "css" or "place" for a Selector, "text" for one with the element's Text, or "role" for
	// the control's role with its name as Text.
	By             string
	Selector, Text string
}

// Inventory is the controls of a page.
type Inventory struct {
	Controls []Control
	// Count includes those that are not listed.
	Count        int
	UnreadFrames int
}

// Controls lists the first controls of a target, or of the page, and of the frames in it.
func Controls(ctx context.Context, v *dom.View, target dom.Locator, limit int) (all Inventory, err error) {
	unread, err := v.WalkFrames(ctx, target, func(on dom.Element) ([]dom.Handle, error) {
		var found struct {
			Inventory
			Frames []dom.Handle
		}
		if err := v.RunOn(ctx, on, "controlsWithin", &found, limit-len(all.Controls)); err != nil {
			return nil, err
		}
		route, err := routeTo(ctx, v, on.Frame)
		if err != nil {
			return nil, err
		}
		for _, control := range found.Controls {
			control.Hops = slices.Concat(route, control.Hops)
			all.Controls = append(all.Controls, control)
		}
		all.Count += found.Count
		return found.Frames, nil
	})
	all.UnreadFrames = unread
	return all, err
}

func routeTo(ctx context.Context, v *dom.View, f *dom.Frame) (route []Hop, err error) {
	for ; f.Parent != nil && err == nil; f = f.Parent {
		var hops []Hop
		err = v.RunOn(ctx, dom.Element{Frame: f.Parent, Handle: f.Iframe}, "hopsIntoFrame", &hops)
		route = append(hops, route...)
	}
	return route, err
}
