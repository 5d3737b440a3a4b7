package page

import (
	"context"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/policy"
)

const obstaclePatience = 2 * time.Second

// Aim is a click that has been checked and admitted, but not yet made.
type Aim struct {
	X, Y       float64
	Role, Name string
	Obstacle   string
	Cover      string
}

// Aim waits until an element is steady and can be hit, and asks for the operation on it.
func (p *Page) Aim(ctx context.Context, scope *gate.Scope, operation policy.Operation, scripts *Scripts, element Handle, what string) (Aim, error) {
	var last Aim
	for deadline := time.Now().Add(obstaclePatience); ; {
		var aim Aim
		if err := p.Run(ctx, scripts, "aimAt", &aim, element); err != nil {
			return Aim{}, err
		}
		late := time.Now().After(deadline)
		if aim.Obstacle == "" && (aim == last || late) {
			return aim, scope.Admit(ctx, policy.Request{
				Operation: operation, URL: p.Document().URL, Provider: p.Provider(), Element: policy.Element{Role: aim.Role, Name: aim.Name},
			})
		}
		if late {
			return Aim{}, fault.New(fault.NotActionable, "%s %s", what, aim.Obstacle).Quoting(aim.Cover)
		}
		last = aim
		if err := Pause(ctx, 20*time.Millisecond); err != nil {
			return Aim{}, err
		}
	}
}

// Click sends a trusted click.
func (p *Page) Click(ctx context.Context, aim Aim) error {
	press := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMousePressed, X: aim.X, Y: aim.Y, Button: proto.InputMouseButtonLeft, ClickCount: 1}
	release := press
	release.Type = proto.InputDispatchMouseEventTypeMouseReleased
	move := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMouseMoved, X: aim.X, Y: aim.Y}
	for _, event := range []proto.InputDispatchMouseEvent{move, press, release} {
		if err := event.Call(p.Client(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// Key is a key that can be pressed.
type Key struct {
	name, text string
	code       int
}

// The keys.
var (
	Enter     = Key{"Enter", "\r", 13}
	Escape    = Key{"Escape", "", 27}
	Backspace = Key{"Backspace", "", 8}
)

// Press sends a trusted key press to the focused element.
func (p *Page) Press(ctx context.Context, key Key) error {
	down := proto.InputDispatchKeyEvent{
		Type: proto.InputDispatchKeyEventTypeKeyDown, Key: key.name, Code: key.name, Text: key.text, WindowsVirtualKeyCode: key.code,
	}
	up := down
	up.Type, up.Text = proto.InputDispatchKeyEventTypeKeyUp, ""
	if err := down.Call(p.Client(ctx)); err != nil {
		return err
	}
	return up.Call(p.Client(ctx))
}

// InsertText replaces the selection in one trusted step. A newline in it is no Enter key.
func (p *Page) InsertText(ctx context.Context, text string) error {
	return proto.InputInsertText{Text: text}.Call(p.Client(ctx))
}
