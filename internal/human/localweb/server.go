// Package localweb serves the owner's own pages on loopback. Each is under a secret link, answers only loopback names
// and its own origin, and is on a port that no browser of the home can reach.
package localweb

import (
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// Server listens only once it has something to serve. It is safe for concurrent use.
type Server struct {
	dir string

	mu      sync.Mutex
	server  *http.Server
	port    uint16
	release func()
	closed  bool
	// mounts is keyed by the secret's hash, so that the time of a look-up says nothing about it.
	mounts map[[sha256.Size]byte]http.Handler
}

// New returns a Server that claims its port in dir.
func New(dir string) *Server { return &Server{dir: dir, mounts: map[[sha256.Size]byte]http.Handler{}} }

// Mount serves a handler under a new secret link, until unmount is called. The handler sees paths without the secret.
func (s *Server) Mount(h http.Handler) (link string, unmount func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.listen(); err != nil {
		return "", nil, err
	}
	secret := rand.Text()
	key := sha256.Sum256([]byte(secret))
	s.mounts[key] = h
	return "http://" + s.server.Addr + "/" + secret + "/", func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.mounts, key)
	}, nil
}

func (s *Server) listen() error {
	if s.closed {
		return net.ErrClosed
	} else if s.server != nil {
		return nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.port = listener.Addr().(*net.TCPAddr).AddrPort().Port()
	if s.release, err = claim(s.dir, s.port); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{
		Addr: listener.Addr().String(), Handler: sameOriginOnly(http.HandlerFunc(s.route)),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
	}
	s.server = server
	go func() { _ = server.Serve(listener) }()
	return nil
}

//go:embed shared
var shared embed.FS

// Templates has the parts that several pages show, as html/template files.
func Templates() fs.FS { return shared }

func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	secret, path, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	s.mu.Lock()
	h := s.mounts[sha256.Sum256([]byte(secret))]
	s.mu.Unlock()
	switch {
	case h == nil:
		http.Error(w, "This link has ended. `webpuppet-mcp console` shows all that still waits for you.", http.StatusNotFound)
	case !hasSlash:
		http.Redirect(w, r, r.URL.Path+"/", http.StatusFound)
	case strings.HasPrefix(path, "shared/"):
		http.ServeFileFS(w, r, shared, path)
	default:
		r.Body = http.MaxBytesReader(w, r.Body, 64<<10)
		http.StripPrefix("/"+secret, h).ServeHTTP(w, r)
	}
}

// Close stops listening for good.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.server != nil {
		_ = s.server.Close()
		s.release()
		s.server = nil
	}
}

// sameOriginOnly rejects other sites, and DNS rebinding to loopback. The port may differ, for an SSH tunnel.
func sameOriginOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		local := slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, (&url.URL{Host: r.Host}).Hostname())
		changes := r.Method != http.MethodGet && r.Method != http.MethodHead || r.Header.Get("Upgrade") != ""
		if origin := r.Header.Get("Origin"); !local || (changes || origin != "") && origin != "http://"+r.Host {
			http.Error(w, "This page answers only itself, on loopback.", http.StatusForbidden)
			return
		}
		for name, value := range map[string]string{
			"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff", "X-DNS-Prefetch-Control": "off",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
			"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
				"connect-src 'self' ws://" + r.Host + "; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
		} {
			w.Header().Set(name, value)
		}
		next.ServeHTTP(w, r)
	})
}
