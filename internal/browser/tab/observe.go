package tab

import (
	"context"
	"maps"
	"slices"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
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
	// HandleEvent gets each event after the tab has. It must neither block nor call the browser.
	HandleEvent(from Target, event *cdp.Event)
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

func (t *Tab) prepareChild(c devtools.Link) {
	if o, target := t.observerOf(c.Session); o != nil {
		o.Prepare(c, target)
	}
}

func (t *Tab) tellObserver(event *cdp.Event) {
	if o, target := t.observerOf(proto.TargetSessionID(event.SessionID)); o != nil {
		o.HandleEvent(target, event)
	}
}

// BackgroundClient is ClientIn for work that goes on beside a call: a dialog does not stop it, and no answer is no hung tab.
func (t *Tab) BackgroundClient(ctx context.Context, host FrameHost) proto.Client {
	c := t.link(ctx)
	if c.Running, c.Hung = nil, nil; host.Session != "" {
		c.Session = host.Session
	}
	return c
}

// OpenSession opens a second DevTools session on the tab, whose events go to listen alone, on the terms
// of Observer.Notice. What is turned on in it ends with detach.
func (t *Tab) OpenSession(ctx context.Context, listen func(*cdp.Event)) (c proto.Client, detach func(), err error) {
	b := t.browser
	attached, err := proto.TargetAttachToTarget{TargetID: t.target, Flatten: true}.Call(b.link(context.WithoutCancel(ctx)))
	if err != nil {
		return nil, nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.taps[attached.SessionID] = listen
	return t.BackgroundClient(t.life, FrameHost{attached.SessionID}), func() {
		b.mu.Lock()
		delete(b.taps, attached.SessionID)
		b.mu.Unlock()
		_ = proto.TargetDetachFromTarget{SessionID: attached.SessionID}.Call(b.link(b.life))
	}, nil
}

type listener struct{ hear func(*cdp.Event) }

// Listen gives hear the events of the tab and of all that is under it, before the tab has them, until
// stop is called. It must neither block nor call the browser.
func (t *Tab) Listen(hear func(*cdp.Event)) (stop func()) {
	l := &listener{hear}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listeners = append(slices.Clip(t.listeners), l)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.listeners = slices.DeleteFunc(slices.Clone(t.listeners), func(other *listener) bool { return other == l })
	}
}

func (t *Tab) tellListeners(event *cdp.Event) {
	t.mu.Lock()
	listeners := t.listeners
	t.mu.Unlock()
	for _, l := range listeners {
		l.hear(event)
	}
}
