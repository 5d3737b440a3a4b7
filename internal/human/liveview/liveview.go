// Package liveview reaches the human when a tab needs them: by its window, by a notification, and
// by a live view on loopback through which they can use it from any browser.
package liveview

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/websocket"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
)

// Options says how the human is reached.
type Options struct {
	// Dir is where the handoff command looks for links.
	Dir    string
	Notify bool
	// Shield blocks pages from a port.
	Shield func(port uint16)
}

// Views serves the live views. It listens only once one is needed.
type Views struct {
	options Options
	ending  sync.WaitGroup

	mu     sync.Mutex
	server *http.Server
	origin string
	// open is keyed by the secret's hash, so that the time of a look-up says nothing about it.
	open map[[sha256.Size]byte]*view
}

// New returns a Views that is not yet listening.
func New(o Options) *Views { return &Views{options: o, open: map[[sha256.Size]byte]*view{}} }

// Offer shows a waiting tab to the human. The view and its link end with the request.
func (v *Views) Offer(ctx context.Context, scope *guard.Scope, pending *human.Request, p *dom.Page) {
	paused := pending.IsPause()
	if !p.Headless() {
		_ = p.Frontmost(ctx).Show(ctx)
	}
	link, err := v.add(&view{request: pending, page: p, scope: scope})
	if err != nil {
		slog.Error("there is no live view", "error", err)
	}
	if p.Headless() {
		pending.SetLink(link)
	}
	// The human asked for a pause, and needs no notification.
	if v.options.Notify && !paused {
		go notify(pending.Summary(), pending.Link())
	}
}

func (v *Views) add(one *view) (link string, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.listen(); err != nil {
		return "", err
	}
	secret := rand.Text()
	key := sha256.Sum256([]byte(secret))
	link, v.open[key] = v.origin+"/"+secret+"/", one
	unpublish, err := publish(v.options.Dir, Waiting{Link: link, Summary: one.request.Summary(), Since: time.Now()})
	v.ending.Go(func() {
		<-one.request.Life().Done()
		unpublish()
		v.mu.Lock()
		defer v.mu.Unlock()
		delete(v.open, key)
	})
	return link, err
}

func (v *Views) listen() error {
	if v.server != nil {
		return nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	v.options.Shield(listener.Addr().(*net.TCPAddr).AddrPort().Port())
	server := &http.Server{Handler: v.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	v.server, v.origin = server, "http://"+listener.Addr().String()
	go func() { _ = server.Serve(listener) }()
	return nil
}

func (v *Views) find(secret string) *view {
	v.mu.Lock()
	defer v.mu.Unlock()
	if one := v.open[sha256.Sum256([]byte(secret))]; one != nil && one.request.Life().Err() == nil {
		return one
	}
	return nil
}

// Close cancels every request that has a view, and stops listening.
func (v *Views) Close() {
	v.mu.Lock()
	for _, one := range v.open {
		one.request.Cancel()
	}
	if v.server != nil {
		_ = v.server.Close()
	}
	v.mu.Unlock()
	v.ending.Wait()
}

//go:embed web
var web embed.FS

const (
	serverName = "webpuppet-handoff"
	maxMessage = 1 << 20 // a paste
)

func (v *Views) routes() http.Handler {
	mux := http.NewServeMux()
	withView := func(pattern string, serve func(http.ResponseWriter, *http.Request, *view)) {
		mux.HandleFunc("GET /{secret}/"+pattern, func(w http.ResponseWriter, r *http.Request) {
			if one := v.find(r.PathValue("secret")); one != nil {
				serve(w, r, one)
			} else {
				http.Error(w, "This hand-off has ended. If a tab still waits for you, run: webpuppet-mcp handoff", http.StatusNotFound)
			}
		})
	}
	withView("{file...}", func(w http.ResponseWriter, r *http.Request, _ *view) {
		http.ServeFileFS(w, r, web, "web/"+cmp.Or(r.PathValue("file"), "index.html"))
	})
	withView("socket", func(w http.ResponseWriter, r *http.Request, one *view) {
		websocket.Server{Handshake: requireOrigin, Handler: func(socket *websocket.Conn) {
			socket.MaxPayloadBytes = maxMessage
			one.serve(socket)
		}}.ServeHTTP(w, r)
	})
	return sameOriginOnly(mux)
}

func requireOrigin(_ *websocket.Config, r *http.Request) error {
	if r.Header.Get("Origin") == "" {
		return errors.New("no origin")
	}
	return nil
}

// sameOriginOnly rejects other sites, and DNS rebinding to loopback. The port may differ, for an SSH tunnel.
func sameOriginOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		local := slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, (&url.URL{Host: r.Host}).Hostname())
		if origin := r.Header.Get("Origin"); !local || origin != "" && origin != "http://"+r.Host {
			http.Error(w, "The live view answers only its own page, on loopback.", http.StatusForbidden)
			return
		}
		for name, value := range map[string]string{
			"Server": serverName, "Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff",
			"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
			"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
				"connect-src 'self' ws://" + r.Host + "; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
		} {
			w.Header().Set(name, value)
		}
		next.ServeHTTP(w, r)
	})
}
