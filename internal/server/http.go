package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/netutil"
)

const (
	// stopGrace is how long calls in progress may go on after a signal. Orchestrators commonly kill at 30 s.
	stopGrace      = 20 * time.Second
	maxConnections = 1024
)

// HTTPOptions says where to listen and whom to let in.
type HTTPOptions struct {
	Host string
	Port int
	// Token, unless empty, must come with each request.
	Token string
	// Names are the hosts that a request may name, beside the server's own.
	Names []string
	// Rate limits the requests a second from one address. Zero is no limit.
	Rate int
}

// Listener is an open port whose options have been checked.
type Listener struct {
	listener  net.Listener
	admission *httpAdmission
}

// Listen refuses an address that others could reach, unless there is a token.
func Listen(o HTTPOptions) (*Listener, error) {
	host := strings.Trim(strings.ToLower(o.Host), " []")
	if host == "localhost" {
		host = "127.0.0.1"
	}
	address, err := netip.ParseAddr(host)
	switch o.Token = strings.TrimSpace(o.Token); {
	case err != nil:
		return nil, fmt.Errorf("--host %q: want an IP address, such as 127.0.0.1; the port goes in --port", o.Host)
	case o.Port < 0 || o.Port > 65535:
		return nil, fmt.Errorf("--port %d: want 0 to 65535", o.Port)
	case o.Rate < 0:
		return nil, fmt.Errorf("--rate-limit %d: want 0 or more", o.Rate)
	case !address.IsLoopback() && o.Token == "":
		return nil, fmt.Errorf("--host %s is not a loopback address, so --token (or WEBPUPPET_TOKEN) is required: without one, anyone who can reach the port could use your signed-in browser", host)
	case !address.IsLoopback():
		slog.Warn("the token and all results travel unencrypted; put a TLS proxy in front unless the network is your own", "host", host)
	}
	admission, err := newHTTPAdmission(o, address.IsLoopback())
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", netip.AddrPortFrom(address, uint16(o.Port)).String())
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --port, or 0 for any", err)
	}
	return &Listener{listener, admission}, nil
}

// Port is the one that is listened on.
func (l *Listener) Port() uint16 { return l.listener.Addr().(*net.TCPAddr).AddrPort().Port() }

// URL is what a client on this machine is given.
func (l *Listener) URL() string {
	address := l.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		return fmt.Sprintf("http://127.0.0.1:%d/mcp", address.Port)
	}
	return "http://" + address.String() + "/mcp"
}

// Serve serves until ctx ends, and then until the calls in progress have been answered.
func (s *Server) Serve(ctx context.Context, l *Listener) error {
	clients, metrics := newClients(s), newMetrics(s.pool)
	s.workspacesOf, s.observe = clients.workspacesOf, metrics.countCall
	routes := http.NewServeMux()
	protocol := l.admission.admit(s.receipts.track(s.bothProtocols(clients)))
	routes.Handle("/mcp", protocol)
	routes.Handle("/mcp/{$}", protocol)
	routes.Handle("GET /metrics", l.admission.admit(metrics.handler()))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if ctx.Err() != nil {
			http.Error(w, "stopping", http.StatusServiceUnavailable)
		} else {
			_, _ = io.WriteString(w, "ok\n")
		}
	})
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Not found. MCP is at /mcp, over Streamable HTTP.", http.StatusNotFound)
	})
	web := &http.Server{
		Handler: metrics.countRequests(l.admission.checkSite(routes)), BaseContext: func(net.Listener) context.Context { return clients.life },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(netutil.LimitListener(l.listener, maxConnections)) }()

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	// The port stays open meanwhile: a call may be waiting for the answer to a question.
	s.drain(stopGrace)
	l.admission.awaitReplies(2 * time.Second)
	clients.close()
	closing, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = web.Shutdown(closing)
	return errors.Join(err, web.Close())
}

// bothProtocols serves one URL with two handlers, since the SDK's can be either stateless or able to ask older clients a question.
func (s *Server) bothProtocols(clients *clients) http.Handler {
	server := func(*http.Request) *mcp.Server { return s.mcp }
	// httpAdmission has checked the host, and read the body.
	options := mcp.StreamableHTTPOptions{DisableLocalhostProtection: true, MaxRequestBodyBytes: maxRequest}
	withSessions := clients.trackPresence(mcp.NewStreamableHTTPHandler(server, &options))
	options.Stateless, options.PropagateRequestCancellation = true, true
	stateless := mcp.NewStreamableHTTPHandler(server, &options)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") >= statelessProtocol {
			stateless.ServeHTTP(w, r)
		} else {
			withSessions.ServeHTTP(w, r)
		}
	})
}
