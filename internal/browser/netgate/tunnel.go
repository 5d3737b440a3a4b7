package netgate

import (
	"context"
	"io"
	"net/http"
	"net/netip"
)

const tlsHandshakeByte = 0x16

// tunnel serves CONNECT, which carries HTTPS and both kinds of WebSocket. The request names no scheme, so the
// first byte decides which one is checked before anything is passed on.
func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	to, err := parseDestination("https", r.Host)
	if err == nil {
		to, err = p.allowedScheme(ctx, to)
	}
	if err != nil {
		p.fail(w, to, http.StatusForbidden, err)
		return
	}
	site, err := p.connect(ctx, to)
	if err != nil {
		p.fail(w, to, http.StatusBadGateway, err)
		return
	}
	defer func() { _ = site.Close() }()
	p.record(to, nil)

	browser, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	closeBoth := func() { _, _ = browser.Close(), site.Close() }
	defer closeBoth()
	defer context.AfterFunc(p.life, closeBoth)()
	if _, err := io.WriteString(browser, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(browser, site)
		closeBoth()
	}()

	first, err := buffered.Peek(1)
	if err != nil {
		return
	}
	actual := to
	if actual.scheme = "http"; first[0] == tlsHandshakeByte {
		actual.scheme = "https"
	}
	if actual != to {
		if err := p.checkPolicy(p.life, actual, netip.Addr{}); err != nil {
			p.record(to, err)
			return
		}
	}
	_, _ = io.Copy(site, buffered)
}

func (p *Proxy) allowedScheme(ctx context.Context, secure destination) (destination, error) {
	err := p.checkPolicy(ctx, secure, netip.Addr{})
	if plain := (destination{"http", secure.host, secure.port}); err != nil && p.checkPolicy(ctx, plain, netip.Addr{}) == nil {
		return plain, nil
	}
	return secure, err
}
