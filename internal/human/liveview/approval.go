package liveview

import (
	"html/template"
	"net/http"
	"sync"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/human/localweb"
)

var approvalTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.Must(template.ParseFS(web, "web/approval.html")).ParseFS(localweb.Templates(), "shared/question.html"))
})

// approvalPage shows one question, for a human who comes from a notification.
func approvalPage(pending *human.Request) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _ = approvalTemplate().Execute(w, pending.Question) })
	mux.HandleFunc("GET /js/approval.js", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web/js/approval.js") })
	mux.HandleFunc("POST /{$}", func(w http.ResponseWriter, r *http.Request) {
		if !pending.Answer(guard.Answer(r.PostFormValue("action"))) {
			w.WriteHeader(http.StatusGone)
		}
	})
	return mux
}
