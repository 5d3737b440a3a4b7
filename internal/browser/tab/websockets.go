package tab

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/webpuppet/webpuppet/internal/browser/devtools"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/policy"
)

// Interception does not see WebSockets, and nothing can pause one for a decision. So an intercepted tab blocks
// them all, except to origins that are known to be allowed.

const maxSocketOrigins = 512

// plainOrigin has nothing that a URL pattern would take for a wildcard.
var plainOrigin = lazy.Regexp(`^https?://([\w.-]+|\[[\da-f:.]+\]):\d+$`)

// seedSockets lists the origins that the policy allows, among the known hosts and those that were allowed before.
func (b *Connection) seedSockets(ctx context.Context) {
	b.remote.configuring.Lock()
	defer b.remote.configuring.Unlock()
	var origins []string
	for _, host := range slices.Concat(b.KnownHosts(), b.remote.sockets) {
		if !strings.Contains(host, "://") {
			host = "https://" + host
		}
		origin := weburl.Origin(host)
		allowed := b.unowned().Evaluate(ctx, policy.Request{Operation: policy.LoadResource, URL: origin}).Allowed
		if allowed && plainOrigin().MatchString(origin) && b.Proxy.MayDial(origin) == nil && !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	b.remote.sockets = origins
}

func (b *Connection) allowSockets(origin string) {
	r := b.remote
	r.configuring.Lock()
	defer r.configuring.Unlock()
	if !slices.Contains(r.sockets, origin) && plainOrigin().MatchString(origin) {
		r.sockets = append(r.sockets[max(0, len(r.sockets)-maxSocketOrigins+1):], origin)
		b.sendSocketRulesToAll()
	}
}

// sendSocketRulesToAll needs the configuring lock.
func (b *Connection) sendSocketRulesToAll() {
	ctx, cancel := context.WithTimeout(b.life, 500*time.Millisecond) // a stopped page gets them when it goes on
	defer cancel()
	b.inEverySession(ctx, func(t *Tab, c proto.Client) {
		if !t.proxied {
			_ = t.sendSocketRules(c, b.remote.sockets)
		}
	})
}

// restrict does for a remote browser's new page, frame or worker what flags do in our own browser.
func (t *Tab) restrict(c devtools.Link) {
	if t.browser.remote == nil {
		return
	}
	var all sync.WaitGroup
	// The Page domain's events identify our frames. A prerendered page would make no request to check.
	all.Go(func() { _, _ = proto.PageEnable{}.Call(c), proto.PageSetPrerenderingAllowed{}.Call(c) })
	if t.browser.App != nil {
		all.Go(func() { renewLoaders(c) })
	}
	if refused := new(devtools.ProtocolError); !t.proxied && errors.As(t.limitSockets(c), &refused) && c.Session == t.session {
		t.browser.noSocketRules.Store(true)
	}
	all.Wait()
}

func (t *Tab) limitSockets(c proto.Client) error {
	b := t.browser
	for sent := []string(nil); ; {
		b.remote.configuring.Lock()
		origins := b.remote.sockets
		b.remote.configuring.Unlock()
		if sent != nil && slices.Equal(sent, origins) {
			return nil
		}
		if err := t.sendSocketRules(c, origins); err != nil {
			return err
		}
		sent = append([]string{}, origins...)
	}
}

// sendSocketRules sends the emulated network too, as the browser keeps one list of rules for both.
func (t *Tab) sendSocketRules(c proto.Client, origins []string) error {
	var rules []map[string]any
	emulated := t.Emulation().Network
	add := func(pattern string, n Network) {
		rule := n.conditions()
		rule["urlPattern"], rules = pattern, append(rules, rule)
	}
	for _, origin := range origins {
		scheme, authority, _ := strings.Cut(origin, "://")
		host := strings.Replace(authority, ":", `\:`, strings.Count(authority, ":")-1) // of IPv6
		add(strings.Replace(scheme, "http", "ws", 1)+"://"+host+"/*", emulated)
	}
	add("ws://*:*/*", Network{Offline: true})
	add("wss://*:*/*", Network{Offline: true})
	if emulated != (Network{}) {
		add("", emulated)
	}
	_, err := c.Call(context.Background(), "", "Network.emulateNetworkConditionsByRule", map[string]any{"matchedNetworkConditions": rules})
	return err
}

// trackSockets records a refusal, or lets the page's next try through.
func (t *Tab) trackSockets(event *cdp.Event) {
	if !t.proxied {
		devtools.On(event, func(e *proto.NetworkWebSocketCreated) {
			go func() { _ = t.browser.checkOrigin(t.browser.life, weburl.Origin(e.URL)) }()
		})
	}
}
