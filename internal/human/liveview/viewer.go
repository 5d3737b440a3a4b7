package liveview

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/websocket"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/tab"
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
	evict func()
}

// status is what the viewer's page shows around the picture.
type status struct {
	State       intervention.State  `json:"state"`
	Reason      intervention.Reason `json:"reason"`
	Summary     string              `json:"summary"`
	Advice      string              `json:"advice"`
	PageText    string              `json:"pageText"`
	Blocked     string              `json:"blocked"`
	Address     string              `json:"address"`
	SecondsLeft int                 `json:"secondsLeft"`
	Width       float64             `json:"width"`
	Height      float64             `json:"height"`
	// HasPopup says that the tab has one open, and Popup that the picture is of that.
	HasPopup bool `json:"hasPopup"`
	Popup    bool `json:"popup"`
	// Refuted says that Done was pressed too early, and nothing has happened since.
	Refuted bool `json:"refuted"`
	// Credentials says that the page is an HTTP challenge.
	Credentials bool `json:"credentials"`
	// Dialog has no Kind unless one is open.
	Dialog tab.Dialog `json:"dialog"`
}

// replaced is the last state that a viewer is sent when a newer one has come.
const replaced intervention.State = "replaced"

// viewer is one connection to a view.
type viewer struct {
	*view
	socket *websocket.Conn
	sent   status
	// changed wakes the picture's loop.
	changed chan struct{}

	choices sync.Mutex
	// behind is the popup that the human has left for its opener.
	behind *dom.Page
	// refutedAt is the place at which Done was refuted, until the human acts again.
	refutedAt string
	// screen is the room that a small viewer has for the tab. It is zero for a viewer that can show all of it.
	screen devtools.Size
}

// front is the page that the human sees and uses.
func (w *viewer) front(ctx context.Context) *dom.Page {
	front := w.page.Frontmost(ctx)
	w.choices.Lock()
	defer w.choices.Unlock()
	if front == w.behind {
		return w.page
	}
	return front
}

func (w *viewer) choose(change func()) {
	w.choices.Lock()
	change()
	w.choices.Unlock()
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// place changes whenever the human gets anywhere.
func (w *viewer) place() string {
	d := w.page.Document()
	return fmt.Sprint(d.Generation, d.URL, w.request.Challenge().Kind)
}

func (v *view) serve(socket *websocket.Conn) {
	ctx, leave := context.WithCancel(v.request.Life())
	defer leave()
	var evicted atomic.Bool
	v.mu.Lock()
	if v.evict != nil {
		v.evict()
	}
	v.evict = func() {
		evicted.Store(true)
		leave()
	}
	v.mu.Unlock()
	v.watching.Lock()
	defer v.watching.Unlock()
	v.scope.LogEvent("live_view_opened", guard.Outcome{Provider: v.request.Provider})

	w := &viewer{view: v, socket: socket, changed: make(chan struct{}, 1)}
	go func() {
		defer leave()
		w.listen(ctx)
	}()
	for ctx.Err() == nil && w.show(ctx, w.front(ctx)) == nil {
	}
	last := w.sent
	if last.State = v.request.State(); evicted.Load() {
		last.State = replaced
	}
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
	var fitted *devtools.Size
	for next := w.sent; ; {
		var frame dom.ScreencastFrame
		select {
		case <-ctx.Done():
			return nil
		case frame = <-frames:
			next.Width, next.Height, frameGeneration = frame.Width, frame.Height, front.Document().Generation
			count, latest = count+1, time.Now()
		case <-w.changed:
		case <-tick.C:
			// A screencast that begins between two documents may fail, or never get a frame. The browser also drops
			// frames while others are unacknowledged, even the last. A new screencast sends that one.
			isStale := castErr != nil || frameGeneration != front.Document().Generation && time.Since(started) > time.Second ||
				(count > framesInFlight || fitted != nil && fitted.Width != 0 && float64(fitted.Width) != float64(next.Width)) && time.Since(latest) > 2*statusInterval
			if isStale && front.OpenDialog() == nil {
				return nil
			}
		}
		if w.front(ctx) != front {
			return nil
		}
		if screen := w.describe(ctx, front, &next); (fitted == nil || *fitted != screen) && next.Dialog.Kind == "" {
			fitted, _ = &screen, front.FitViewer(ctx, screen)
		}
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

// describe brings a status up to date, and returns the viewer's screen.
func (w *viewer) describe(ctx context.Context, front *dom.Page, s *status) devtools.Size {
	notice, d := w.request.Notice(), front.Document()
	s.State, s.Reason, s.PageText, s.SecondsLeft = notice.State, notice.Reason, notice.PageText, notice.SecondsLeft
	s.Summary, s.Advice, s.Address, s.Credentials = w.request.Summary(), w.request.Advice(), d.URL, d.AsksForCredentials()
	s.HasPopup, s.Popup, s.Dialog, s.Blocked = w.page.Frontmost(ctx) != w.page, front != w.page, tab.Dialog{}, ""
	if open := cmp.Or(front.OpenDialog(), w.page.OpenDialog()); open != nil {
		s.Dialog = *open
	}
	if hosts, commands := w.request.Remedy(); hosts != "" {
		s.Blocked = fmt.Sprintf("The policy has blocked %s. If the page needs that, run %s, and then press Reload.", hosts, commands)
	}
	place := w.place()
	w.choices.Lock()
	defer w.choices.Unlock()
	s.Refuted = w.refutedAt == place
	return w.screen
}

func (w *viewer) send(next status) error {
	_ = w.socket.SetWriteDeadline(time.Now().Add(writeTimeout))
	if next == w.sent {
		return nil
	}
	w.sent = next
	return websocket.JSON.Send(w.socket, next)
}
