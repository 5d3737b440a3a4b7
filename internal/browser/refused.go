package browser

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/internal/secrets"
)

// vendorDomains are where the browsers call by themselves, whatever their flags say.
var vendorDomains = []string{
	"google.com", "googleapis.com", "gstatic.com", "googleusercontent.com", "gvt1.com", "gvt2.com",
	"brave.com", "bravesoftware.com", "microsoft.com", "msn.com", "bing.com", "skype.com", "duckduckgo.com",
}

func (t *Tab) countHost(address string) {
	host := hostPort(address)
	if host == "" {
		return
	}
	t.browser.proxy.Claim(host)
	if len(t.hosts) < maxHosts || t.hosts[host] > 0 {
		t.hosts[host]++
	}
}

// TakeBlocked counts, by host, the requests of this tab, its frames and its workers that the policy
// has refused since the last call. The browser's own background calls belong to no tab.
func (t *Tab) TakeBlocked() map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	blocked := map[string]int{}
	for host, requests := range t.hosts {
		// The others stay, as one may be about to be refused.
		if t.browser.proxy.IsRefused(host) {
			blocked[strings.TrimSuffix(host, ":443")] += requests
			delete(t.hosts, host)
		}
	}
	return blocked
}

// ForgetRequests starts the count again, for a new page.
func (t *Tab) ForgetRequests() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.hosts)
}

// watchChildren holds each new cross-site frame and worker until its requests are being counted.
var watchChildren = proto.TargetSetAutoAttach{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: true}

// trackChildren follows the targets under a tab. It is given their events as well as the tab's own.
func (t *Tab) trackChildren(event *cdp.Event) {
	b := t.browser
	on(event, func(e *proto.TargetAttachedToTarget) {
		b.mu.Lock()
		b.bySession[e.SessionID] = t
		b.mu.Unlock()
		go t.release(e.SessionID)
	})
	on(event, func(e *proto.TargetDetachedFromTarget) {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.bySession, e.SessionID)
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	on(event, func(e *requestSent) { t.countHost(e.Request.URL) })
	on(event, func(e *proto.NetworkWebSocketCreated) { t.countHost(e.URL) })
}

func (t *Tab) release(child proto.TargetSessionID) {
	c := link{ctx: t.life, life: t.life, client: t.browser.client, session: child, timeout: t.browser.patience()}
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		_, _ = proto.NetworkEnable{}.Call(c), watchChildren.Call(c)
	}()
	// A service worker may answer nothing until it runs.
	select {
	case <-watched:
	case <-time.After(250 * time.Millisecond):
	}
	_ = proto.RuntimeRunIfWaitingForDebugger{}.Call(c)
}

// recordRefusals logs the proxy's refusals, which include those that no call was there to report.
func (b *instance) recordRefusals() {
	counts, background := map[string]string{}, 0
	for hostPort, r := range b.proxy.TakeRefusals() {
		host, _, _ := net.SplitHostPort(hostPort)
		if !r.Claimed && slices.ContainsFunc(vendorDomains, func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) }) {
			background += r.Count
		} else {
			counts[secrets.Redact(hostPort)] = strconv.Itoa(r.Count)
		}
	}
	if len(counts) > 0 {
		counts["background"] = strconv.Itoa(background)
		b.unowned.Note("connections_refused", gate.Outcome{Detail: counts})
	}
}
