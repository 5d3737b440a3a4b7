// Package liveview reaches the human when a tab or a question needs them: by a window, by a notification, and
// by a page on loopback through which they can use the tab, or answer, from any browser.
package liveview

import (
	"cmp"
	"context"
	"embed"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/net/websocket"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/human/localweb"
	"github.com/webpuppet/webpuppet/internal/wait"
)

// Views gives each request its page, whose link ends with it. It is safe for concurrent use.
type Views struct {
	Web    *localweb.Server
	Notify bool
	// Waiting is called when something begins to wait for the human.
	Waiting func()
}

// Offer shows a waiting tab to the human.
func (v *Views) Offer(ctx context.Context, scope *guard.Scope, pending *human.Request, p *dom.Page) {
	if !p.Headless() {
		_ = p.Frontmost(ctx).Show(ctx)
	}
	one := &view{request: pending, page: p, scope: scope}
	v.mount(pending, one.routes())
	// The human asked for a pause, and needs no notification.
	if v.Notify && !pending.IsPause() {
		go notify(pending)
	}
}

// OfferApproval gives a question its page, and notifies the human unless their client is asking them.
func (v *Views) OfferApproval(pending *human.Request) {
	const clientsTurn = 500 * time.Millisecond
	v.mount(pending, approvalPage(pending))
	go func() {
		for v.Notify && wait.Sleep(pending.Life(), clientsTurn) == nil {
			if !pending.IsBeingAsked() {
				notify(pending)
				return
			}
		}
	}()
}

func (v *Views) mount(pending *human.Request, page http.Handler) {
	v.Waiting()
	link, unmount, err := v.Web.Mount(page)
	if err != nil {
		slog.Error("there is no page for what waits for the human", "error", err)
		return
	}
	pending.SetLink(link)
	pending.AtEnd(unmount)
}

//go:embed web
var web embed.FS

func (v *view) routes() http.Handler {
	const maxMessage = 1 << 20 // a paste
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{file...}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, web, "web/"+cmp.Or(r.PathValue("file"), "index.html"))
	})
	mux.Handle("GET /socket", websocket.Server{Handler: func(socket *websocket.Conn) {
		socket.MaxPayloadBytes = maxMessage
		v.serve(socket)
	}})
	return mux
}
