// Package inspect follows what a session's pages do: their console and requests, routes that
// intercept those, recordings and metrics. It keeps nothing from the time that a tab is the
// human's, nor from a page that the policy would not open.
package capture

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
)

// Recorder serves one session. It is safe for concurrent use, but routes and recordings are
// for whoever has the session's turn.
type Recorder struct {
	life context.Context

	// mu also guards the watchers, routes and recordings. It is never held over a call to the browser.
	mu        sync.Mutex
	watchers  map[*tab.Tab]*watcher
	holds     []*pending
	messages  ring[*Message]
	requests  ring[*Request]
	routes    []*route
	lastRoute int
	archive   *archive
	recorders map[Kind]*recording
}

// New returns an inspector, whose unfinished recordings are thrown away when life ends.
func New(life context.Context) *Recorder {
	in := &Recorder{life: life, watchers: map[*tab.Tab]*watcher{}, recorders: map[Kind]*recording{}}
	context.AfterFunc(life, in.discardRecordings)
	return in
}

// watcher follows one tab.
type watcher struct {
	*Recorder
	tab *tab.Tab
	sight
	open      map[proto.NetworkRequestID]*Request
	early     map[proto.NetworkRequestID]headerMap // wire headers that came before their request
	routed    map[proto.NetworkRequestID]int       // routes that took a request before it was heard of
	addresses map[string]bool                      // that the tab is known to have asked for
	logged    int
}

// Watch follows a tab from now on. A tab that cannot be asked has gone, which its next use reports.
func (in *Recorder) Watch(ctx context.Context, t *tab.Tab) {
	w := &watcher{
		Recorder: in, tab: t, sight: newSight(), routed: map[proto.NetworkRequestID]int{},
		open: map[proto.NetworkRequestID]*Request{}, early: map[proto.NetworkRequestID]headerMap{}, addresses: map[string]bool{},
	}
	in.mu.Lock()
	for other := range in.watchers {
		if other.Err() != nil {
			delete(in.watchers, other)
		}
	}
	in.watchers[t] = w
	in.mu.Unlock()
	t.Observe(w)
	w.Prepare(t.BackgroundClient(context.WithoutCancel(ctx), tab.FrameHost{}), t.Targets()[0])
	for _, target := range t.Targets()[1:] {
		go w.Prepare(t.BackgroundClient(in.life, target.Host), target)
	}
}

// Prepare turns on what a target has to tell.
func (w *watcher) Prepare(c proto.Client, target tab.Target) {
	steps := []func(proto.Client) error{proto.RuntimeEnable{}.Call, proto.LogEnable{}.Call}
	switch target.Kind {
	case "page":
		steps = append(steps, addEarlyScripts)
	case "iframe":
		steps = append(steps, proto.PageEnable{}.Call)
	}
	w.mu.Lock()
	if len(w.routes) > 0 {
		steps = append(steps, interception(target, true)...)
	}
	w.mu.Unlock()
	together(c, steps)
}

// together sends commands without waiting for each other's replies. A target that refuses one lacks that feature.
func together(c proto.Client, steps []func(proto.Client) error) {
	var all sync.WaitGroup
	for _, step := range steps {
		all.Go(func() { _ = step(c) })
	}
	all.Wait()
}

// HandleEvent takes in one event.
func (w *watcher) HandleEvent(from tab.Target, event *cdp.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trackSight(from, event)
	w.trackConsole(from, event)
	w.trackRequests(from, event)
	on(event, "Fetch.requestPaused", func(e *pausedRequest) { go w.intercept(from, e) })
}

// on calls handle if the event has that name.
func on[E any](event *cdp.Event, name string, handle func(*E)) {
	if event.Method != name {
		return
	}
	if e := new(E); json.Unmarshal(event.Params, e) == nil {
		handle(e)
	}
}

// Source says where an entry of a log came from.
type Source struct {
	// Page is the address of the tab's page at the time, and Frame that of the frame or worker.
	Page, Frame string
	// Load is the Serial of the tab's document.
	Load int

	tab *tab.Tab
}

// clip cuts a text to at most so many bytes, and marks the cut.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	for most > 0 && !utf8.RuneStart(text[most]) {
		most--
	}
	return strings.Clone(text[:most]) + "…"
}

// remember adds to a map that a page could otherwise grow without end.
func remember[K comparable, V any](known map[K]V, key K, value V) {
	const most = 4096
	if len(known) >= most {
		clear(known)
	}
	known[key] = value
}
