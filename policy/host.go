package policy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

var (
	// The options of the URL Standard's "domain to ASCII".
	browserIDNA = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.Transitional(false),
		idna.StrictDomainName(false), idna.CheckHyphens(false))

	// Stricter than a browser: a name with other characters cannot be in the DNS.
	hostName     = lazy.Regexp(`^[a-z0-9_-]+(?:\.[a-z0-9_-]+)*$`)
	numericLabel = lazy.Regexp(`^(?:\d+|0x[0-9a-f]*)$`)

	errHost = errors.New("the host is not a valid name or IP address")
)

func canonicalHost(host string) (string, error) {
	if host == "" {
		return "", errors.New("the address has no host")
	}
	if inner, ok := strings.CutPrefix(host, "["); ok {
		inner, closed := strings.CutSuffix(inner, "]")
		ip, err := netip.ParseAddr(inner)
		if !closed || err != nil || !ip.Is6() || ip.Zone() != "" {
			return "", errHost
		}
		if ip.Is4In6() {
			b := ip.As16()
			return fmt.Sprintf("[::ffff:%x:%x]", binary.BigEndian.Uint16(b[12:]), binary.BigEndian.Uint16(b[14:])), nil
		}
		return hostAt(ip).String(), nil
	}
	// The first bound is on the work of Punycode, which is quadratic.
	if host = unescape(host); len(host) > 2048 || !utf8.ValidString(host) {
		return "", errHost
	}
	host, err := browserIDNA.ToASCII(host)
	if host = strings.TrimSuffix(host, "."); err != nil || len(host) > 253 || !hostName().MatchString(host) {
		return "", errHost
	}
	if numericLabel().MatchString(host[strings.LastIndex(host, ".")+1:]) {
		return numericHost(host)
	}
	return host, nil
}

// numericHost reads the old forms of an IPv4 address, such as 0x7f.1 and 2130706433.
func numericHost(host string) (string, error) {
	parts := strings.Split(host, ".")
	if len(parts) > 4 {
		return "", errHost
	}
	var address uint32
	for i, part := range parts {
		base, bits, shift := 10, 8, 24-8*i
		if digits, hex := strings.CutPrefix(part, "0x"); hex {
			base, part = 16, "0"+digits
		} else if part[0] == '0' {
			base = 8
		}
		if i == len(parts)-1 { // the last part fills the bytes that are left
			bits, shift = 32-8*i, 0
		}
		n, err := strconv.ParseUint(part, base, bits)
		if err != nil {
			return "", errHost
		}
		address |= uint32(n) << shift
	}
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, address))).String(), nil
}

// A host is a canonical name or IP address.
type host struct {
	name string     // without brackets
	ip   netip.Addr // valid if name is an IP address
}

func hostNamed(name string) host {
	if ip, err := netip.ParseAddr(name); err == nil {
		return hostAt(ip)
	}
	return host{name: name}
}

func hostAt(ip netip.Addr) host {
	ip = ip.Unmap().WithZone("")
	return host{ip.String(), ip}
}

// String returns the host as it is written in a URL.
func (h host) String() string {
	if h.ip.Is6() {
		return "[" + h.name + "]"
	}
	return h.name
}

// The networks that a host can be on.
const (
	public    = "public"
	loopback  = "loopback"
	private   = "private"
	linkLocal = "link-local"
)

var (
	privateSuffixes = []string{".local", ".localdomain", ".internal", ".lan", ".home.arpa"}
	// Ranges that are not on the internet, beyond those that netip knows.
	privateRanges = prefixes("0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"168.63.129.16/32", "::/96", "::ffff:0:0:0/96", "64:ff9b:1::/48", "2001::/32", "fec0::/10")
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
)

func prefixes(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

func (h host) network() string {
	switch {
	case h.ip.IsValid():
		return networkOf(h.ip)
	case h.name == "localhost" || strings.HasSuffix(h.name, ".localhost"):
		return loopback
	case !strings.Contains(h.name, "."),
		slices.ContainsFunc(privateSuffixes, func(s string) bool { return strings.HasSuffix(h.name, s) }):
		return private
	default:
		return public
	}
}

func networkOf(ip netip.Addr) string {
	b := ip.As16()
	switch {
	case ip.IsLoopback():
		return loopback
	case ip.IsLinkLocalUnicast():
		return linkLocal
	case ip.IsPrivate(), !ip.IsGlobalUnicast(),
		slices.ContainsFunc(privateRanges, func(p netip.Prefix) bool { return p.Contains(ip) }),
		nat64.Contains(ip) && networkOf(netip.AddrFrom4([4]byte(b[12:]))) != public,
		sixToFour.Contains(ip) && networkOf(netip.AddrFrom4([4]byte(b[2:6]))) != public:
		return private
	default:
		return public
	}
}

func (h host) isRemotePrivate() bool { return h.network() != public && h.network() != loopback }

// IsPrivateNetwork reports whether an address is neither on the internet nor on this machine.
func IsPrivateNetwork(ip netip.Addr) bool { return ip.IsValid() && hostAt(ip).isRemotePrivate() }

// IsLoopback reports whether a host's name or address is this machine's.
func IsLoopback(name string) bool { return hostNamed(name).network() == loopback }
