package liveview

import (
	"context"
	"sync"
	"time"

	"golang.org/x/net/websocket"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/rawinput"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/intervention"
)

const (
	statusInterval = 200 * time.Millisecond
	writeTimeout   = 10 * time.Second
	framesInFlight = 2
)

// view is one waiting tab. It has one viewer at a time, the newest.
type view struct {
	request *human.Request
	page    *dom.Page
	scope   *guard.Scope

	watching sync.Mutex

	mu    sync.Mutex
	evict context.CancelFunc
}

// status is what the viewer's page shows around the picture.
type status struct {
	State       intervention.State  `json:"state"`
	Reason      intervention.Reason `json:"reason"`
	Summary     string              `json:"summary"`
	Advice      string              `json:"advice"`
	PageText    string              `json:"pageText"`
	Address     string              `json:"address"`
	Popup       bool                `json:"popup"`
	SecondsLeft int                 `json:"secondsLeft"`
	Width       float64             `json:"width"`
	Height      float64             `json:"height"`
	// Refuted counts the times that Done was pressed with the challenge still there.
	Refuted int `json:"refuted"`
}

// viewer is one connection to a view.
type viewer struct {
	*view
	socket  *websocket.Conn
	refuted chan struct{}
	sent    status
}

func (v *view) serve(socket *websocket.Conn) {
	ctx, leave := context.WithCancel(v.request.Life())
	defer leave()
	v.mu.Lock()
	if v.evict != nil {
		v.evict()
	}
	v.evict = leave
	v.mu.Unlock()
	v.watching.Lock()
	defer v.watching.Unlock()

	v.scope.LogEvent("live_view_opened", guard.Outcome{Provider: v.request.Provider})
	w := &viewer{view: v, socket: socket, refuted: make(chan struct{}, 1)}
	go func() {
		defer leave()
		w.listen(ctx)
	}()
	for ctx.Err() == nil && w.show(ctx, v.page.Frontmost(ctx)) == nil {
	}
	last := w.sent
	last.State = v.request.State()
	_ = w.send(last)
}

// show streams frames of a page until another comes in front of it. An error means that the viewer has gone.
func (w *viewer) show(ctx context.Context, front *dom.Page) error {
	frames, stop, castErr := front.Screencast(ctx)
	defer stop()
	tick := time.NewTicker(statusInterval)
	defer tick.Stop()
	started, frameGeneration := time.Now(), -1
	count, latest := 0, started
	for next := w.sent; ; {
		var frame dom.ScreencastFrame
		select {
		case <-ctx.Done():
			return nil
		case frame = <-frames:
			next.Width, next.Height, frameGeneration = frame.Width, frame.Height, front.Document().Generation
			count, latest = count+1, time.Now()
		case <-w.refuted:
			next.Refuted++
		case <-tick.C:
			// A screencast that begins between two documents may fail, or never get a frame.
			if castErr != nil || w.page.Frontmost(ctx) != front || frameGeneration != front.Document().Generation && time.Since(started) > time.Second {
				return nil
			}
			// The browser drops frames while others are unacknowledged, even the last. A new screencast sends that
			// one.
			if count > framesInFlight && time.Since(latest) > 2*statusInterval {
				return nil
			}
		}
		notice := w.request.Notice()
		next.State, next.Reason, next.PageText, next.SecondsLeft = notice.State, notice.Reason, notice.PageText, notice.SecondsLeft
		next.Summary, next.Advice, next.Address, next.Popup = w.request.Summary(), advice(w.request.Challenge()), front.Document().URL, front != w.page
		if err := w.send(next); err != nil {
			return err
		}
		if frame.JPEG != nil {
			if err := websocket.Message.Send(w.socket, frame.JPEG); err != nil {
				return err
			}
		}
	}
}

func (w *viewer) send(next status) error {
	_ = w.socket.SetWriteDeadline(time.Now().Add(writeTimeout))
	if next == w.sent {
		return nil
	}
	w.sent = next
	return websocket.JSON.Send(w.socket, next)
}

func (w *viewer) listen(ctx context.Context) {
	for {
		var g rawinput.Gesture
		if websocket.JSON.Receive(w.socket, &g) != nil || ctx.Err() != nil {
			return
		}
		switch g.Type {
		case "cancel":
			w.request.Cancel()
		case "done":
			if _ = w.request.Complete(ctx); ctx.Err() == nil {
				select {
				case w.refuted <- struct{}{}:
				default:
				}
			}
		default:
			_ = rawinput.Forward(w.page.Frontmost(ctx).Client(ctx), g) // input during a navigation is lost, as in any browser
		}
	}
}

func advice(c intervention.Challenge) string {
	switch {
	case c.Refused:
		return "Trying again here will not help. Cancel, and sign in with: webpuppet-mcp login PROVIDER"
	case c.Reason == intervention.RateLimit:
		return "There is nothing to solve. Cancel, and ask again when the limit has reset."
	case c.Reason == intervention.Paused:
		return "Use the page below as you like. Done lets the agent go on."
	}
	return "Deal with it in the page below. Work goes on by itself as soon as the way is clear."
}
