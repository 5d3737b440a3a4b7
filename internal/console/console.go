// Package console is the owner's page for a home: what waits for them, what the agent did, its runs and the providers.
package console

import (
	"embed"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/human/localweb"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/weburl"
)

// pageSize is how many calls or runs one page lists.
const pageSize = 100

// Console reads a home. It changes nothing there but through the processes that run its clients.
type Console struct {
	settings  app.Settings
	paths     app.Paths
	store     *store.Store
	web       *localweb.Server
	templates *template.Template
	chain     chain
}

//go:embed web
var web embed.FS

// Start serves the console under a secret link. The caller must Close it.
func Start(settings app.Settings, paths app.Paths) (c *Console, link string, err error) {
	c = &Console{settings: settings, paths: paths, store: store.New(paths.Database()), web: localweb.New(paths.Handoffs()), chain: chain{dir: paths.Audit()}}
	c.templates = template.Must(template.Must(template.New("").Funcs(formats).ParseFS(web, "web/*.html")).ParseFS(localweb.Templates(), "shared/question.html"))
	mux := http.NewServeMux()
	for pattern, serve := range map[string]func(page){
		"GET /{$}": c.waiting, "GET /live": c.live, "POST /act": c.act, "GET /activity": c.activity, "GET /chain": c.chainState,
		"GET /runs": c.runs, "GET /run": c.run, "GET /providers": c.providers,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			serve(page{w, r, c.templates})
		})
	}
	for _, name := range []string{"/console.css", "/js/console.js"} {
		mux.HandleFunc("GET "+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web"+name) })
	}
	link, _, err = c.web.Mount(mux)
	return c, link, err
}

// Close stops serving.
func (c *Console) Close() error {
	c.web.Close()
	return c.store.Close()
}

// page is one response. A list is written row by row, so that a long search shows what it has found so far.
type page struct {
	w http.ResponseWriter
	*http.Request
	templates *template.Template
}

func (p page) write(name string, data any) {
	if err := p.templates.ExecuteTemplate(p.w, name, data); err != nil && p.Context().Err() == nil {
		slog.Debug("a console page was not written whole", "template", name, "error", err)
	}
}

func (p page) flush() { _ = http.NewResponseController(p.w).Flush() }

// begin writes the start of a view, and returns what writes its end.
func (p page) begin(view string) (end func()) {
	p.write("top", view)
	return func() { p.write("bottom", nil) }
}

func (p page) param(name string) string { return strings.TrimSpace(p.FormValue(name)) }

// with returns the page's own address with some parameters changed, given as name and value in turn.
func (p page) with(pairs ...string) string {
	query := p.URL.Query()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		query.Set(pairs[0], pairs[1])
	}
	return (&url.URL{Path: strings.TrimPrefix(p.URL.Path, "/"), RawQuery: query.Encode()}).String()
}

// listEnd follows the rows of a list.
type listEnd struct {
	Shown    int
	Filtered bool
	// Older is the address of the next page, if there is one.
	Older string
	Err   error
}

var formats = template.FuncMap{
	"ago":   humanize.Time,
	"size":  func(bytes int) string { return humanize.Bytes(uint64(bytes)) },
	"count": func(n uint64) string { return humanize.Comma(int64(n)) },
	"tool":  func(name string) string { return strings.TrimPrefix(name, "webpuppet_") },
	"words": func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
	"clock": func(t time.Time) string { return t.Local().Format("15:04:05") },
	"when":  func(t time.Time) string { return t.Local().Format(time.DateTime) },
	"took": func(d time.Duration) string {
		if d < time.Second {
			return fmt.Sprintf("%d ms", d.Milliseconds())
		}
		return d.Round(100 * time.Millisecond).String()
	},
	"isPrompt": func(runID string) bool { return strings.HasPrefix(runID, "r_") },
	"isWeb":    func(address string) bool { return weburl.Origin(address) != "" },
	"tone":     tone,
	"markdown": renderMarkdown,
}

// tone is the style of an outcome or a verdict.
func tone(outcome any) string {
	switch fmt.Sprint(outcome) {
	case "ok", "complete", "allowed", "signed in":
		return "good"
	case "", "running", "cancelled", "paused", "rules_changed", "not known":
		return ""
	case "needs_human", "unconfirmed", "ask", "connections_refused", "waiting for you":
		return "warn"
	}
	return "bad"
}
