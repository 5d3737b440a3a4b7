package policy

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// A page is one item of allow_pages: an address in canonical form, whose own words do not make it an account page.
type page string

func (p *page) UnmarshalText(text []byte) error {
	address, err := ParsePage(string(text))
	*p = page(address)
	return err
}

// ParsePage reads the address of a page as people write it, and returns it in canonical form.
func ParsePage(text string) (string, error) {
	address := strings.TrimSpace(text)
	if site, rest, _ := strings.Cut(address, "/"); !strings.Contains(address, "://") {
		_, root, err := ParseHost(site)
		if err != nil {
			return "", err
		}
		address = root + rest
	}
	u, err := CanonicalURL(address)
	switch {
	case err != nil:
		return "", fmt.Errorf("%q is not the address of a page: %w", text, err)
	case u.Host == "" || u.Path == "/" && u.Fragment == "":
		return "", fmt.Errorf("%q names no page; write a site with a path, such as wiki.example.com/billing/runbook", text)
	case u.User != nil || u.RawQuery != "" || strings.Contains(u.Path, "*"):
		return "", fmt.Errorf("the page on %s has a user name, a query or a *; write its path alone, which also covers the pages under it", u.Host)
	}
	return u.String(), nil
}

// namedWords counts the first words of an address's path, and of its fragment, that one of the pages has named.
func namedWords(pages []page, u *url.URL) (inPath, inFragment int) {
	segments := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == '/' }) }
	isUnder := func(text, top string) bool {
		whole, start := segments(text), segments(top)
		return len(whole) >= len(start) && slices.Equal(whole[:len(start)], start) && !slices.Contains(routeWords(text), "..")
	}
	fragment, _, _ := strings.Cut(u.Fragment, "?")
	for _, p := range pages {
		named, err := url.Parse(string(p))
		if err != nil || named.Scheme != u.Scheme || named.Host != u.Host || !isUnder(u.Path, named.Path) {
			continue
		}
		if named.Fragment == "" || isUnder(fragment, named.Fragment) {
			inPath, inFragment = max(inPath, len(routeWords(named.Path))), max(inFragment, len(routeWords(named.Fragment)))
		}
	}
	return inPath, inFragment
}

var plainAddress = lazy.Regexp(`^[\w:/.%~#-]+$`)

// withPage names the refused page in a remedy, which the owner may paste into a shell. A page may have chosen the address.
func withPage(remedy string, u *url.URL) string {
	item := func(fragment string) string {
		if text := (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, Fragment: fragment}).String(); plainAddress().MatchString(text) {
			return text
		}
		return "ADDRESS"
	}
	fragment, _, _ := strings.Cut(u.Fragment, "?")
	return strings.NewReplacer(thisPage+"path>", item(""), thisPage+"fragment>", item(fragment)).Replace(remedy)
}
