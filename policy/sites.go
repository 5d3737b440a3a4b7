package policy

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
)

// Site lists the hosts of one provider. Each is a domain with its subdomains, or a full origin
// such as http://127.0.0.1:8080.
type Site struct {
	ID        string
	Pages     []string // the application itself
	Resources []string // what its pages load; never opened as a page
	SignIn    []string // sign-in and consent pages, which belong to the human
}

type site struct {
	id                       string
	pages, resources, signIn []domain
}

// hosts is what the providers add to a policy.
type hosts struct {
	browser, model                         string   // the origins of Config.Browser and Config.Model
	apps                                   []string // that may be launched
	sites                                  []site
	identity, identityResources, challenge []domain
}

// hostsInForce keeps the providers that s allows, as a group or by naming one of their pages.
func hostsInForce(s settings, sites []Site) (hosts, error) {
	var h hosts
	all := slices.Contains(*s.Sites, providerSites)
	for _, given := range sites {
		pages, pagesErr := parseDomains(given.Pages, true)
		resources, resourcesErr := parseDomains(given.Resources, true)
		signIn, signInErr := parseDomains(given.SignIn, true)
		if err := errors.Join(pagesErr, resourcesErr, signInErr); err != nil {
			return hosts{}, fmt.Errorf("the hosts of provider %s: %w", given.ID, err)
		}
		if !all {
			named := func(page domain) bool { return slices.ContainsFunc(s.AllowDomains, page.overlaps) }
			if !slices.ContainsFunc(pages, named) {
				continue
			}
			pages = nil // the owner's own list says which may be opened
		}
		h.sites = append(h.sites, site{given.ID, union(pages), union(resources), union(signIn)})
	}
	slices.SortStableFunc(h.sites, func(a, b site) int { return cmp.Compare(a.id, b.id) })
	if all || len(h.sites) > 0 {
		h.identity, h.challenge, h.identityResources = slices.Concat(identityHosts, googleCountryHosts()), challengeHosts, identityResources
	}
	return h, nil
}

// lists groups the hosts that a policy names by what they may be used for.
type lists struct {
	pages, signIn, all, denied []domain
	ranges                     []netip.Prefix
}

func listHosts(s settings, h hosts) lists {
	l := lists{
		pages:  slices.Clone(s.AllowDomains),
		signIn: slices.Concat(s.SignInDomains, h.identity),
		all:    slices.Concat(s.ResourceDomains, h.challenge, h.identityResources),
	}
	for _, site := range h.sites {
		l.pages = append(l.pages, site.pages...)
		l.signIn = append(l.signIn, site.signIn...)
		l.all = append(l.all, site.resources...)
	}
	l.all = union(l.all, l.pages, l.signIn)
	for _, d := range s.DenyDomains {
		l.denied = append(l.denied, d, d.withOtherScheme())
	}
	for _, d := range union(l.all, l.denied) {
		if r, err := netip.ParsePrefix(string(d)); err == nil {
			l.ranges = append(l.ranges, r)
		}
	}
	return l
}
