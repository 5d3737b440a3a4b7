package policy

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

const maxURL = 2 << 20 // Chromium's limit

var (
	defaultPorts = map[string]int{"http": 80, "https": 443, "ws": 80, "wss": 443}

	schemePrefix = lazy.Regexp(`^[a-zA-Z][a-zA-Z0-9+.-]*:`)
	leadingPort  = lazy.Regexp(`^\d+(?:[/?#]|$)`)
	lineBreaks   = strings.NewReplacer("\t", "", "\n", "", "\r", "")
)

// CanonicalURL parses raw as a browser does, and returns one spelling for all that mean the
// same place: no user info, default port, trailing dot or dot segments, and the host in lower
// case ASCII or as a plain IP address. Give the browser this result, not raw.
//
// With a scheme other than http, https, ws and wss, the rest is left in Opaque. An error never
// quotes raw, which may contain a secret.
func CanonicalURL(raw string) (*url.URL, error) {
	if len(raw) > maxURL {
		return nil, errors.New("the address is longer than 2 MB")
	}
	raw = lineBreaks.Replace(strings.TrimFunc(raw, func(r rune) bool { return r <= ' ' }))
	prefix := schemePrefix().FindString(raw)
	u, rest := &url.URL{Scheme: strings.ToLower(strings.TrimSuffix(prefix, ":"))}, raw[len(prefix):]
	if _, web := defaultPorts[u.Scheme]; !web {
		if prefix == "" || leadingPort().MatchString(rest) {
			return nil, errors.New("the address must start with https:// or http://")
		}
		u.Opaque = rest
		return u, nil
	}

	rest, fragment, _ := strings.Cut(rest, "#")
	rest, query, hasQuery := strings.Cut(rest, "?")
	authority, path, _ := strings.Cut(strings.TrimLeft(strings.ReplaceAll(rest, `\`, "/"), "/"), "/")
	var err error
	if u.Host, err = canonicalAuthority(authority, defaultPorts[u.Scheme]); err != nil {
		return nil, err
	}
	u.RawPath, u.RawFragment = withoutDotSegments(reencode(path, "")), reencode(fragment, "?")
	u.Path, u.Fragment = unescape(u.RawPath), unescape(u.RawFragment)
	u.RawQuery, u.ForceQuery = encodeQuery(query), hasQuery && query == ""
	return u, nil
}

func canonicalAuthority(authority string, defaultPort int) (string, error) {
	host, port := splitPort(authority[strings.LastIndex(authority, "@")+1:])
	host, err := canonicalHost(host)
	if err != nil || port == "" {
		return host, err
	}
	switch n, err := strconv.ParseUint(port, 10, 16); {
	case err != nil:
		return "", errors.New("the port must be a number up to 65535")
	case int(n) == defaultPort:
		return host, nil
	default:
		return fmt.Sprintf("%s:%d", host, n), nil
	}
}

func splitPort(hostPort string) (host, port string) {
	if colon := strings.LastIndex(hostPort, ":"); colon > strings.LastIndex(hostPort, "]") {
		return hostPort[:colon], hostPort[colon+1:]
	}
	return hostPort, ""
}

func portOf(u *url.URL) int {
	if port, err := strconv.Atoi(u.Port()); err == nil {
		return port
	}
	return defaultPorts[u.Scheme]
}

func withoutDotSegments(path string) string {
	var kept []string
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if segment == ".." && len(kept) > 0 {
			kept = kept[:len(kept)-1]
		}
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
		} else if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}

// reencode decodes needless escapes, and escapes the characters that require it.
func reencode(s, alsoBare string) string {
	bare := "/!$&'()*+,;=:@[]" + alsoBare
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c, escaped := escapeAt(s, i)
		if escaped {
			i += 2
		}
		if unreserved(c) || !escaped && strings.IndexByte(bare, c) >= 0 {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	return string(out)
}

// encodeQuery escapes only what a browser does, because a query may be signed.
func encodeQuery(s string) string {
	out := make([]byte, 0, len(s))
	for _, c := range []byte(s) {
		if c <= ' ' || c > '~' || strings.IndexByte(`"'<>`, c) >= 0 {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// unescape leaves a stray % as it is, where net/url would fail.
func unescape(s string) string {
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c, escaped := escapeAt(s, i)
		if escaped {
			i += 2
		}
		out = append(out, c)
	}
	return string(out)
}

func escapeAt(s string, i int) (c byte, escaped bool) {
	if s[i] == '%' && i+2 < len(s) {
		if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
			return byte(n), true
		}
	}
	return s[i], false
}

func unreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0
}
