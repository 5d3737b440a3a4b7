package tab

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// Target is a tab's page, or a cross-site frame or a worker under it.
type Target struct {
	Host FrameHost
	// Kind is page, iframe, worker, service_worker or the like.
	Kind string
	// URL is where a frame or a worker began, if that is known.
	URL string

	id proto.TargetTargetID
}

// Observer follows a tab and all that is under it.
type Observer interface {
	// Prepare is called for a new frame or worker, which stays paused for it briefly.
	Prepare(c proto.Client, target Target)
	// HandleEvent gets each event after the tab has. It must neither block nor call the browser.
	HandleEvent(from Target, event *cdp.Event)
}

var ownPage = Target{Kind: "page"}

// Observe sets the tab's only observer. The caller must prepare the targets that already exist.
func (t *Tab) Observe(o Observer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.observer = o
}

// Targets returns the tab's page, and then what is under it.
func (t *Tab) Targets() []Target {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.AppendSeq([]Target{ownPage}, maps.Values(t.children))
}

func (t *Tab) observerOf(session proto.TargetSessionID) (Observer, Target) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if session == t.session {
		return t.observer, ownPage
	}
	if target, ok := t.children[session]; ok {
		return t.observer, target
	}
	return nil, Target{}
}

func (t *Tab) notifyObserver(event *cdp.Event) {
	if o, target := t.observerOf(proto.TargetSessionID(event.SessionID)); o != nil {
		o.HandleEvent(target, event)
	}
}

// BackgroundClient is ClientIn for background work: a dialog does not fail it, and a timeout does not close the
// tab.
func (t *Tab) BackgroundClient(ctx context.Context, host FrameHost) proto.Client {
	c := t.link(ctx)
	c.Running, c.OnHang, c.Session = nil, nil, cmp.Or(host.Session, c.Session)
	return c
}

// OpenSession opens a second DevTools session on the tab. Its events go only to listen, which must neither block
// nor call the browser. Whatever is enabled in the session ends with detach.
func (t *Tab) OpenSession(ctx context.Context, listen func(*cdp.Event)) (c proto.Client, detach func(), err error) {
	b := t.browser
	attached, err := proto.TargetAttachToTarget{TargetID: t.target, Flatten: true}.Call(b.link(context.WithoutCancel(ctx)))
	if err != nil {
		return nil, nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sessionListeners[attached.SessionID] = listen
	return t.BackgroundClient(t.life, FrameHost{attached.SessionID}), func() {
		b.mu.Lock()
		delete(b.sessionListeners, attached.SessionID)
		b.mu.Unlock()
		_ = proto.TargetDetachFromTarget{SessionID: attached.SessionID}.Call(b.link(b.life))
	}, nil
}

// Listen passes the events of the tab, its frames and its workers to handle, before the tab processes them, until
// stop is called. handle must neither block nor call the browser.
func (t *Tab) Listen(handle func(*cdp.Event)) (stop func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listeners = append(slices.Clip(t.listeners), &handle)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.listeners = slices.DeleteFunc(slices.Clone(t.listeners), func(other *func(*cdp.Event)) bool { return other == &handle })
	}
}

func (t *Tab) notifyListeners(event *cdp.Event) {
	t.mu.Lock()
	listeners := t.listeners
	t.mu.Unlock()
	for _, handle := range listeners {
		(*handle)(event)
	}
}
