package providers

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/weburl"
)

// IsConversation reports whether rawURL is the permanent address of one of the site's conversations.
// For a site with no Conversation pattern, that is any of its pages but the one it starts at.
func (m Manifest) IsConversation(rawURL string) bool {
	u, err := parseURL(rawURL)
	if err != nil || m.hostFit(u) == 0 {
		return false
	}
	if m.Conversation == "" {
		start, err := parseURL(m.URL)
		return err == nil && strings.TrimRight(afterHost(u), "#/") != strings.TrimRight(afterHost(start), "#/")
	}
	return m.matchesPage(m.Conversation, rawURL)
}

func (m Manifest) matchesPage(pattern, rawURL string) bool {
	u, err := parseURL(rawURL)
	if err != nil || m.hostFit(u) == 0 {
		return false
	}
	matched, err := regexp.MatchString(pattern, afterHost(u))
	return err == nil && matched
}

// IsThrowaway reports whether rawURL is a conversation's temporary address.
func (m Manifest) IsThrowaway(rawURL string) bool {
	u, err := parseURL(rawURL)
	if err != nil || m.Throwaway == "" {
		return false
	}
	matched, err := regexp.MatchString(m.Throwaway, afterHost(u))
	return err == nil && matched
}

// hostFit is the length of the narrowest page host that covers u, or 0 if none does.
func (m Manifest) hostFit(u *url.URL) int {
	fit, host := 0, hostname(u)
	for _, page := range m.Hosts.Pages {
		if page == origin(u) || weburl.InDomain(host, page) {
			fit = max(fit, len(page))
		}
	}
	return fit
}

func parseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, fmt.Errorf("%q is not a web address such as https://chat.example.com/", raw)
	case u.User != nil:
		return nil, fmt.Errorf("the address %s holds a user name; remove it and sign in through the browser", u.Redacted())
	}
	return u, nil
}

func hostname(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".") }

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func origin(u *url.URL) string {
	host := net.JoinHostPort(hostname(u), u.Port())
	return u.Scheme + "://" + strings.TrimSuffix(strings.TrimSuffix(host, ":"+defaultPorts[u.Scheme]), ":")
}

// pageHost returns u's domain for https on the default port, and otherwise its origin.
func pageHost(u *url.URL) string {
	host := hostname(u)
	if origin(u) == "https://"+host && strings.Contains(host, ".") && net.ParseIP(host) == nil {
		return host
	}
	return origin(u)
}

func afterHost(u *url.URL) string {
	if u.Fragment == "" {
		return u.RequestURI()
	}
	return u.RequestURI() + "#" + u.EscapedFragment()
}

var domainPattern = lazy.Regexp(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// cleanHost returns the canonical form of a domain or an origin.
func cleanHost(entry string) (string, error) {
	entry = canonical(entry)
	if u, err := parseURL(entry); err == nil && afterHost(u) == "/" {
		return origin(u), nil
	}
	if domain := strings.Trim(strings.TrimPrefix(entry, "*."), "./"); domainPattern().MatchString(domain) {
		return domain, nil
	}
	return "", fmt.Errorf("%q is neither a domain such as example.com nor an origin such as http://127.0.0.1:8080", entry)
}
