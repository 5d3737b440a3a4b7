package tab

import (
	"context"

	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/fault"
)

var (
	errBrowserHung = fault.New(fault.BrowserCrashed, "the browser stopped answering, and was ended").Try("call again, which starts a new one")
	errTabHung     = fault.New(fault.BrowserCrashed, "the page stopped answering, and its tab was closed").Try("call again, which opens a new one")
)

// checkAlive pings the browser. Its link ends the browser if there is no answer.
func (b *Connection) checkAlive() {
	c := b.link(b.life)
	c.Timeout = b.Timeout / 2
	_, _ = proto.BrowserGetVersion{}.Call(c)
}

// checkAlive closes a tab whose scripts never yield.
func (t *Tab) checkAlive(ctx context.Context) {
	c := t.link(ctx)
	c.Timeout = t.browser.Timeout / 6
	_, _ = proto.RuntimeEvaluate{Expression: "0"}.Call(c)
}

func (t *Tab) onHang() {
	t.cancel(errTabHung)
	go func() { _, _ = proto.TargetCloseTarget{TargetID: t.target}.Call(t.browser.link(t.browser.life)) }()
}
