// Package weburl answers the questions about addresses that several packages ask.
package weburl

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"
)

var defaultPorts = map[string]string{"http": "80", "ws": "80", "https": "443", "wss": "443"}

// InDomain reports whether a host is one of the domains, or under one.
func InDomain(host string, domains ...string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) })
}

// OnSite is InDomain for an address, and for a list that may also have origins.
func OnSite(u *url.URL, sites []string) bool {
	return InDomain(u.Hostname(), sites...) || slices.Contains(sites, u.Scheme+"://"+u.Host)
}

// HostPort is where a browser connects for an address. It is empty for one that is not on the web.
func HostPort(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	u, err := url.Parse("//" + authority)
	if defaultPorts[scheme] == "" || err != nil {
		return ""
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[scheme]))
}

// Origin is HostPort after its scheme. A socket's is given as a page's.
func Origin(address string) string {
	host := HostPort(address)
	if host == "" {
		return ""
	}
	scheme, _, _ := strings.Cut(address, ":")
	return strings.Replace(scheme, "ws", "http", 1) + "://" + host
}
