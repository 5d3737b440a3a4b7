// Package attach reaches a browser that the server did not start, at its debugging endpoint.
package attach

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Endpoint is where a browser that we did not start is reached. Its path, query and headers may be
// credentials, so nothing but Origin is ever shown.
type Endpoint struct {
	address *url.URL
	header  http.Header
	// service says that each connection gets its own browser, whose time may be charged for.
	service bool
}

const browserPath = "/devtools/browser"

// ParseEndpoint takes headers as "Name: value". mode is running, service, or auto to infer it from the address and
// headers.
func ParseEndpoint(address string, headers []string, mode string) (*Endpoint, error) {
	if address = strings.TrimSpace(address); address != "" && strings.Trim(address, "0123456789") == "" {
		address = "127.0.0.1:" + address
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || !slices.Contains([]string{"http", "https", "ws", "wss"}, u.Scheme) {
		return nil, errors.New("want a debugging endpoint such as http://127.0.0.1:9222, or a ws:// or wss:// address")
	}
	if strings.HasPrefix(u.Path, "/devtools/page/") {
		return nil, errors.New("that address is of one tab; give the browser's, such as http://127.0.0.1:9222")
	}
	u.Host, u.Fragment = strings.ToLower(u.Host), ""
	e := &Endpoint{address: u, header: http.Header{}}
	for i, header := range headers {
		name, value, found := strings.Cut(header, ":")
		if name, value = strings.TrimSpace(name), strings.TrimSpace(value); !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("header %d is not of the form 'Name: value', on one line", i+1)
		}
		e.header.Add(name, value)
	}
	switch strings.ToLower(mode) {
	case "auto", "":
		// A browser's own port takes no credentials, and has one path.
		e.service = len(e.header) > 0 || u.User != nil || u.RawQuery != "" || e.isSocket() && !strings.HasPrefix(u.Path, browserPath)
	case "service":
		e.service = true
	case "running":
	default:
		return nil, fmt.Errorf("the mode %.40q is not running, service or auto", mode)
	}
	return e, nil
}

func (e *Endpoint) isSocket() bool { return strings.HasPrefix(e.address.Scheme, "ws") }

// Origin is the scheme, host and port, as a web address.
func (e *Endpoint) Origin() string {
	return strings.Replace(e.address.Scheme, "ws", "http", 1) + "://" + e.address.Host
}

// IsService reports whether each session gets a browser of its own there.
func (e *Endpoint) IsService() bool { return e.service }

// Duplicates reports whether e has the same address as other, and no different headers.
func (e *Endpoint) Duplicates(other *Endpoint) bool {
	return other != nil && e.address.String() == other.address.String() && (len(e.header) == 0 || reflect.DeepEqual(e.header, other.header))
}

// Port is empty where the address names none.
func (e *Endpoint) Port() string { return e.address.Port() }

// OnLoopback reports whether the endpoint is on this machine, or a tunnel that begins here.
func (e *Endpoint) OnLoopback() bool {
	address, _ := netip.ParseAddr(e.address.Hostname())
	return address.IsLoopback() || e.address.Hostname() == "localhost"
}

// redact removes the credentials from the endpoint's reply, which may repeat them.
func (e *Endpoint) redact(text string) string {
	password, _ := e.address.User.Password()
	hidden := []string{password, e.address.User.Username(), e.address.RawQuery, e.address.EscapedPath()}
	for _, value := range slices.Concat(slices.AppendSeq(slices.Collect(maps.Values(e.header)), maps.Values(e.address.Query()))...) {
		hidden = append(append(hidden, value, url.QueryEscape(value)), strings.Fields(value)...)
	}
	slices.SortFunc(hidden, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range hidden {
		if len(secret) > 3 {
			text = strings.ReplaceAll(text, secret, "…")
		}
	}
	return text
}
