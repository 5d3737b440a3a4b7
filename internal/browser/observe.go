package browser

import (
	"context"
	"maps"
	"slices"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/policy"
)

// Target is a tab's page, or a cross-site frame or a worker under it.
type Target struct {
	Host FrameHost
	// Kind is page, iframe, worker, service_worker or the like.
	Kind string
	// URL is where a frame or a worker began, if that is known.
	URL string
}

// Observer follows a tab and all that is under it.
type Observer interface {
	// Prepare is called for a new frame or worker, which waits a moment for it.
	Prepare(c proto.Client, target Target)
	// Notice gets each event after the tab has. It must neither block nor call the browser.
	Notice(from Target, event *cdp.Event)
}

var ownPage = Target{Kind: "page"}

// Observe sets the tab's one observer. The targets that are already there are the caller's to prepare.
func (t *Tab) Observe(o Observer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.observer = o
}

// Targets returns the tab's page, and then what is under it.
func (t *Tab) Targets() []Target {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.AppendSeq([]Target{ownPage}, maps.Values(t.below))
}

func (t *Tab) observerOf(session proto.TargetSessionID) (Observer, Target) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if session == t.session {
		return t.observer, ownPage
	}
	if target, ok := t.below[session]; ok {
		return t.observer, target
	}
	return nil, Target{}
}

func (t *Tab) prepareChild(c link) {
	if o, target := t.observerOf(c.session); o != nil {
		o.Prepare(c, target)
	}
}

func (t *Tab) tellObserver(event *cdp.Event) {
	if o, target := t.observerOf(proto.TargetSessionID(event.SessionID)); o != nil {
		o.Notice(target, event)
	}
}

// Aside is ClientIn for work that goes on beside a call: a dialog does not stop it, and no answer is no hung tab.
func (t *Tab) Aside(ctx context.Context, host FrameHost) proto.Client {
	c := t.link(ctx)
	if c.unstopped, c.hung = nil, nil; host.session != "" {
		c.session = host.session
	}
	return c
}

// Tap opens a second DevTools session on the tab, whose events go to listen alone, on the terms
// of Observer.Notice. What is turned on in it ends with detach.
func (t *Tab) Tap(ctx context.Context, listen func(*cdp.Event)) (c proto.Client, detach func(), err error) {
	b := t.browser
	attached, err := proto.TargetAttachToTarget{TargetID: t.target, Flatten: true}.Call(b.link(context.WithoutCancel(ctx)))
	if err != nil {
		return nil, nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.taps[attached.SessionID] = listen
	return t.Aside(t.life, FrameHost{attached.SessionID}), func() {
		b.mu.Lock()
		delete(b.taps, attached.SessionID)
		b.mu.Unlock()
		_ = proto.TargetDetachFromTarget{SessionID: attached.SessionID}.Call(b.link(b.life))
	}, nil
}

// Opens reports whether the policy would open an address to the agent in this tab. It logs nothing.
func (t *Tab) Opens(address string) bool {
	t.mu.Lock()
	scope, admission, open := t.scope, t.document.Admission, policy.Request{Operation: policy.Navigate, URL: address, Provider: t.provider}
	t.mu.Unlock()
	return admission.Covers(open, scope.Consider(context.Background(), open))
}

// AdmitDocument judges a frame's document that will not come from its own address, and so would pass no other check.
func (t *Tab) AdmitDocument(frame proto.PageFrameID, address string) error {
	return t.browser.admitDocument(t.browser.link(t.life), proto.TargetTargetID(frame), address)
}

// RefusePage says why the page that the tab is going to will not come.
func (t *Tab) RefusePage(cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.document.Refused = cause
	t.notify()
}

// WasBlocked reports whether the policy refused the last connection to an address's host.
func (t *Tab) WasBlocked(address string) bool { return t.browser.proxy.IsRefused(hostPort(address)) }

// PointerGuide takes the pointer to x, y by calling move once or more.
type PointerGuide func(ctx context.Context, x, y float64, move func(x, y float64) error) error

// SetPointerGuide sets how the pointer travels. With nil it jumps.
func (t *Tab) SetPointerGuide(guide PointerGuide) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.guide = guide
}

// GuidePointer calls move for each point on the pointer's way to x, y.
func (t *Tab) GuidePointer(ctx context.Context, x, y float64, move func(x, y float64) error) error {
	t.mu.Lock()
	guide := t.guide
	t.mu.Unlock()
	if guide == nil {
		return move(x, y)
	}
	return guide(ctx, x, y, move)
}
