package browser

import (
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/guard"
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

// Blocked returns what the policy has kept from this tab since its last page was asked for.
func (t *Tab) Blocked() guard.Blocked {
	t.mu.Lock()
	defer t.mu.Unlock()
	blocked := guard.Blocked{Provider: t.provider, Pages: slices.Clone(t.refusedPages), SigningIn: t.document.SignIn}
	for _, host := range slices.Sorted(maps.Keys(t.hosts)) {
		if t.browser.proxy.IsRefused(host) {
			blocked.Hosts = append(blocked.Hosts, strings.TrimSuffix(host, ":443"))
		}
	}
	return blocked
}

// ForgetRequests starts the count again, for a new page.
func (t *Tab) ForgetRequests() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.hosts)
	t.refusedPages = nil
}

// ForgetRefusedPages is for work that goes on in the page that is showing.
func (t *Tab) ForgetRefusedPages() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refusedPages = nil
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
		b.unowned.Note("connections_refused", guard.Outcome{Detail: counts})
	}
}
