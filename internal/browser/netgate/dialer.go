package netgate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/weburl"
)

const dialTimeout = 15 * time.Second

var (
	errLoopbackOnly = errors.New("--loopback-only is set, and this is not a loopback address")
	errOwnPort      = &Refusal{Rule: "address.own_port", Reason: "This port belongs to webpuppet itself"}
)

// network abstracts DNS and dialling, so that tests can check addresses without a socket.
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

// Dialer connects only where its Decider allows.
type Dialer struct {
	decide  Decider
	routes  Routes
	network network

	mu       sync.Mutex
	ownPorts map[uint16]bool
	endpoint string // the host and port at which the browser itself is reached
}

// NewDialer returns a Dialer that uses the system's network.
func NewDialer(decide Decider, routes Routes) *Dialer {
	return &Dialer{decide: decide, routes: routes, network: systemNetwork, ownPorts: map[uint16]bool{}}
}

// Dial connects to a host and port whose name the caller has already checked against the policy.
func (d *Dialer) Dial(ctx context.Context, scheme, authority string) (net.Conn, error) {
	to, err := parseDestination(scheme, authority)
	if err != nil {
		return nil, err
	}
	return d.connect(ctx, to)
}

// Shield blocks pages from one of this process's own loopback ports.
func (d *Dialer) Shield(port uint16) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ownPorts[port] = true
}

func (d *Dialer) isOwnPort(port uint16) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.ownPorts[port] || d.routes.Reserved != nil && d.routes.Reserved(port)
}

func (d *Dialer) checkPolicy(ctx context.Context, to destination, address netip.Addr) error {
	verdict := d.decide(ctx, to.scheme+"://"+to.hostPort()+"/", address)
	if verdict.Allowed {
		return nil
	}
	return &Refusal{Rule: verdict.Rule, Reason: verdict.Reason, Remedy: verdict.Remedy}
}

// connect dials a destination that the policy has allowed by name. The name is resolved once, and only addresses
// that were checked are dialled.
func (d *Dialer) connect(ctx context.Context, to destination) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if fixed, ok := d.routes.Fixed[to.host]; ok {
		return d.dialFirst(ctx, []netip.AddrPort{fixed})
	}
	if via := d.upstreamFor(to); via != nil {
		return d.tunnelVia(ctx, via, to)
	}
	return d.dialName(ctx, to, func(address netip.Addr) error { return d.checkPolicy(ctx, to, address) })
}

// dialName resolves a destination, and dials those of its addresses that pass the check.
func (d *Dialer) dialName(ctx context.Context, to destination, check func(netip.Addr) error) (net.Conn, error) {
	addresses, err := d.resolve(ctx, to.host)
	if err != nil {
		return nil, err
	}
	var allowed []netip.AddrPort
	for _, address := range addresses {
		if err = check(address.Unmap()); err == nil {
			allowed = append(allowed, netip.AddrPortFrom(address.Unmap(), to.port))
		}
	}
	if len(allowed) == 0 {
		return nil, err
	}
	return d.dialFirst(ctx, allowed)
}

func (d *Dialer) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{literal}, nil
	}
	if isLocalName(host) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	if d.routes.LoopbackOnly {
		return nil, errLoopbackOnly
	}
	addresses, err := d.network.lookup(ctx, host)
	if err == nil && len(addresses) == 0 {
		err = fmt.Errorf("%s has no address", host)
	}
	return addresses, err
}

func isLocalName(host string) bool {
	return weburl.InDomain(strings.TrimSuffix(host, "."), "localhost")
}

// dialFirst gives each address a head start over the next and keeps the first that answers,
// so that a broken IPv6 route costs a moment and not a timeout.
func (d *Dialer) dialFirst(ctx context.Context, addresses []netip.AddrPort) (net.Conn, error) {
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
				conn, err := d.dialOne(ctx, address)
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

func (d *Dialer) dialOne(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	if err := d.checkAddress(address); err != nil {
		return nil, err
	}
	return d.network.dial(ctx, address)
}

func (d *Dialer) checkAddress(address netip.AddrPort) error {
	local := address.Addr().IsLoopback()
	switch {
	case d.routes.LoopbackOnly && !local:
		return errLoopbackOnly
	case (local || address.Addr().IsUnspecified()) && d.isOwnPort(address.Port()):
		return errOwnPort
	}
	return nil
}

// Denial converts the refusal to the error that a tool call returns.
func (r *Refusal) Denial(host string) error {
	denied := fault.New(fault.Denied, "the connection to %s is denied: %s (rule %s)", host, r.Reason, r.Rule)
	denied.Rule, denied.Hint = r.Rule, r.Remedy
	return denied
}

// Routes says how names resolve. It changes no policy decision.
type Routes struct {
	// LoopbackOnly dials nothing but loopback, and looks up no name.
	LoopbackOnly bool
	// Fixed maps a lower-case host to the address that is dialled for it, on any port.
	Fixed map[string]netip.AddrPort
	// Upstream, unless nil, gives the owner's proxy for an address, or nil.
	Upstream func(*url.URL) (*url.URL, error)
	// Reserved, unless nil, reports whether a loopback port is temporarily shielded like our own.
	Reserved func(port uint16) bool
}

// ParseRoutes reads the values of --resolve, and the proxy variables.
func ParseRoutes(loopbackOnly bool, resolve []string, proxies httpproxy.Config) (Routes, error) {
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
	routes.Upstream, err = upstreamFrom(&proxies)
	return routes, err
}
