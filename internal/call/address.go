package call

import (
	"strings"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
)

// CanonicalURL returns an address as the guard will read it, which is then what the browser is given.
// One with no scheme is taken as HTTPS, as in an address bar.
func CanonicalURL(given string) (string, error) {
	address := strings.TrimSpace(given)
	if before, after, found := strings.Cut(address, ":"); address != "" && (!found || strings.Contains(before, "/") || startsWithPort(after)) {
		address = "https://" + address
	}
	u, err := policy.CanonicalURL(address)
	if err != nil {
		return "", fault.New(fault.InvalidArgument, "that is not a web address: %v", err)
	}
	return u.String(), nil
}

func startsWithPort(text string) bool {
	port, _, _ := strings.Cut(text, "/")
	return port != "" && strings.Trim(port, "0123456789") == ""
}
