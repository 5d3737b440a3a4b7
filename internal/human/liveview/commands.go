package liveview

import (
	"context"

	"golang.org/x/net/websocket"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/rawinput"
)

// maxQueued bounds the gestures that wait for a page to load.
const maxQueued = 1024

// command is a gesture for the page, or the use of one of the view's own controls.
type command struct {
	rawinput.Gesture
	Screen devtools.Size
	// Accept and Text answer a dialog.
	Accept bool
	// These answer an HTTP challenge.
	Origin, User, Password string
}

// listen carries out the viewer's commands in order, so that a key which follows Reload or Done waits for the new page.
// Those that free a stopped page go first.
func (w *viewer) listen(ctx context.Context) {
	queue := make(chan command, maxQueued)
	defer close(queue)
	go func() {
		for c := range queue {
			w.carryOut(w.request.Life(), c) // also those that came just before the viewer left
		}
	}()
	for {
		var c command
		if websocket.JSON.Receive(w.socket, &c) != nil || ctx.Err() != nil {
			return
		}
		switch c.Type {
		case "cancel":
			w.request.Cancel()
		case "screen":
			w.choose(func() { w.screen = bounded(c.Screen) })
		case "dialog":
			asking := w.front(ctx)
			if asking.OpenDialog() == nil {
				asking = w.page
			}
			_ = asking.AnswerForHuman(ctx, c.Accept, c.Text)
			w.choose(func() {})
		default:
			select {
			case queue <- c:
			case <-ctx.Done():
			}
		}
	}
}

func bounded(s devtools.Size) devtools.Size {
	if s.Width <= 0 || s.Height <= 0 {
		return devtools.Size{}
	}
	return devtools.Size{Width: min(max(s.Width, 240), 2560), Height: min(max(s.Height, 200), 2560)}
}

// carryOut ignores errors: the picture shows what came of a command, as in any browser.
func (w *viewer) carryOut(ctx context.Context, c command) {
	if ctx.Err() != nil {
		return
	}
	front := w.front(ctx)
	if c.Type != "mousemove" && c.Type != "keyup" && c.Type != "wheel" {
		w.choose(func() { w.refutedAt = "" })
	}
	switch c.Type {
	case "done":
		_ = w.request.Complete(ctx)
		place := w.place()
		w.choose(func() { w.refutedAt = place })
	case "back", "reload":
		_ = front.MoveForHuman(ctx, c.Type == "back")
	case "credentials":
		_ = front.SignInForHuman(ctx, c.Origin, c.User, c.Password)
	case "closePopup":
		if popup := w.page.Frontmost(ctx); popup != w.page {
			w.page.ClosePopup(ctx, popup.Tab)
		}
	case "switch":
		if front == w.page {
			front = nil
		}
		w.choose(func() { w.behind = front })
	default:
		_ = rawinput.Forward(front.Client(ctx), c.Gesture)
	}
}
