// Package netgate is the loopback proxy through which the browser makes every connection.
// It asks the guard before it dials, and a dead proxy lets nothing through.
package netgate

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/webpuppet/webpuppet/policy"
)

// FailureHeader marks a response that the proxy made itself. Its value is Proxy.Token.
const FailureHeader = "x-webpuppet-gate"

// Decider decides whether the browser may connect to an origin, at the address if that is valid.
type Decider func(ctx context.Context, origin string, address netip.Addr) policy.Decision

// Refusal is the error of a connection that the policy does not allow.
type Refusal struct{ Rule, Reason, Remedy string }

func (r *Refusal) Error() string { return r.Reason }

// Proxy serves one browser.
type Proxy struct {
	// Token distinguishes the proxy's own responses from a site's imitation of them.
	Token string
	*connLog
	*Dialer

	listener net.Listener
	server   *http.Server
	direct   *http.Transport
	relayed  *http.Transport // through the owner's proxy
	relays   sync.Map        // has each *relay as a key
	life     context.Context
	stop     context.CancelFunc
}

// Start listens on a free loopback port.
func Start(decide Decider, routes Routes) (*Proxy, error) {
	return start(decide, routes, systemNetwork)
}

func start(decide Decider, routes Routes, outside network) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the network gate: %w", err)
	}
	life, stop := context.WithCancel(context.Background())
	p := &Proxy{
		Token: rand.Text(), Dialer: NewDialer(decide, routes), listener: listener,
		life: life, stop: stop,
		connLog: newConnLog(),
	}
	p.network = outside
	p.Shield(listener.Addr().(*net.TCPAddr).AddrPort().Port())
	p.direct, p.relayed = p.newTransports()
	p.server = &http.Server{
		Handler:           http.HandlerFunc(p.serve),
		BaseContext:       func(net.Listener) context.Context { return life },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          discardLog,
	}
	go func() { _ = p.server.Serve(listener) }()
	return p, nil
}

var discardLog = log.New(io.Discard, "", 0)

// Addr is the host and port to give the browser.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Close ends the proxy and every connection through it.
func (p *Proxy) Close() {
	p.stop()
	_ = p.server.Close()
	p.direct.CloseIdleConnections()
	p.relayed.CloseIdleConnections()
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	case r.URL.Host == probeHost:
		w.Header().Set(FailureHeader, p.Token)
	case r.URL.Scheme == "http":
		p.forward(w, r)
	default:
		http.Error(w, "this is a proxy", http.StatusBadRequest)
	}
}

// fail answers with a status, because a browser repeats a request whose connection just closes.
// The page learns nothing of the policy from it.
func (p *Proxy) fail(w http.ResponseWriter, to destination, status int, err error) {
	p.record(to, err)
	w.Header().Set(FailureHeader, p.Token)
	w.Header().Set("Cache-Control", "no-store")
	http.Error(w, "webpuppet made no connection to this address", status)
}

type destination struct {
	scheme, host string
	port         uint16
}

func parseDestination(scheme, authority string) (destination, error) {
	host, port, err := net.SplitHostPort(authority)
	if err != nil {
		host, port = strings.Trim(authority, "[]"), "80"
	}
	number, err := strconv.ParseUint(port, 10, 16)
	return destination{scheme, strings.ToLower(host), uint16(number)}, err
}

func (d destination) hostPort() string {
	return net.JoinHostPort(d.host, strconv.Itoa(int(d.port)))
}
