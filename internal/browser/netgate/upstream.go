package netgate

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

var upstreamPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// upstreamFrom reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY. A value that cannot be used is an
// error, where the library would quietly connect directly.
func upstreamFrom(config *httpproxy.Config) (func(*url.URL) (*url.URL, error), error) {
	for name, value := range map[string]string{"HTTPS_PROXY": config.HTTPSProxy, "HTTP_PROXY": config.HTTPProxy} {
		parsed, _ := (&httpproxy.Config{HTTPSProxy: value}).ProxyFunc()(&url.URL{Scheme: "https", Host: "example.com"})
		if value != "" && (parsed == nil || upstreamPorts[parsed.Scheme] == "" || parsed.Hostname() == "" || len(parsed.Path) > 1) {
			// The value is not repeated, as it may contain a password.
			return nil, fmt.Errorf("%s: want an http, https or socks5 address, such as http://proxy.example.com:3128", name)
		}
	}
	return config.ProxyFunc(), nil
}

// upstreamFor returns the owner's proxy for a destination, or nil to dial it directly.
func (d *Dialer) upstreamFor(to destination) *url.URL {
	if _, fixed := d.routes.Fixed[to.host]; fixed || d.routes.Upstream == nil || isLocalName(to.host) {
		return nil
	}
	via, _ := d.routes.Upstream(&url.URL{Scheme: to.scheme, Host: to.hostPort()})
	return via
}

// checkEveryAddress checks every address that a name has here, for when the upstream proxy or the browser chooses
// among them. A name that does not resolve here passes: many such networks have no public DNS.
func (d *Dialer) checkEveryAddress(ctx context.Context, to destination) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	addresses, _ := d.resolve(ctx, to.host)
	for _, address := range addresses {
		if err := d.checkPolicy(context.WithoutCancel(ctx), to, address.Unmap()); err != nil {
			return err
		}
	}
	return nil
}

// upstreamDialer reaches the owner's proxy, which the policy does not apply to.
type upstreamDialer struct{ *Dialer }

func (u upstreamDialer) Dial(network, authority string) (net.Conn, error) {
	return u.DialContext(context.Background(), network, authority)
}

func (u upstreamDialer) DialContext(ctx context.Context, _, authority string) (net.Conn, error) {
	at, err := parseDestination("", authority)
	if err != nil {
		return nil, err
	}
	return u.dialName(ctx, at, func(netip.Addr) error { return nil })
}

func (d *Dialer) tunnelVia(ctx context.Context, via *url.URL, to destination) (net.Conn, error) {
	if err := d.checkEveryAddress(ctx, to); err != nil {
		return nil, err
	}
	conn, err := d.openTunnel(ctx, via, to)
	if err != nil {
		return nil, fmt.Errorf("the upstream proxy %s: %w", via.Host, err)
	}
	return conn, nil
}

func (d *Dialer) openTunnel(ctx context.Context, via *url.URL, to destination) (net.Conn, error) {
	if via.Scheme != "http" && via.Scheme != "https" {
		socks, err := proxy.FromURL(via, upstreamDialer{d})
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", to.hostPort())
	}
	port := cmp.Or(via.Port(), upstreamPorts[via.Scheme])
	conn, err := upstreamDialer{d}.DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), port))
	if err != nil {
		return nil, err
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname()})
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if err = requestTunnel(conn, via, to); !stop() || err != nil {
		_ = conn.Close()
		return nil, errors.Join(ctx.Err(), err)
	}
	return conn, nil
}

// requestTunnel leaves nothing unread, because in TLS and in a WebSocket the client speaks first.
func requestTunnel(conn net.Conn, via *url.URL, to destination) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to.hostPort()}, Host: to.hostPort(), Header: http.Header{}}
	if password, _ := via.User.Password(); via.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // its body is the tunnel
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return err
}
