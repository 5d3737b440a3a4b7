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

// span is a time interval. to is zero until it has ended.
type span struct{ from, to time.Time }

func (s span) overlaps(from, to time.Time) bool {
	return !to.Before(s.from) && (s.to.IsZero() || !from.After(s.to))
}

// suspension is an interval in which the human had a tab. Events are compared with it by their own timestamps, as
// they may arrive late.
type suspension struct {
	span
	ours bool
}

// Suspend records nothing until wait ends. If the human's tab is not in this session (ours is false), that applies
// only to service workers, which all tabs of a site share.
func (rec *Recorder) Suspend(wait context.Context, ours bool) {
	h := &suspension{span{from: time.Now()}, ours}
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.suspensions = append(rec.suspensions, h)
	context.AfterFunc(wait, func() {
		rec.mu.Lock()
		defer rec.mu.Unlock()
		h.to = time.Now()
	})
}

// The methods below are called with the Recorder locked.

func (rec *Recorder) wasSuspended(from, to time.Time, shared bool) bool {
	return slices.ContainsFunc(rec.suspensions, func(h *suspension) bool { return (h.ours || shared) && h.overlaps(from, to) })
}

func isShared(target tab.Target) bool {
	return target.Kind == "service_worker" || target.Kind == "shared_worker"
}

// visibility tracks where a tab's events come from, to decide which may be recorded.
type visibility struct {
	frames map[proto.PageFrameID]string
	worlds map[worldID]world
	hosts  map[tab.FrameHost]string
	// denied are the intervals in which the tab showed a page that the policy would not open.
	denied []span

	verdicts  map[string]bool
	checkedAt time.Time
}

type worldID struct {
	host tab.FrameHost
	id   int
}

type world struct {
	origin string
	frame  proto.PageFrameID
}

func newVisibility() visibility {
	return visibility{frames: map[proto.PageFrameID]string{}, worlds: map[worldID]world{}, hosts: map[tab.FrameHost]string{}, verdicts: map[string]bool{}}
}

func (w *watcher) trackVisibility(from tab.Target, event *cdp.Event) {
	moved := func(frame proto.PageFrameID, address string) {
		putBounded(w.frames, frame, address)
		if from.Kind == "iframe" && w.tab.HostOf(frame, tab.FrameHost{}) == from.Host {
			putBounded(w.hosts, from.Host, address)
		}
		if frame == w.tab.FrameID() {
			clear(w.verdicts)
			w.updateDenied()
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
		putBounded(w.worlds, worldID{from.Host, e.Context.ID}, world{e.Context.Origin, e.Context.AuxData.FrameID})
	})
}

func (w *watcher) updateDenied() {
	last := len(w.denied) - 1
	switch wasDenied, open := last >= 0 && w.denied[last].to.IsZero(), w.showsAllowedPage(); {
	case wasDenied && open:
		w.denied[last].to = time.Now()
	case !wasDenied && !open && last >= maxEntries:
		w.denied[last].to = time.Time{}
	case !wasDenied && !open:
		w.denied = append(w.denied, span{from: time.Now()})
	}
}

func (w *watcher) showsAllowedPage() bool {
	d := w.tab.Document()
	return !d.SignIn && w.mayOpen(d.URL)
}

// wasPrivate reports whether the human had the tab, or it showed a denied page, at any time in an interval.
func (w *watcher) wasPrivate(from, to time.Time) bool {
	return w.wasSuspended(from, to, false) || slices.ContainsFunc(w.denied, func(s span) bool { return s.overlaps(from, to) })
}

// mayOpen caches its answers for only a second, because a custom rule may depend on the time.
func (w *watcher) mayOpen(address string) bool {
	if time.Since(w.checkedAt) > time.Second {
		w.checkedAt = time.Now()
		clear(w.verdicts)
	}
	open, known := w.verdicts[address]
	if !known {
		open = w.tab.MayOpen(address)
		putBounded(w.verdicts, address, open)
	}
	return open
}

// source says where an event came from, and whether it may be kept. The frame's address is the first web address
// among those given, or else its host's.
func (w *watcher) source(from tab.Target, at time.Time, addresses ...string) (Source, bool) {
	d := w.tab.Document()
	s := Source{Page: d.URL, Frame: d.URL, Load: d.Generation, tab: w.tab}
	for _, address := range append(addresses, w.hosts[from.Host], from.URL) {
		if address = strings.TrimPrefix(address, "blob:"); isWebAddress(address) {
			s.Frame = address
			break
		}
	}
	return s, !w.wasSuspended(at, at, isShared(from)) && w.showsAllowedPage() && w.mayOpen(s.Frame)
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
