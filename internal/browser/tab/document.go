package tab

import (
	"cmp"
	"net/http"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/guard"
)

const maxHosts = 512

// Document is what a tab shows.
type Document struct {
	URL string
	// Requested is the request that led here, before any redirect.
	Requested Request
	// Generation changes whenever the document is replaced.
	Generation int
	Status     int
	Headers    map[string]string // with lower-case names
	IsPDF      bool              // which the browser shows in its viewer
	Parsed     bool
	Loaded     bool
	// Failed is set while the tab shows the browser's or the network gate's error page for URL.
	Failed bool
	// Refused is the denial of the last page that the tab tried to go to.
	Refused error
	// SignIn says that the page is open only as a sign-in page: the agent may not read it.
	SignIn bool
	// Admission allowed this page to open. What the human approved for it applies while it is shown.
	Admission guard.Admission
	// Fetching counts the page's fetches that have had no response yet.
	Fetching int
}

// Request is a page that was asked for.
type Request struct {
	URL    string
	Posted bool
}

// wanted is the page that the agent was after, for when a challenge comes in its place.
type wanted struct {
	Request
	// usable is the last page that had no challenge. settled says that the tab has asked for none since.
	usable  string
	settled bool
}

// NoteUsable records that the tab's page has no challenge.
func (t *Tab) NoteUsable() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wanted = wanted{Request{URL: t.document.URL}, t.document.URL, true}
}

// Wanted returns the first page that the tab has asked for since one that was usable, or else that one. It also returns
// the usable one, which is empty if the agent has opened an address since.
func (t *Tab) Wanted() (_ Request, usable string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return cmp.Or(t.wanted.Request, Request{URL: t.document.URL}), t.wanted.usable
}

// loading is the state of the document that is being loaded.
type loading struct {
	requested   Request
	response    *devtools.Response
	signIn      bool
	admission   guard.Admission
	navigations int // commits and same-document navigations
	fetches     map[proto.NetworkRequestID]time.Time
}

// Document returns the tab's present document.
func (t *Tab) Document() Document {
	t.mu.Lock()
	defer t.mu.Unlock()
	d := t.document
	for _, started := range t.loading.fetches {
		if time.Since(started) < longPoll {
			d.Fetching++
		}
	}
	return d
}

// longPoll is the age past which an unanswered request is taken to be a long poll.
const longPoll = 8 * time.Second

// trackDocument is called with the tab locked.
func (t *Tab) trackDocument(event *cdp.Event) {
	devtools.On(event, func(e *devtools.RequestSent) {
		if devtools.IsFetch(e.Type) && t.loading.fetches != nil && len(t.loading.fetches) < maxHosts {
			t.loading.fetches[e.RequestID] = time.Now()
		}
		if e.Type == proto.NetworkResourceTypeDocument && e.FrameID == t.FrameID() && e.RedirectResponse == nil {
			if t.loading.requested = (Request{e.Request.URL + e.Request.URLFragment, e.Request.Method != http.MethodGet}); t.wanted.settled {
				t.wanted.Request, t.wanted.settled = t.loading.requested, false
			}
		}
	})
	devtools.On(event, func(e *devtools.ResponseReceived) {
		if e.Type == proto.NetworkResourceTypeDocument && e.FrameID == t.FrameID() {
			t.loading.response = &e.Response
		}
		delete(t.loading.fetches, e.RequestID)
	})
	devtools.On(event, func(e *proto.NetworkLoadingFailed) { delete(t.loading.fetches, e.RequestID) })
	devtools.On(event, func(e *proto.PageFrameNavigated) {
		if e.Frame.ParentID == "" {
			t.commit(e.Frame)
			// Only in a browser that we did not start. No load event follows.
			restored := e.Type == proto.PageNavigationTypeBackForwardCacheRestore
			t.document.Parsed, t.document.Loaded = restored, restored
		}
	})
	devtools.On(event, func(e *proto.PageNavigatedWithinDocument) {
		if e.FrameID == t.FrameID() {
			t.document.URL = e.URL
			t.loading.navigations++
			t.changed.Notify()
		}
	})
	devtools.On(event, func(*proto.PageDomContentEventFired) {
		t.document.Parsed = true
		t.changed.Notify()
	})
	loaded := func() {
		t.document.Parsed, t.document.Loaded = true, true
		t.changed.Notify()
	}
	devtools.On(event, func(*proto.PageLoadEventFired) { loaded() })
	// A page that sends the tab on to a download is cut short, and fires neither event.
	devtools.On(event, func(e *proto.PageFrameStoppedLoading) {
		if e.FrameID == t.FrameID() {
			loaded()
		}
	})
}

func isPDF(frame *proto.PageFrame) bool { return frame.MIMEType == "application/pdf" }

func (t *Tab) commit(frame *proto.PageFrame) {
	next := Document{IsPDF: isPDF(frame), URL: frame.URL + frame.URLFragment, Requested: t.loading.requested, Generation: t.document.Generation + 1, SignIn: t.loading.signIn, Admission: t.loading.admission}
	if r := t.loading.response; r != nil {
		next.Status, next.Headers = r.Status, r.LowerHeaders()
		next.Failed = next.Headers[netgate.FailureHeader] == t.browser.Proxy.Token
	}
	if frame.UnreachableURL != "" {
		next.URL, next.Failed = frame.UnreachableURL, next.Failed || next.Status == 0
	}
	if app := t.browser.App; app != nil {
		t.showsOwn = frame.UnreachableURL == "" && app.pages.record(next.URL, false)
	}
	t.document = next
	t.loading = loading{navigations: t.loading.navigations + 1, fetches: map[proto.NetworkRequestID]time.Time{}}
	t.changed.Notify()
}
