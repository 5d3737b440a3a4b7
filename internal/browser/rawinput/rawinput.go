// Package rawinput is the only way for a DevTools input command to reach a page: a tab refuses any other. Only
// package input and the human's live view may use it.
package rawinput

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/proto"
)

type marker struct{}

type client struct{ proto.Client }

func (c client) Call(ctx context.Context, session, method string, params any) ([]byte, error) {
	return c.Client.Call(context.WithValue(ctx, marker{}, true), session, method, params)
}

// Through wraps a tab's client so that it accepts input commands.
func Through(tab proto.Client) proto.Client { return client{tab} }

// IsStray reports whether a command is input that has not come through this package.
func IsStray(ctx context.Context, method string) bool {
	return (strings.HasPrefix(method, "Input.") || method == "DOM.setFileInputFiles") && ctx.Value(marker{}) == nil
}

// Gesture is one input event from the human in the live view. It is never checked or logged, because the agent has
// no way to make one.
type Gesture struct {
	// Type is mousemove, mousedown, mouseup, wheel, keydown, keyup, text or paste.
	Type string
	// X and Y are CSS pixels of the page's viewport.
	X, Y, DeltaX, DeltaY    float64
	Button, Buttons, Clicks int
	Key, Code, Text         string
	KeyCode                 int
	// Modifiers has Alt as 1, Ctrl as 2, Meta as 4 and Shift as 8.
	Modifiers int
}

var (
	mouseEvents = map[string]proto.InputDispatchMouseEventType{
		"mousemove": proto.InputDispatchMouseEventTypeMouseMoved, "wheel": proto.InputDispatchMouseEventTypeMouseWheel,
		"mousedown": proto.InputDispatchMouseEventTypeMousePressed, "mouseup": proto.InputDispatchMouseEventTypeMouseReleased,
	}
	// The human's system may have different shortcuts from the browser's, so these are sent as named commands.
	shortcuts = map[string][]string{"a": {"selectAll"}, "z": {"undo"}}
)

// Forward replays a gesture in the page. Unknown types are ignored.
func Forward(tab proto.Client, g Gesture) error {
	const controlOrMeta = 2 | 4
	c := Through(tab)
	if kind, ok := mouseEvents[g.Type]; ok {
		// The left button alone is passed on: the others open windows and menus that the view does not show.
		button, held := proto.InputMouseButtonNone, g.Buttons&1
		if g.Type == "mousedown" || g.Type == "mouseup" || held == 1 {
			button = proto.InputMouseButtonLeft
		}
		if g.Button != 0 {
			return nil
		}
		return proto.InputDispatchMouseEvent{
			Type: kind, X: g.X, Y: g.Y, DeltaX: g.DeltaX, DeltaY: g.DeltaY, Modifiers: g.Modifiers, Button: button, Buttons: &held, ClickCount: g.Clicks,
		}.Call(c)
	}
	key := proto.InputDispatchKeyEvent{Key: g.Key, Code: g.Code, WindowsVirtualKeyCode: g.KeyCode, Modifiers: g.Modifiers}
	switch g.Type {
	case "paste":
		return paste(c, g.Text)
	case "text":
		return proto.InputInsertText{Text: g.Text}.Call(c)
	case "keyup":
		key.Type = proto.InputDispatchKeyEventTypeKeyUp
	case "keydown":
		key.Type = proto.InputDispatchKeyEventTypeKeyDown
		switch {
		case g.Modifiers&controlOrMeta != 0:
			key.Commands = shortcuts[strings.ToLower(g.Key)]
		case g.Key == "Enter":
			key.Text = "\r"
		case utf8.RuneCountInString(g.Key) == 1:
			key.Text = g.Key
		}
	default:
		return nil
	}
	return key.Call(c)
}
