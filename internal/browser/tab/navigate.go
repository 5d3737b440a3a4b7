package tab

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/policy"
)

// loadGrace is how long a parsed page is given for its images and frames.
const loadGrace = 3 * time.Second

// checkRequest lets a paused request go on, or fails it.
func (b *Connection) checkRequest(e *proto.FetchRequestPaused) {
	c, refusalOf := b.link(b.life), b.documentRefusal
	if b.remote != nil {
		refusalOf = b.remoteRefusal
	}
	if reason := refusalOf(c, e); reason != "" {
		_ = proto.FetchFailRequest{RequestID: e.RequestID, ErrorReason: reason}.Call(c)
		return
	}
	_ = proto.FetchContinueRequest{RequestID: e.RequestID}.Call(c)
}

// documentRefusal decides one document request, each hop of a redirect included, and is empty for one that may go
// on. It adds what the proxy cannot see: whether the request is for a page, and its path.
func (b *Connection) documentRefusal(c devtools.Link, e *proto.FetchRequestPaused) proto.NetworkErrorReason {
	if b.admitDocument(c, proto.TargetTargetID(e.FrameID), e.Request.URL+e.Request.URLFragment) != nil {
		return proto.NetworkErrorReasonAborted // an aborted navigation leaves the tab where it was
	}
	return ""
}

func (b *Connection) admitDocument(c devtools.Link, frame proto.TargetTargetID, address string) error {
	b.mu.Lock()
	tab := b.byTarget[frame]
	b.mu.Unlock()
	if tab != nil {
		return tab.admitPage(b.life, address, frame == tab.target)
	}
	// Only a top-level frame is a page target. Any other is a subresource.
	info, err := proto.TargetGetTargetInfo{TargetID: frame}.Call(c)
	if refused := new(devtools.ProtocolError); errors.As(err, &refused) || err == nil && info.TargetInfo.Type != proto.TargetTargetInfoTypePage {
		return b.admitFrame(address)
	}
	for _, g := range b.Guards() {
		if err := b.backgroundOf(g).Require(b.life, policy.Request{Operation: policy.Navigate, URL: address}); err != nil {
			return err
		}
	}
	return nil
}

// admitFrame logs only what it refuses, as a page may have hundreds of frames. Nobody can be asked about one.
func (b *Connection) admitFrame(address string) error {
	open := policy.Request{Operation: policy.Navigate, URL: address, Frame: true}
	for _, g := range b.Guards() {
		if scope := b.backgroundOf(g); !scope.Evaluate(b.life, open).Allowed {
			return scope.Require(b.life, open)
		}
	}
	return nil
}

func (t *Tab) admitPage(ctx context.Context, address string, mainFrame bool) error {
	t.mu.Lock()
	scope, request := t.scope, policy.Request{Operation: policy.Navigate, URL: address, Provider: t.provider}
	from, carries, byHuman := t.document.URL, t.carried.is, t.humans > 0
	t.mu.Unlock()
	request.Composed = !byHuman && scope.Follow(from, address, carries)
	d := scope.Evaluate(ctx, request)
	if !d.Allowed && !d.Ask && isForSignIn(ctx, scope, request) {
		request.Operation = policy.SignIn
	}
	admission, err := scope.Admit(ctx, request)
	if err != nil && slices.Contains([]string{"domain.unlisted", "domain.resource_only", "address.private"}, d.Rule) {
		t.Refusals.addPage(address)
	}
	if mainFrame {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.document.Refused, t.loading.signIn = err, err == nil && request.Operation == policy.SignIn
		t.loading.admission = admission
		t.changed.Notify()
	} else if err != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.events.RefusedPopup = err
	}
	return err
}

// isForSignIn lets any tab reach the owner's own identity provider, and a provider's tab reach that provider's.
func isForSignIn(ctx context.Context, scope *guard.Scope, request policy.Request) bool {
	request.Operation = policy.SignIn
	return scope.Evaluate(ctx, request).Allowed
}

// OnSignInHost reports whether the tab shows a page that is open to the human alone.
func (t *Tab) OnSignInHost(ctx context.Context) bool {
	d := t.Document()
	if t.owned || d.SignIn {
		return d.SignIn
	}
	// A popup's pages were checked before it was attached to.
	open := policy.Request{Operation: policy.Navigate, URL: d.URL, Provider: t.Provider()}
	scope := t.browser.unowned()
	return !scope.Evaluate(ctx, open).Allowed && isForSignIn(ctx, scope, open)
}

// Navigate opens the address that was admitted, and waits for the page to load. Every redirect is checked again.
func (t *Tab) Navigate(ctx context.Context, admission guard.Admission) error {
	if err := admission.Verify(policy.Navigate); err != nil {
		return err
	}
	address := admission.Request().URL
	if t.browser.App == nil && weburl.Origin(address) == "" && !strings.HasPrefix(address, blank) {
		return fault.New(fault.Denied, "only an app's own windows can open that address")
	}
	return t.navigate(ctx, admission, func(c proto.Client) error {
		reply, err := c.Call(ctx, "", "Page.navigate", proto.PageNavigate{URL: address})
		if err != nil {
			return err
		}
		var result struct {
			ErrorText  string
			IsDownload bool
		}
		if err := json.Unmarshal(reply, &result); err != nil {
			return err
		}
		switch d := t.Document(); {
		case result.IsDownload:
			return ErrDownload
		case result.ErrorText == "" || result.ErrorText == "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
			return nil
		case result.ErrorText != "net::ERR_ABORTED":
			return &loadFailure{result.ErrorText}
		case d.Refused != nil:
			return d.Refused
		default:
			return fault.New(fault.Network, "the site sent no page for that address, so the tab stayed where it was")
		}
	})
}

