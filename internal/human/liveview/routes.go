package liveview

import (
	"cmp"
	"embed"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/net/websocket"
)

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
