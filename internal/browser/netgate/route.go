package netgate

import (
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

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
