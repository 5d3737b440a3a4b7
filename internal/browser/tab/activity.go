package tab

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
)

// Events is what has happened in a tab that its document does not show.
type Events struct {
	// Dialogs are those that were dismissed because no agent was there to answer them.
	Dialogs   []Dialog
	Downloads []Download
	// RefusedPopup is the denial of a page in a window that the tab opened.
	RefusedPopup error
	FileChooser  bool
	// Windows counts the windows that the tab's app has opened.
	Windows int
}

// activity tracks a tab's pending requests and its events. The tab's lock guards it.
type activity struct {
	events        Events
	awaited       map[string]awaited
	downloadBegan time.Time
	saved         []Download // oldest first
	// navigating says that the main frame is loading.
	navigating bool
}

// awaited is a request, a window or a page. answered is zero until a request has its response.
type awaited struct{ asked, answered time.Time }

// putBounded sets a key of a map, which it first empties if that has reached the limit.
func putBounded[K comparable, V any](m map[K]V, limit int, key K, value V) {
	if len(m) >= limit {
		clear(m)
	}
	m[key] = value
}

func appendRecent[T any](list []T, item T) []T {
	const most = 10
	return append(list[max(0, len(list)-most+1):], item)
}

// TakeEvents returns what has happened since it was last called. A download is repeated until it has ended.
func (t *Tab) TakeEvents() Events {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := t.events
	taken.Windows = int(t.browser.newWindows.Swap(0))
	t.events = Events{Downloads: slices.DeleteFunc(slices.Clone(taken.Downloads), func(d Download) bool { return d.Ended })}
	return taken
}

// These keys of Tab.awaited are not request ids.
const (
	awaitedWindow = "window"
	awaitedPage   = "page"
)

// trackActivity is called with the tab locked, for its own events and those of its frames.
func (t *Tab) trackActivity(event *cdp.Event) {
	expect := func(key string) { putBounded(t.awaited, maxHosts, key, awaited{asked: time.Now()}) }
	devtools.On(event, func(e *devtools.RequestSent) {
		t.Refusals.countRequest(e.Request.URL)
		if devtools.IsFetch(e.Type) || e.Type == proto.NetworkResourceTypeScript || e.Type == proto.NetworkResourceTypeDocument {
			expect(string(e.RequestID))
		}
	})
	devtools.On(event, func(e *proto.NetworkWebSocketCreated) { t.Refusals.countRequest(e.URL) })
	devtools.On(event, func(e *devtools.ResponseReceived) {
		if e.Response.MIMEType == "text/event-stream" || e.Type == proto.NetworkResourceTypeDocument || e.Response.Status == 204 {
			delete(t.awaited, string(e.RequestID))
		} else if request, ok := t.awaited[string(e.RequestID)]; ok {
			// A body that the page never reads never finishes.
			t.awaited[string(e.RequestID)] = awaited{request.asked, time.Now()}
		}
	})
	devtools.On(event, func(e *proto.NetworkLoadingFinished) { delete(t.awaited, string(e.RequestID)) })
	devtools.On(event, func(e *proto.NetworkLoadingFailed) { delete(t.awaited, string(e.RequestID)) })
	devtools.On(event, func(e *proto.PageFrameAttached) { putBounded(t.frameIDs, maxHosts, e.FrameID, true) })
	devtools.On(event, func(*proto.PageWindowOpen) { expect(awaitedWindow) })
	devtools.On(event, func(e *proto.PageFrameRequestedNavigation) {
		if e.Disposition != proto.PageClientNavigationDispositionCurrentTab {
			expect(awaitedWindow)
		} else if e.FrameID == t.FrameID() {
			expect(awaitedPage)
		}
	})
	devtools.On(event, func(e *proto.PageFrameStartedLoading) {
		if e.FrameID == t.FrameID() {
			expect(awaitedPage)
			t.navigating = true
			t.changed.Notify()
		}
	})
	devtools.On(event, func(e *proto.PageFrameStoppedLoading) {
		if e.FrameID == t.FrameID() {
			t.navigating = false
			delete(t.awaited, awaitedPage)
			t.changed.Notify()
		}
	})
	devtools.On(event, func(e *proto.PageFileChooserOpened) {
		select {
		case t.chooser <- e.BackendNodeID:
		default:
			t.events.FileChooser = true
		}
	})
}

// Pending counts the fetches, scripts, frames, windows and downloads that began after since and have not finished.
// leaving says that a navigation is in progress.
func (t *Tab) Pending(since time.Time) (count int, leaving bool) {
	const bodyTimeout, windowTimeout = 300 * time.Millisecond, time.Second
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.awaited, func(key string, a awaited) bool {
		return a.asked.Before(since) || !a.answered.IsZero() && time.Since(a.answered) > bodyTimeout || key == awaitedWindow && time.Since(a.asked) > windowTimeout
	})
	_, leaving = t.awaited[awaitedPage]
	count = len(t.awaited)
	if slices.ContainsFunc(t.events.Downloads, func(d Download) bool { return !d.Ended && t.downloadBegan.After(since) }) {
		count++
	}
	return count, leaving
}

// HasDownloaded reports whether a finished download is waiting for TakeEvents.
func (t *Tab) HasDownloaded() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.events.Downloads, func(d Download) bool { return d.Ended })
}

// WindowWasRefused reports whether a refused popup is waiting for TakeEvents.
func (t *Tab) WindowWasRefused() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.events.RefusedPopup != nil
}

// ForgetRefusal is called before an action, so that LoadError reports only what that action tried to open.
func (t *Tab) ForgetRefusal() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.document.Refused, t.events.RefusedPopup = nil, nil
}

const startTimeout = 2 * time.Second

// AwaitNavigation waits until a navigation that the page began has loaded a document or ended without one.
func (t *Tab) AwaitNavigation(ctx context.Context, from Document) {
	ctx, cancel := context.WithTimeout(ctx, t.browser.Timeout)
	defer cancel()
	ended := func() bool {
		_, leaving := t.awaited[awaitedPage]
		return !leaving || t.dialog != nil || t.document.Refused != nil
	}
	// No event reports a navigation that a script cancels before it begins.
	if t.awaitWithin(ctx, startTimeout, func() bool { return ended() || t.navigating || t.document.Generation != from.Generation }) == nil {
		_ = t.await(ctx, func() bool { return ended() || t.document.Generation != from.Generation && t.document.Parsed })
		_ = t.awaitWithin(ctx, loadGrace, ended)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.awaited, awaitedPage)
}

// tabsWithFrame returns the tab that has a frame, itself or in a popup. For no frame it returns all.
func (b *Connection) tabsWithFrame(frame proto.PageFrameID) (tabs []*Tab) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t := b.byTarget[proto.TargetTargetID(frame)]; t != nil {
		return []*Tab{t}
	}
	for target, t := range b.byTarget {
		t.mu.Lock()
		if t.target == target && (frame == "" || t.frameIDs[frame]) {
			tabs = append(tabs, t)
		}
		t.mu.Unlock()
	}
	return tabs
}
