package netgate

import (
	"context"
	"net/netip"
	"strings"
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
