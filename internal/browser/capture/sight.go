package capture

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
)

// span is a stretch of time. One that has not ended has no to.
type span struct{ from, to time.Time }

func (s span) meets(from, to time.Time) bool {
	return !to.Before(s.from) && (s.to.IsZero() || !from.After(s.to))
}

// pending is a time in which the human had a tab. Events are held against it by their own clock, as they may come late.
type pending struct {
	span
	ours bool
}

// Suspend keeps nothing until wait ends. If the tab that the human has is not ours, that holds
// only for service workers, which all tabs of a site share.
func (in *Recorder) Suspend(wait context.Context, ours bool) {
	h := &pending{span{from: time.Now()}, ours}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.holds = append(in.holds, h)
	context.AfterFunc(wait, func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		h.to = time.Now()
	})
}

// The methods below are called with the inspector locked.

func (in *Recorder) wasHumans(from, to time.Time, shared bool) bool {
	return slices.ContainsFunc(in.holds, func(h *pending) bool { return (h.ours || shared) && h.meets(from, to) })
}

func isShared(target tab.Target) bool {
	return target.Kind == "service_worker" || target.Kind == "shared_worker"
}

// sight is what a watcher knows of where a tab's events come from.
type sight struct {
	frames map[proto.PageFrameID]string
	worlds map[worldID]world
	hosts  map[tab.FrameHost]string
	// closed are the times at which the tab showed a page that the policy would not open.
	closed []span

	verdicts map[string]bool
	judged   time.Time
}

type worldID struct {
	host tab.FrameHost
	id   int
}

type world struct {
	origin string
	frame  proto.PageFrameID
}

func newSight() sight {
	return sight{frames: map[proto.PageFrameID]string{}, worlds: map[worldID]world{}, hosts: map[tab.FrameHost]string{}, verdicts: map[string]bool{}}
}

func (w *watcher) trackSight(from tab.Target, event *cdp.Event) {
	moved := func(frame proto.PageFrameID, address string) {
		remember(w.frames, frame, address)
		if from.Kind == "iframe" && w.tab.HostOf(frame, tab.FrameHost{}) == from.Host {
			remember(w.hosts, from.Host, address)
		}
		if frame == w.tab.FrameID() {
			clear(w.verdicts)
			w.noteWhetherClosed()
		}
	}
	on(event, "Page.frameNavigated", func(e *proto.PageFrameNavigated) { moved(e.Frame.ID, e.Frame.URL+e.Frame.URLFragment) })
	on(event, "Page.navigatedWithinDocument", func(e *proto.PageNavigatedWithinDocument) { moved(e.FrameID, e.URL) })
	on(event, "Runtime.executionContextCreated", func(e *struct {
		Context struct {
			ID      int
			Origin  string
			AuxData struct{ FrameID proto.PageFrameID }
		}
	}) {
		remember(w.worlds, worldID{from.Host, e.Context.ID}, world{e.Context.Origin, e.Context.AuxData.FrameID})
	})
}

func (w *watcher) noteWhetherClosed() {
	last := len(w.closed) - 1
	switch wasClosed, open := last >= 0 && w.closed[last].to.IsZero(), w.showsOpenPage(); {
	case wasClosed && open:
		w.closed[last].to = time.Now()
	case !wasClosed && !open && last >= maxEntries:
		w.closed[last].to = time.Time{}
	case !wasClosed && !open:
		w.closed = append(w.closed, span{from: time.Now()})
	}
}

func (w *watcher) showsOpenPage() bool {
	d := w.tab.Document()
	return !d.SignIn && w.opens(d.URL)
}

// wasPrivate reports whether the tab was the human's, or on a closed page, at any time between two.
func (w *watcher) wasPrivate(from, to time.Time) bool {
	return w.wasHumans(from, to, false) || slices.ContainsFunc(w.closed, func(s span) bool { return s.meets(from, to) })
}

// opens forgets its answers each second, because a custom rule may go by the time.
func (w *watcher) opens(address string) bool {
	if time.Since(w.judged) > time.Second {
		w.judged = time.Now()
		clear(w.verdicts)
	}
	open, known := w.verdicts[address]
	if !known {
		open = w.tab.MayOpen(address)
		remember(w.verdicts, address, open)
	}
	return open
}

// source says where something that happened at a time is from, and whether it may be kept. The
// first web address among those given is its frame's; a frame with none has its host's.
func (w *watcher) source(from tab.Target, at time.Time, addresses ...string) (Source, bool) {
	d := w.tab.Document()
	s := Source{Page: d.URL, Frame: d.URL, Load: d.Generation, tab: w.tab}
	for _, address := range append(addresses, w.hosts[from.Host], from.URL) {
		if address = strings.TrimPrefix(address, "blob:"); isWebAddress(address) {
			s.Frame = address
			break
		}
	}
	return s, !w.wasHumans(at, at, isShared(from)) && w.showsOpenPage() && w.opens(s.Frame)
}

func isWebAddress(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

// originOf returns the scheme and authority of an address as the browser wrote it.
func originOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	return scheme + "://" + rest
}
