package policy

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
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

// Any provider may redirect to these hosts.
var (
	identityHosts = []domain{"accounts.google.com", "appleid.apple.com", "login.live.com", "login.microsoft.com", "login.microsoftonline.com"}
	// Microsoft's sign-in page is blank without these.
	identityResources = []domain{"msauth.net", "msftauth.net", "msftauthimages.net"}
	challengeHosts    = []domain{
		"arkoselabs.com", "awswaf.com", "challenges.cloudflare.com", "hcaptcha.com", "recaptcha.net",
		"www.google.com", "www.gstatic.com", // reCAPTCHA
	}
)

// googleCountries is a fixed list, as anyone may own google.X under a suffix that is not on it.
const googleCountries = `
ad ae al am as at az ba be bf bg bi bj bs bt by ca cat cd cf cg ch ci cl cm cn cv cz de dj dk dm dz ee es fi fm fr ga ge gg gl gm
gr gy hn hr ht hu ie im iq is it je jo kg ki kz la li lk lt lu lv md me mg mk ml mn mu mv mw ne nl no nr nu pl pn ps pt ro rs ru
rw sc se sh si sk sm sn so sr st td tg tl tm tn to tt vu ws co.ao co.bw co.ck co.cr co.id co.il co.in co.jp co.ke co.kr co.ls
co.ma co.mz co.nz co.th co.tz co.ug co.uk co.uz co.ve co.vi co.za co.zm co.zw com.af com.ag com.ar com.au com.bd com.bh com.bn
com.bo com.br com.bz com.co com.cu com.cy com.do com.ec com.eg com.et com.fj com.gh com.gi com.gt com.hk com.jm com.kh com.kw
com.lb com.ly com.mm com.mt com.mx com.my com.na com.ng com.ni com.np com.om com.pa com.pe com.pg com.ph com.pk com.pr com.py
com.qa com.sa com.sb com.sg com.sl com.sv com.tj com.tr com.tw com.ua com.uy com.vc com.vn`

// googleCountryHosts returns the hosts through which a sign-in to Google passes, to set its cookie for the user's country.
func googleCountryHosts() (hosts []domain) {
	for suffix := range strings.FieldsSeq(googleCountries) {
		hosts = append(hosts, domain("accounts.google."+suffix))
	}
	return hosts
}
