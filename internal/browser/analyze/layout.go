package analyze

import (
	"context"
	_ "embed" // for the script
	"strconv"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/policy"
)

//go:embed inpage/js/spec.js
var specReader string

// Component is a control or a text on a page. All of its strings come from the page.
type Component struct {
	ID      string   `json:"id"`
	Kind    string   `json:"kind"`
	Label   string   `json:"label"`
	Value   string   `json:"value,omitempty"`
	Options []string `json:"options,omitempty"`
	State   []string `json:"state"`
	Bounds  Bounds   `json:"bounds"`
	// Row is the text of its list item or table row, or else of the box that distinguishes it from identical controls.
	Row string `json:"row,omitempty"`
	// Ref is empty for a component that is not an element.
	Ref    string `json:"ref,omitempty"`
	Secret bool   `json:"secret,omitempty"`
}

// Bounds are in the viewport, in CSS pixels.
type Bounds struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Components are those of a page and its frames.
type Components struct {
	All      []Component
	Unlisted int
	// Digest changes with the page's text, scrolling and focus.
	Digest int
}

// Layout lists a page's components from one source: "attributes" for the elements that describe themselves, "ids" for
// those that have one of these test ids or ids, or "derived" for the controls and texts of a snapshot.
func Layout(ctx context.Context, v *dom.View, source string, ids ...string) (found Components, err error) {
	err = components(ctx, v, v.Top, source, ids, Bounds{}, &found)
	return found, err
}

func components(ctx context.Context, v *dom.View, f *dom.Frame, source string, ids []string, origin Bounds, into *Components) error {
	var found struct {
		Components []struct {
			Component
			Handle dom.Handle
		}
		Frames []struct {
			Bounds
			Handle dom.Handle
		}
		Unlisted, Digest int
	}
	if err := v.RunOn(ctx, dom.Element{Frame: f}, "layoutWithin", &found, source, ids); err != nil {
		return err
	}
	handles, refs := []dom.Handle{}, []string{}
	for _, c := range found.Components {
		handles = append(handles, c.Handle)
	}
	if err := v.Run(ctx, f, "refsOf", &refs, handles); err != nil {
		return err
	}
	for i, c := range found.Components {
		c.Ref, c.Bounds.X, c.Bounds.Y = refs[i], c.Bounds.X+origin.X, c.Bounds.Y+origin.Y
		into.All = append(into.All, c.Component)
	}
	into.Unlisted, into.Digest = into.Unlisted+found.Unlisted, into.Digest^found.Digest
	for _, iframe := range found.Frames {
		inner, err := v.Enter(ctx, f, iframe.Handle)
		if err == nil {
			err = components(ctx, v, inner, source, ids, Bounds{X: origin.X + iframe.X, Y: origin.Y + iframe.Y}, into)
		}
		if err != nil && !dom.Unreadable(err) {
			return err
		}
	}
	return nil
}

// Spec returns the result of window.__MCPUI__.getSpec(), or "". That is the page's own script, so it gets no arguments.
func Spec(ctx context.Context, v *dom.View, limit int) (string, error) {
	var root dom.Handle
	if err := v.Observe(ctx, v.Top, "rootHandle", &root); err != nil {
		return "", err
	}
	limited, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	spec, err := v.Top.CallInPage(limited, root, specReader, strconv.Itoa(limit))
	if limited.Err() != nil {
		return "", ctx.Err()
	}
	return spec, err
}

// FetchSameOrigin returns a text file of the page's origin, or "" if there is none or the policy would not open it.
func FetchSameOrigin(ctx context.Context, v *dom.View, address string, limit int) (text string, err error) {
	for _, operation := range []policy.Operation{policy.Navigate, policy.ReadContent} {
		if !v.Scope.Evaluate(ctx, policy.Request{Operation: operation, URL: address}).Allowed {
			return "", nil
		}
	}
	if err := v.Scope.Require(ctx, policy.Request{Operation: policy.ReadContent, URL: address}); err != nil {
		return "", err
	}
	err = v.RunOn(ctx, dom.Element{Frame: v.Top}, "fetchSameOrigin", &text, address, limit)
	return text, err
}
