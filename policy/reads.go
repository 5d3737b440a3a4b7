package policy

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

// PrivateDataRule is the rule of a decision that asks before what was read could go to another origin.
const PrivateDataRule = "data.ask"

// Reads are the private origins that one client has read, oldest first. A value never changes, and nil has none.
type Reads struct {
	all  []read
	term func() *ast.Term
}

type read struct {
	origin  string
	domains []domain // without ranges, which depend on the policy
	ip      netip.Addr
}

// With returns the reads and one more. Call it on a client's newest value only, with which the result shares memory.
func (r *Reads) With(origin string) *Reads {
	f, err := gatherFacts(Request{URL: origin})
	if err != nil || f.url == nil || f.url.Host == "" {
		return r
	}
	next := &Reads{all: append(r.since(0), read{f.origin(), f.domains(nil), f.host.ip})}
	next.term = sync.OnceValue(func() *ast.Term {
		origins := make([]string, len(next.all))
		for i, one := range next.all {
			origins[i] = one.origin
		}
		return array(origins)
	})
	return next
}

func (r *Reads) since(n int) []read {
	if r == nil {
		return nil
	}
	return r.all[min(n, len(r.all)):]
}

// Len is the number of origins.
func (r *Reads) Len() int { return len(r.since(0)) }

// String names the newest origins, and counts the rest.
func (r *Reads) String() string { return nameReads(r.since(0), func(read) bool { return true }) }

func nameReads(all []read, counts func(read) bool) string {
	const maxNamed = 4
	var names []string
	more := 0
	for _, one := range slices.Backward(all) {
		switch {
		case !counts(one):
		case len(names) < maxNamed:
			names = append(names, one.origin)
		default:
			more++
		}
	}
	if more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

// A pair lets what was read at one place go to another.
type pair struct {
	From pairEnd `yaml:"from"`
	To   pairEnd `yaml:"to"`
}

// pairEnd is a domain, or anywhere.
type pairEnd domain

const anywhere = "*"

func (e *pairEnd) UnmarshalText(text []byte) error {
	if *e = anywhere; strings.TrimSpace(string(text)) == anywhere {
		return nil
	}
	return (*domain)(e).UnmarshalText(text)
}

// domainSet is a list of the policy that Go matches, as the rules would be too slow for a thousand reads.
type domainSet struct {
	items  map[domain]bool
	ranges []netip.Prefix
}

func newDomainSet(list ...domain) domainSet {
	s := domainSet{items: map[domain]bool{}}
	for _, d := range list {
		s.items[d] = true
		if r, err := netip.ParsePrefix(string(d)); err == nil {
			s.ranges = append(s.ranges, r)
		}
	}
	return s
}

func (s domainSet) has(r read) bool {
	return len(s.items) > 0 && (s.items[anywhere] || slices.ContainsFunc(r.domains, func(d domain) bool { return s.items[d] }) ||
		slices.ContainsFunc(s.ranges, func(p netip.Prefix) bool { return p.Contains(r.ip) }))
}

// privacy is what a policy says of private origins.
type privacy struct {
	confined, providers, signIns domainSet
	// sources has, for each destination of a pair, where its data may come from.
	sources []struct{ to, from domainSet }
}

func newPrivacy(s settings, sites []Site) (p privacy, err error) {
	var pages, signIns []domain
	for _, site := range sites { // hostsInForce has checked them
		own, _ := parseDomains(site.Pages, true)
		signIn, _ := parseDomains(site.SignIn, true)
		pages, signIns = append(pages, own...), append(signIns, signIn...)
	}
	p.providers, p.signIns = newDomainSet(pages...), newDomainSet(append(signIns, identityHosts...)...)
	var confined []domain
	for _, d := range s.PrivateDomains {
		confined = append(confined, d, d.withOtherScheme())
	}
	p.confined = newDomainSet(confined...)
	for i, one := range s.AllowPairs {
		if one.From == "" || one.To == "" {
			return p, fmt.Errorf("%s: item %d of allow_pairs needs both from and to", s.file, i+1)
		}
		p.sources = append(p.sources, struct{ to, from domainSet }{newDomainSet(domain(one.To)), newDomainSet(domain(one.From))})
	}
	return p, nil
}

// Privacy says what the policy alone knows of whether an address is private.
type Privacy struct {
	// Always is set for private_domains, and for a private network other than this machine.
	Always bool
	// Provider is set for a provider's pages, and SignIn for the hosts at which one signs in to a provider.
	Provider, SignIn bool
}

// Privacy describes an address.
func (g *Guard) Privacy(address string) Privacy {
	f, err := gatherFacts(Request{URL: address})
	if err != nil || f.url == nil || f.url.Host == "" {
		return Privacy{}
	}
	at, p := f.asRead(), g.privacy
	return Privacy{Always: p.confined.has(at) || f.host.isRemotePrivate(), Provider: p.providers.has(at), SignIn: p.signIns.has(at)}
}

func (f facts) origin() string { return f.url.Scheme + "://" + f.url.Host }

func (f facts) domains(ranges []netip.Prefix) []domain {
	return domainsFor(webScheme(f.url.Scheme), f.host, portOf(f.url), false, ranges)
}

func (f facts) asRead() read { return read{f.origin(), f.domains(nil), f.host.ip} }

// RunsScript reports whether the request has the agent's code run, which can send to any host that pages may reach.
func (r Request) RunsScript() bool {
	return r.Operation == ExecuteInMain || r.URL != "" && (r.Operation == ExecuteScript || r.Operation == RawCDP || r.Operation == InterceptTraffic && r.Composed)
}

// readsInput names the reads that neither the owner's pairs nor the human's approval let go to the request's place.
func (g *Guard) readsInput(f facts) *ast.Term {
	var to read // a script's is anywhere
	if !f.RunsScript() {
		to = f.asRead()
	}
	var paired []domainSet
	for _, one := range g.privacy.sources {
		if one.to.has(to) {
			paired = append(paired, one.from)
		}
	}
	open := func(r read) bool {
		return r.origin != to.origin && !slices.ContainsFunc(paired, func(from domainSet) bool { return from.has(r) })
	}
	pending := f.Reads.since(f.Approved)
	if g.deniesData {
		pending = f.Reads.since(0)
	}
	return fields{
		"private":  str(nameReads(pending, open)),
		"confined": str(nameReads(pending, func(r read) bool { return g.privacy.confined.has(r) && open(r) })),
		"script":   ast.BooleanTerm(f.RunsScript()),
		"composed": ast.BooleanTerm(f.Composed),
	}.term()
}
