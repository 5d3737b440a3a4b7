// Package capture records what a session's pages do: console messages, requests, traces, HARs and videos. It also
// intercepts requests by route. It keeps nothing from while the human has a tab, nor from a page that the policy
// would not open.
package capture

import (
	"context"
	_ "embed" // for the scripts
	"encoding/json"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/ring"
)

// These bound each log.
const maxEntries, maxLogBytes = 1000, 8 << 20

// Recorder serves one session. It is safe for concurrent use, but changing routes and recordings needs the
// session's lock.
type Recorder struct {
	life context.Context

	// mu also guards the watchers, routes and recordings. It is never held over a call to the browser.
	mu          sync.Mutex
	watchers    map[*tab.Tab]*watcher
	suspensions []*suspension
	messages    ring.Log[*Message]
	requests    ring.Log[*Request]
	routes      []*route
	lastRoute   int
	archive     *archive
	recorders   map[Kind]*recording
}

// New returns a Recorder, whose unfinished recordings are discarded when life ends.
func New(life context.Context) *Recorder {
	rec := &Recorder{life: life, watchers: map[*tab.Tab]*watcher{}, recorders: map[Kind]*recording{}}
	context.AfterFunc(life, rec.discardRecordings)
	return rec
}

// watcher follows one tab.
type watcher struct {
	*Recorder
	tab *tab.Tab
	visibility
	open      map[proto.NetworkRequestID]*Request
	early     map[proto.NetworkRequestID]headerMap // wire headers that came before their request
	routed    map[proto.NetworkRequestID]int       // routes that matched before the request's own event arrived
	addresses map[string]bool                      // the addresses that the tab has requested
	logged    int
}

// Watch starts following a tab. It ignores errors: they mean that the tab has gone, which its next use reports.
func (rec *Recorder) Watch(ctx context.Context, t *tab.Tab) {
	w := &watcher{
		Recorder: rec, tab: t, visibility: newVisibility(), routed: map[proto.NetworkRequestID]int{},
		open: map[proto.NetworkRequestID]*Request{}, early: map[proto.NetworkRequestID]headerMap{}, addresses: map[string]bool{},
	}
	rec.mu.Lock()
	for other := range rec.watchers {
		if other.Err() != nil {
			delete(rec.watchers, other)
		}
	}
	rec.watchers[t] = w
	rec.mu.Unlock()
	t.Observe(w)
	w.Prepare(t.BackgroundClient(context.WithoutCancel(ctx), tab.FrameHost{}), t.Targets()[0])
	for _, target := range t.Targets()[1:] {
		go w.Prepare(t.BackgroundClient(rec.life, target.Host), target)
	}
}

// Prepare enables the DevTools domains whose events are recorded.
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
	sendAll(c, steps)
}

// sendAll sends commands concurrently. It ignores errors: a target that refuses a command lacks that feature.
func sendAll(c proto.Client, steps []func(proto.Client) error) {
	var all sync.WaitGroup
	for _, step := range steps {
		all.Go(func() { _ = step(c) })
	}
	all.Wait()
}

// HandleEvent records one event.
func (w *watcher) HandleEvent(from tab.Target, event *cdp.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trackVisibility(from, event)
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
	// Load is the Generation of the tab's document.
	Load int

	tab *tab.Tab
}

// Truncate cuts a text to at most limit bytes, and marks the cut.
func Truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return strings.Clone(text[:limit]) + "…"
}

// putBounded adds to a map that a page could otherwise grow without bound. A full map is cleared.
func putBounded[K comparable, V any](known map[K]V, key K, value V) {
	const limit = 4096
	if len(known) >= limit {
		clear(known)
	}
	known[key] = value
}

var (
	//go:embed early/js/interactions.js
	interactionsJS string
	//go:embed early/js/moves.js
	movesJS string
)

// navigationMark is the prefix of the trace entry in which moves.js reports a new address.
const navigationMark = "webpuppet moved "

// addEarlyScripts runs them in the page scripts' isolated world, at the start of each document.
func addEarlyScripts(c proto.Client) error {
	_, err := proto.PageAddScriptToEvaluateOnNewDocument{Source: interactionsJS + movesJS, WorldName: tab.World, RunImmediately: true}.Call(c)
	return err
}
