package netgate

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"time"
)

// ProbeURL is answered by the proxy itself, with its Token, for a browser to show that it can reach the proxy.
const ProbeURL = "http://" + probeHost + "/"

const (
	probeHost = "gate.webpuppet.invalid"
	// lookUpAge is how long the check of a name's addresses stays valid.
	lookUpAge = 30 * time.Second
)

func parseOrigin(origin string) (destination, error) {
	scheme, authority, _ := strings.Cut(origin, "://")
	if scheme == "https" && !strings.Contains(authority[strings.LastIndexByte(authority, ']')+1:], ":") {
		authority += ":443"
	}
	return parseDestination(scheme, authority)
}

// Check checks and records a connection that the browser will make by itself. With lookUp it also checks what the
// name resolves to here, though the browser may resolve it differently.
func (p *Proxy) Check(ctx context.Context, origin string, lookUp bool) error {
	to, err := parseOrigin(origin)
	if err == nil {
		err = p.checkPolicy(ctx, to, netip.Addr{})
	}
	if err == nil {
		err = p.MayDial(origin)
	}
	if _, fixed := p.routes.Fixed[to.host]; err == nil && lookUp && !fixed && !p.wasLookedUp(to) {
		if err = p.checkEveryAddress(ctx, to); err == nil {
			p.noteLookUp(to)
		}
	}
	// An allowed request that failed at the proxy keeps its cause until the proxy's next attempt.
	if err != nil || p.IsRefused(to.hostPort()) {
		p.record(to, err)
	}
	return err
}

// MayDial applies the limits that no policy can lift: --loopback-only, and our own ports.
func (d *Dialer) MayDial(origin string) error {
	to, err := parseOrigin(origin)
	if _, fixed := d.routes.Fixed[to.host]; err != nil || fixed {
		return err
	}
	address, _ := netip.ParseAddr(to.host)
	if isLocalName(to.host) {
		address = netip.IPv6Loopback()
	}
	if d.isShielded(to) {
		return errOwnPort
	}
	return d.checkAddress(netip.AddrPortFrom(address.Unmap(), to.port))
}

// ShieldOrigin blocks a browser's pages from its own debugging endpoint.
func (d *Dialer) ShieldOrigin(origin string) {
	to, _ := parseOrigin(origin)
	if address, _ := netip.ParseAddr(to.host); address.IsLoopback() || isLocalName(to.host) {
		d.Shield(to.port)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.endpoint = to.hostPort()
}

func (d *Dialer) isShielded(to destination) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.endpoint == to.hostPort()
}

func (l *connLog) wasLookedUp(to destination) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Since(l.lookedUp[to]) < lookUpAge
}

func (l *connLog) noteLookUp(to destination) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.lookedUp) >= maxRemembered {
		clear(l.lookedUp)
	}
	l.lookedUp[to] = time.Now()
}

const maxRemembered = 1024

// Refusals is the count for one host and port.
type Refusals struct {
	Count int
	// Claimed says that a tab is known to have asked for it.
	Claimed bool
}

// connLog records the outcome of connections by host and port, as the browser learns only that one failed.
type connLog struct {
	mu       sync.Mutex
	failures map[string]error
	refusals map[string]int
	claimed  map[string]bool
	lookedUp map[destination]time.Time
}

func newConnLog() *connLog {
	return &connLog{failures: map[string]error{}, refusals: map[string]int{}, claimed: map[string]bool{}, lookedUp: map[destination]time.Time{}}
}

// Failure returns why the last connection to a host and port failed, or nil.
func (l *connLog) Failure(hostPort string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failures[hostPort]
}

// IsRefused reports whether the last connection to a host and port was refused by the policy.
func (l *connLog) IsRefused(hostPort string) bool { return isRefusal(l.Failure(hostPort)) }

func isRefusal(err error) bool {
	var refusal *Refusal
	return errors.As(err, &refusal)
}

// Claim notes that a tab has asked for a host and port.
func (l *connLog) Claim(hostPort string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.claimed) < maxRemembered {
		l.claimed[hostPort] = true
	}
}

// TakeRefusals returns the refusals since it was last called.
func (l *connLog) TakeRefusals() map[string]Refusals {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := map[string]Refusals{}
	for hostPort, count := range l.refusals {
		all[hostPort] = Refusals{count, l.claimed[hostPort]}
	}
	clear(l.refusals)
	clear(l.claimed)
	return all
}

func (l *connLog) record(to destination, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := to.hostPort()
	if err == nil {
		delete(l.failures, key)
		return
	}
	if len(l.failures) >= maxRemembered {
		clear(l.failures)
	}
	if l.failures[key] = err; !isRefusal(err) {
		return
	}
	slog.Debug("connection refused", "to", key, "why", err)
	if len(l.refusals) >= maxRemembered && l.refusals[key] == 0 {
		key = "other hosts"
	}
	l.refusals[key]++
}
