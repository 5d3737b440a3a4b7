package guard

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// Blocked is what the policy has blocked in a tab, and the owner may want to allow.
type Blocked struct {
	Provider string
	// Pages are addresses that the tab tried to open, and Frames those of frames that may not be used. Hosts are
	// those of refused requests, with a port unless it is 443.
	Pages, Frames, Hosts []string
	// SigningIn says that the human was signing in.
	SigningIn bool
}

const maxRemedies = 5

var (
	// A page chooses the names, and the human will paste them into a shell.
	plainHost     = lazy.Regexp(`^[a-zA-Z0-9][\w.-]{0,252}(:\d+)?$`)
	signInWording = lazy.Regexp(`(?i)log-?[io]n|sign-?[io]n|auth|\bsso\b|saml|oidc|\b(accounts?|idp?|identity)\b|client_id=`)
)

// Remedy names the first few blocked hosts, and gives the command that allows each. Both are empty if there are none.
func (b Blocked) Remedy() (hosts, commands string) {
	names, lines := b.Commands()
	if names, lines = names[:min(len(names), maxRemedies)], lines[:min(len(lines), maxRemedies)]; len(names) == 0 {
		return "", ""
	}
	return strings.Join(names, ", "), "`" + strings.Join(lines, "` or `") + "`"
}

// Commands returns each blocked host, and the command that allows it.
func (b Blocked) Commands() (names, lines []string) {
	add := func(host, flags string) {
		if plainHost().MatchString(host) && !slices.Contains(names, host) {
			names, lines = append(names, host), append(lines, fmt.Sprintf("webpuppet-mcp allow %s%s", flags, host))
		}
	}
	provider := ""
	if b.Provider != "" {
		provider = "--for " + b.Provider + " "
	}
	for i, address := range slices.Concat(b.Pages, b.Frames) {
		u, err := url.Parse(address)
		if err != nil {
			continue
		}
		if i < len(b.Pages) && provider != "" && (b.SigningIn || signInWording().MatchString(address)) {
			add(u.Host, provider+"--signin ")
		} else {
			add(u.Host, "")
		}
	}
	for _, host := range b.Hosts {
		add(host, provider)
	}
	return names, lines
}
