package tab

import (
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/internal/browser/netgate"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/weburl"
)

// vendorDomains are where the browsers call by themselves, whatever their flags say.
var vendorDomains = []string{
	"google.com", "googleapis.com", "gstatic.com", "googleusercontent.com", "gvt1.com", "gvt2.com",
	"brave.com", "bravesoftware.com", "microsoft.com", "msn.com", "bing.com", "skype.com", "duckduckgo.com",
}

// Refusals keeps the hosts that a tab, its frames and its workers have asked for, to say which of them
// the policy refused. The browser's own background calls belong to no tab.
type Refusals struct {
	proxy *netgate.Proxy

	mu    sync.Mutex
	hosts map[string]int // requests by host and port
	// pages are the last few addresses that were refused only because no list names their hosts.
	pages []string
}

func (r *Refusals) countRequest(address string) {
	host := weburl.HostPort(address)
	if host == "" {
		return
	}
	r.proxy.Claim(host)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.hosts) < maxHosts || r.hosts[host] > 0 {
		r.hosts[host]++
	}
}

func (r *Refusals) addPage(address string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pages = appendRecent(r.pages, address)
}

// Has reports whether the policy refused the last connection to an address's host.
func (r *Refusals) Has(address string) bool { return r.proxy.IsRefused(weburl.HostPort(address)) }

// Take counts, by host, the requests that have been refused since it was last called.
func (r *Refusals) Take() map[string]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	blocked := map[string]int{}
	for host, requests := range r.hosts {
		// The others stay, as one may be about to be refused.
		if r.proxy.IsRefused(host) {
			blocked[strings.TrimSuffix(host, ":443")] += requests
			delete(r.hosts, host)
		}
	}
	return blocked
}

// Reset clears the record for a new page, or, with keepHosts, for new work in the current page.
func (r *Refusals) Reset(keepHosts bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pages = nil; !keepHosts {
		clear(r.hosts)
	}
}

// Blocked returns what the policy has blocked in this tab since its last navigation.
func (t *Tab) Blocked() guard.Blocked {
	blocked, r := guard.Blocked{Provider: t.Provider(), SigningIn: t.Document().SignIn}, &t.Refusals
	r.mu.Lock()
	defer r.mu.Unlock()
	blocked.Pages = slices.Clone(r.pages)
	for _, host := range slices.Sorted(maps.Keys(r.hosts)) {
		if r.proxy.IsRefused(host) {
			blocked.Hosts = append(blocked.Hosts, strings.TrimSuffix(host, ":443"))
		}
	}
	return blocked
}

// recordRefusals logs the proxy's refusals, which include those that no call was there to report.
func (b *Connection) recordRefusals() {
	counts, background := map[string]string{}, 0
	for authority, r := range b.Proxy.TakeRefusals() {
		host, _, _ := net.SplitHostPort(authority)
		if !r.Claimed && weburl.InDomain(host, vendorDomains...) {
			background += r.Count
		} else {
			counts[secrets.Redact(authority)] = strconv.Itoa(r.Count)
		}
	}
	if len(counts) > 0 {
		counts["background"] = strconv.Itoa(background)
		b.unowned().LogEvent("connections_refused", guard.Outcome{Detail: counts})
	}
}