// ErrDownload says that an address led to a file, which the browser is saving, and not to a page.
var ErrDownload = errors.New("the address is a download")

// loadFailure carries the browser's name for an error until its error page says which hop failed.
type loadFailure struct{ name string }

func (f *loadFailure) Error() string { return f.name }

// Reload loads the present address again.
func (t *Tab) Reload(ctx context.Context, admission guard.Admission) error {
	return t.navigate(ctx, admission, proto.PageReload{}.Call)
}

// HistoryEntry is a page that the tab has shown.
type HistoryEntry struct {
	URL string
	id  int
}

// History returns the entry that is so many steps ahead, or behind if steps is negative.
func (t *Tab) History(ctx context.Context, steps int) (HistoryEntry, error) {
	history, err := proto.PageGetNavigationHistory{}.Call(t.Client(ctx))
	if err != nil {
		return HistoryEntry{}, err
	}
	i := history.CurrentIndex + steps
	if i < 0 || i >= len(history.Entries) || i == 0 && history.Entries[0].URL == blank {
		return HistoryEntry{}, fault.New(fault.NotFound, "the tab's history has no page in that direction")
	}
	return HistoryEntry{URL: history.Entries[i].URL, id: history.Entries[i].ID}, nil
}

// GoTo returns to an entry of the history.
func (t *Tab) GoTo(ctx context.Context, admission guard.Admission, entry HistoryEntry) error {
	return t.navigate(ctx, admission, proto.PageNavigateToHistoryEntry{EntryID: entry.id}.Call)
}

func (t *Tab) navigate(parent context.Context, admission guard.Admission, begin func(proto.Client) error) error {
	if err := admission.Check(parent, policy.Navigate); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(parent, t.browser.Timeout)
	defer cancel()
	t.closePopups(ctx)
	carries := admission.Scope().HasReadPrivate() && !admission.Scope().IsLink(admission.Request().URL)
	t.mu.Lock()
	t.carried = carried{carries, -1}
	t.document.Refused, t.wanted = nil, wanted{Request: Request{URL: admission.Request().URL}}
	before := t.loading.navigations
	t.mu.Unlock()

	failure := &loadFailure{"the connection failed"}
	c := t.link(ctx)
	c.OnHang = nil // a slow site is not a hung page
	err := begin(c)
	if err == nil || errors.As(err, &failure) {
		err = t.await(ctx, func() bool { return t.document.Refused != nil || t.loading.navigations > before && t.document.Parsed })
	}
	if (errors.Is(err, context.DeadlineExceeded) || fault.Is(err, fault.Timeout)) && parent.Err() == nil {
		_ = proto.PageStopLoading{}.Call(t.Client(parent))
		t.checkAlive(parent)
		return cmp.Or[error](t.Err(), fault.New(fault.Timeout, "the page did not load within %s", t.browser.Timeout))
	}
	if err != nil {
		return err
	}
	_ = t.awaitWithin(ctx, loadGrace, func() bool { return t.document.Loaded || t.document.Refused != nil })
	return t.loadError(failure.name)
}

// await blocks until done returns true. It calls done with the tab locked.
func (t *Tab) await(ctx context.Context, done func() bool) error {
	either, stop := wait.Either(ctx, t.life)
	defer stop()
	err := t.changed.Until(either, func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return done()
	})
	if err != nil {
		return cmp.Or(ctx.Err(), t.Err())
	}
	return nil
}

func (t *Tab) awaitWithin(ctx context.Context, timeout time.Duration, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return t.await(ctx, done)
}

// LoadError says why the tab does not show the page that it last tried to go to, or is nil.
func (t *Tab) LoadError() error { return t.loadError("the connection failed") }

func (t *Tab) loadError(browserError string) error {
	d := t.Document()
	if d.Refused != nil || !d.Failed {
		return d.Refused
	}
	host := weburl.HostPort(d.URL)
	var refusal *netgate.Refusal
	switch cause := t.browser.Proxy.Failure(host); {
	case t.Emulation().Network.Offline:
		return fault.New(fault.Network, "the page at %s did not load, because the network is emulated as offline", host).Try(`webpuppet_emulate with network "none" ends that`)
	case errors.As(cause, &refusal):
		return refusal.Denial(host)
	case cause != nil:
		return fault.New(fault.Network, "%s could not be reached: %v", host, cause)
	default:
		return fault.New(fault.Network, "the page at %s did not load: %s", host, browserError)
	}
}

// MayOpen reports whether the policy would open an address to the agent in this tab. It logs nothing.
func (t *Tab) MayOpen(address string) bool {
	t.mu.Lock()
	scope, admission, open := t.scope, t.document.Admission, policy.Request{Operation: policy.Navigate, URL: address, Provider: t.provider}
	t.mu.Unlock()
	return admission.Covers(open, scope.Evaluate(context.Background(), open))
}

// AdmitDocument checks a frame's document that is not fetched from its own address, and so meets no other check.
func (t *Tab) AdmitDocument(frame proto.PageFrameID, address string) error {
	return t.browser.admitDocument(t.browser.link(t.life), proto.TargetTargetID(frame), address)
}

// RefusePage records why the page that the tab is navigating to will not load.
func (t *Tab) RefusePage(cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.document.Refused = cause
	t.changed.Notify()
}
