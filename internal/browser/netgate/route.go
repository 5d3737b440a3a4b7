package netgate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const dialTimeout = 15 * time.Second

// Routes says where names lead. It changes no policy decision.
type Routes struct {
	// LoopbackOnly dials nothing but loopback, and looks up no name.
	LoopbackOnly bool
	// Fixed maps a lower-case host to the address that is dialled for it, on any port.
	Fixed map[string]netip.AddrPort
	// Upstream, unless nil, gives the owner's proxy for an address, or nil.
	Upstream func(*url.URL) (*url.URL, error)
}

// ParseRoutes reads the values of --resolve, and the proxy variables of the environment.
func ParseRoutes(loopbackOnly bool, resolve []string) (Routes, error) {
	routes := Routes{LoopbackOnly: loopbackOnly, Fixed: map[string]netip.AddrPort{}}
	for _, rule := range resolve {
		host, target, _ := strings.Cut(rule, "=")
		host = strings.ToLower(strings.TrimSpace(host))
		address, err := netip.ParseAddrPort(strings.TrimSpace(target))
		if err != nil || host == "" || strings.ContainsAny(host, "/:*, ") {
			return Routes{}, fmt.Errorf("--resolve %q: want HOST=IP:PORT, such as claude.ai=127.0.0.1:8443", rule)
		}
		if loopbackOnly && !address.Addr().IsLoopback() {
			return Routes{}, fmt.Errorf("--resolve %q: --loopback-only dials nothing but loopback addresses", rule)
		}
		routes.Fixed[host] = address
	}
	var err error
	routes.Upstream, err = upstreamFrom(httpproxy.FromEnvironment())
	return routes, err
}

var errLoopbackOnly = errors.New("--loopback-only is set, and this is not a loopback address")

// network is the outside world, so that tests can judge addresses without a socket.
type network struct {
	lookup func(ctx context.Context, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, address netip.AddrPort) (net.Conn, error)
}

var systemNetwork = network{
	lookup: func(ctx context.Context, host string) ([]netip.Addr, error) {
		return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	},
	dial: func(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", address.String())
	},
}

// connect dials a destination that the policy has allowed by name. The name is resolved once,
// and each address that is dialled is one that was judged.
func (p *Proxy) connect(ctx context.Context, to destination) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if fixed, ok := p.routes.Fixed[to.host]; ok {
		return p.dialFirst(ctx, []netip.AddrPort{fixed})
	}
	if via := p.upstreamFor(to); via != nil {
		return p.tunnelVia(ctx, via, to)
	}
	addresses, err := p.resolve(ctx, to.host)
	if err != nil {
		return nil, err
	}
	var allowed []netip.AddrPort
	for _, address := range addresses {
		if err = p.judge(ctx, to, address.Unmap()); err == nil {
			allowed = append(allowed, netip.AddrPortFrom(address.Unmap(), to.port))
		}
	}
	if len(allowed) == 0 {
		return nil, err
	}
	return p.dialFirst(ctx, allowed)
}

func (p *Proxy) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal}, nil
	}
	if isLocalName(host) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	if p.routes.LoopbackOnly {
		return nil, errLoopbackOnly
	}
	addresses, err := p.network.lookup(ctx, host)
	if err == nil && len(addresses) == 0 {
		err = fmt.Errorf("%s has no address", host)
	}
	return addresses, err
}

func isLocalName(host string) bool {
	return strings.HasSuffix("."+strings.TrimSuffix(host, "."), ".localhost")
}

// dialFirst gives each address a head start over the next and keeps the first that answers,
// so that a broken IPv6 route costs a moment and not a timeout.
func (p *Proxy) dialFirst(ctx context.Context, addresses []netip.AddrPort) (net.Conn, error) {
	const headStart = 250 * time.Millisecond
	type attempt struct {
		conn net.Conn
		err  error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	attempts, decided := make(chan attempt), make(chan struct{})
	defer close(decided)
	var firstErr error
	for started, failed := 0, 0; failed < len(addresses); {
		if started < len(addresses) {
			go func(address netip.AddrPort) {
				conn, err := p.dialOne(ctx, address)
				select {
				case attempts <- attempt{conn, err}:
				case <-decided:
					if conn != nil {
						_ = conn.Close()
					}
				}
			}(addresses[started])
			started++
		}
		select {
		case a := <-attempts:
			if a.err == nil {
				return a.conn, nil
			}
			if failed++; firstErr == nil {
				firstErr = a.err
			}
		case <-time.After(headStart):
		}
	}
	return nil, firstErr
}

func (p *Proxy) dialOne(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	local := address.Addr().IsLoopback()
	switch {
	case p.routes.LoopbackOnly && !local:
		return nil, errLoopbackOnly
	case (local || address.Addr().IsUnspecified()) && p.isOwnPort(address.Port()):
		return nil, &Refusal{Rule: "address.own_port", Reason: "This port belongs to webpuppet itself"}
	}
	return p.network.dial(ctx, address)
}
