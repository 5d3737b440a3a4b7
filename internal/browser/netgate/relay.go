package netgate

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"sync"
	"time"
)

func (p *Proxy) newTransports() (direct, relayed *http.Transport) {
	direct = &http.Transport{
		DialContext: func(ctx context.Context, _, authority string) (net.Conn, error) {
			return p.Dial(ctx, "http", authority)
		},
		DisableCompression:  true,
		MaxIdleConns:        128,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     3 * time.Second, // under common servers' 5 s, so that no POST meets a closing connection
	}
	relayed = direct.Clone()
	relayed.DialContext = upstreamDialer{p.Dialer}.DialContext
	relayed.Proxy = func(r *http.Request) (*url.URL, error) {
		to, err := parseDestination("http", r.URL.Host)
		if err == nil {
			err = p.checkEveryAddress(r.Context(), to)
		}
		return p.upstreamFor(to), err
	}
	return direct, relayed
}

// forward relays one plain HTTP request, unchanged and unbuffered.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request) {
	to, err := parseDestination("http", r.URL.Host)
	if err == nil {
		err = p.checkPolicy(r.Context(), to, netip.Addr{})
	}
	if err != nil {
		p.fail(w, to, http.StatusForbidden, err)
		return
	}
	// A site may begin its answer before the request's body has been read to its end.
	_ = http.NewResponseController(w).EnableFullDuplex()
	transport := p.direct
	if p.upstreamFor(to) != nil {
		transport = p.relayed
	}
	ctx, end := context.WithCancel(r.Context())
	defer end()
	defer p.track(relay{to: to, end: end})()
	forwarder := httputil.ReverseProxy{
		Rewrite:       func(req *httputil.ProxyRequest) { req.Out.URL.RawQuery = req.In.URL.RawQuery },
		Transport:     transport,
		BufferPool:    buffers{},
		FlushInterval: -1,
		ErrorLog:      discardLog,
		ModifyResponse: func(response *http.Response) error {
			p.record(to, nil)
			if response.Header.Get("Content-Type") == "" {
				w.Header()["Content-Type"] = nil // leaves content sniffing to the browser
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if !errors.Is(err, context.Canceled) {
				p.fail(w, to, http.StatusBadGateway, err)
			}
		},
	}
	forwarder.ServeHTTP(w, r.WithContext(ctx))
}

const bufferSize = 32 << 10

var bufferPool = sync.Pool{New: func() any { return new([bufferSize]byte) }}

type buffers struct{}

func (buffers) Get() []byte  { return bufferPool.Get().(*[bufferSize]byte)[:] }
func (buffers) Put(b []byte) { bufferPool.Put((*[bufferSize]byte)(b)) }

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
	open := relay{to: to, end: closeBoth}
	if _, fixed := p.routes.Fixed[to.host]; !fixed && p.upstreamFor(to) == nil {
		remote, _ := netip.ParseAddrPort(site.RemoteAddr().String())
		open.address = remote.Addr().Unmap()
	}
	defer p.track(open)()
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
