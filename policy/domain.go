package policy

import (
	"cmp"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// A domain is one item of a list of hosts, in canonical form: a name that stands for its
// subdomains too ("example.com"), an IP address, a range ("10.0.0.0/8"), or an origin with
// its port ("http://127.0.0.1:8080").
type domain string

func (d *domain) UnmarshalText(text []byte) (err error) {
	*d, err = parseDomain(string(text), false)
	return err
}

// parseDomain reads an item as people write it. A pasted "https://example.com/" means the
// domain, unless keepOrigin is set.
func parseDomain(text string, keepOrigin bool) (domain, error) {
	text = strings.TrimSpace(text)
	if text == "*" {
		return "", fmt.Errorf(`%q is not a domain; for any public site, set "sites: [public]" in a policy file`, text)
	}
	if r, err := netip.ParsePrefix(text); err == nil {
		return domain(r.Masked().String()), nil
	}
	if ip, err := netip.ParseAddr(text); err == nil {
		return domain(hostAt(ip).name), nil
	}
	scheme, rest, hasScheme := strings.Cut(text, "://")
	if !hasScheme {
		scheme, rest = "https", text
	}
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "*."), ".")
	u, err := CanonicalURL(scheme + "://" + rest)
	switch {
	case err != nil:
		return "", fmt.Errorf("%q is not a domain or an origin: %w", text, err)
	case u.Host == "":
		return "", fmt.Errorf("%q is not a domain, or an http or https origin", text)
	case strings.Contains(rest, "@"):
		return "", fmt.Errorf("the item for %s holds a user name; write the host alone", u.Host)
	case u.Path != "/" || u.RawQuery != "" || u.Fragment != "":
		return "", fmt.Errorf("%q has a path, but only whole sites can be listed; write %q", text, u.Scheme+"://"+u.Host)
	}

	h := hostNamed(u.Hostname())
	_, port := splitPort(strings.TrimRight(rest, `/\?#`))
	pasted := !keepOrigin && !h.ip.IsValid() && h.network() != loopback
	if port == "" && (!hasScheme || pasted) {
		return domain(h.name), nil
	}
	if scheme = webScheme(u.Scheme); !hasScheme && h.network() == loopback {
		scheme = "http"
	}
	return domain(origin(scheme, h, portOf(u))), nil
}

// ParseHost reads a domain or an origin as people write it. It returns the item in canonical form,
// and an address that the item covers.
func ParseHost(text string) (item, address string, err error) {
	d, err := parseDomain(text, false)
	if err != nil {
		return "", "", err
	}
	switch _, notRange := netip.ParsePrefix(string(d)); {
	case notRange == nil:
		return "", "", fmt.Errorf("%q is a range of addresses, which only a policy file can allow", text)
	case strings.Contains(string(d), "://"):
		return string(d), string(d) + "/", nil
	}
	return string(d), "https://" + hostNamed(string(d)).String() + "/", nil
}

func parseDomains(texts []string, keepOrigin bool) ([]domain, error) {
	var all []domain
	for _, text := range texts {
		d, err := parseDomain(text, keepOrigin)
		if err != nil {
			return nil, err
		}
		all = append(all, d)
	}
	return all, nil
}

var handshakeSchemes = map[string]string{"ws": "http", "wss": "https"}

// webScheme gives a WebSocket the scheme of its handshake.
func webScheme(scheme string) string { return cmp.Or(handshakeSchemes[scheme], scheme) }

func origin(scheme string, h host, port int) string {
	return scheme + "://" + h.String() + ":" + strconv.Itoa(port)
}

// withOtherScheme returns an origin under the other scheme, and any other item unchanged.
func (d domain) withOtherScheme() domain {
	if rest, ok := strings.CutPrefix(string(d), "http://"); ok {
		return domain("https://" + rest)
	}
	return domain(strings.Replace(string(d), "https://", "http://", 1))
}

// overlaps reports whether some host could match both items.
func (d domain) overlaps(other domain) bool {
	a, b := "."+d.hostName(), "."+other.hostName()
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

func (d domain) hostName() string {
	_, authority, isOrigin := strings.Cut(string(d), "://")
	if !isOrigin {
		return string(d)
	}
	name, _ := splitPort(authority)
	return strings.Trim(name, "[]")
}

// domainsFor returns every item that would match the host, the most specific first.
// With anyScheme, an origin matches on its host and port alone.
func domainsFor(scheme string, h host, port int, anyScheme bool, ranges []netip.Prefix) []domain {
	all := []domain{domain(origin(scheme, h, port))}
	if anyScheme {
		all = append(all, all[0].withOtherScheme())
	}
	if h.ip.IsValid() {
		all = append(all, domain(h.name))
		for _, r := range ranges {
			if r.Contains(h.ip) {
				all = append(all, domain(r.String()))
			}
		}
		return all
	}
	for name, more := h.name, true; more; _, name, more = strings.Cut(name, ".") {
		all = append(all, domain(name))
	}
	return all
}
