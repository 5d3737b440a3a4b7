package browser

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	// defaultTimeout is for a page to answer one command, or to load. The browser itself gets half as long.
	defaultTimeout = 30 * time.Second
	wantedInterval = 200 * time.Millisecond
)

var (
	errBrowserHung = fault.New(fault.BrowserCrashed, "the browser stopped answering, and was ended").Try("call again, which starts a new one")
	errTabHung     = fault.New(fault.BrowserCrashed, "the page stopped answering, and its tab was closed").Try("call again, which opens a new one")
)

func (b *instance) timeout() time.Duration { return cmp.Or(b.options.timeout, defaultTimeout) }

func (b *instance) watch() {
	go b.every(time.Minute, b.recordRefusals)
	go b.every(b.timeout()/6, b.checkAlive)
}

// every calls do at each interval for as long as the browser lives.
func (b *instance) every(interval time.Duration, do func()) {
	for {
		select {
		case <-b.life.Done():
			return
		case <-time.After(interval):
			do()
		}
	}
}

// checkAlive ends a browser that hangs: its link does that when a call goes unanswered.
func (b *instance) checkAlive() {
	c := b.link(b.life)
	c.timeout = b.timeout() / 2
	_, _ = proto.BrowserGetVersion{}.Call(c)
}

// checkAlive closes a tab whose scripts never yield.
func (t *Tab) checkAlive(ctx context.Context) {
	c := t.link(ctx)
	c.timeout = t.browser.timeout() / 6
	_, _ = proto.RuntimeEvaluate{Expression: "0"}.Call(c)
}

func (t *Tab) hung() {
	t.die(errTabHung)
	go func() { _, _ = proto.TargetCloseTarget{TargetID: t.target}.Call(t.browser.link(t.browser.life)) }()
}

// yieldIfWanted gives the profile up to a process that waits for it, unless work is pending here.
func (m *Manager) yieldIfWanted(b *instance) {
	if !b.profile.Wanted() {
		return
	}
	m.gate.IfIdle(func() {
		m.turn <- struct{}{}
		defer func() { <-m.turn }()
		if b.life.Err() == nil {
			slog.Info("giving the profile to another process")
			m.stop()
		}
	})
}
