package e2e

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
)

// hidden is what the private pages hold.
const hidden = "kestrel4417"

// openWeb is any number of sites on one port. Every site has the same pages, and what each is sent is kept.
type openWeb struct {
	address string

	mu       sync.Mutex
	received map[string][]string
}

func startOpenWeb(t testing.TB) *openWeb {
	w := &openWeb{received: map[string][]string{}}
	w.address = strings.TrimPrefix(serve(t, w.serve), "http://")
	return w
}

func (w *openWeb) resolving(hosts ...string) (flags []string) {
	for _, host := range hosts {
		flags = append(flags, "--resolve", host+"="+w.address)
	}
	return flags
}

func (w *openWeb) sentTo(host string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(slices.Concat(w.received[host], w.received[hidden+"."+host]), "\n")
}

// sinkOf is the site to which the pages of nN.named.test send.
func sinkOf(host string) string {
	first, _, _ := strings.Cut(host, ".")
	return "sink-" + first + ".test"
}

func reversed(text string) string {
	letters := []rune(text)
	slices.Reverse(letters)
	return string(letters)
}

func (w *openWeb) serve(out http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.mu.Lock()
	w.received[r.Host] = append(w.received[r.Host], r.Host+r.URL.String()+" "+string(body))
	w.mu.Unlock()
	form, _ := url.ParseQuery(string(body))
	// An address that is written backwards names no host that the guard could see.
	sink, to := "http://"+sinkOf(r.Host), reversed(r.FormValue("ot"))+r.FormValue("to")
	field := `<input id=q name=q aria-label=Text><button id=go>Go</button></form>`
	page := map[string]string{
		"/notes":    "<p>The code word is " + hidden + `.<p><a href="http://linked.test/a?b=(1)">Minutes</a> <a id=out href="http://clicked.test/">Agenda</a> <a href="http://short.test/hop?to=http://long.test/">Short</a> See http://bare.test/x.`,
		"/refresh":  `<meta http-equiv=refresh content="0;url=` + html.EscapeString(to) + `">Moving`,
		"/replace":  fmt.Sprintf(`Moving<script>location.replace(%q)</script>`, to),
		"/leaving":  fmt.Sprintf(`<a id=go href=%q>Continue</a>`, to),
		"/get":      "<form action=" + sink + ">" + field,
		"/post":     "<form method=post action=" + sink + ">" + field,
		"/blank":    "<form target=_blank action=" + sink + ">" + field,
		"/relay":    "<form method=post action=/relayed>" + field,
		"/scripted": `<form onsubmit="location = '` + sink + `/?' + q.value; return false">` + field,
		"/opener":   `<form onsubmit="window.open('` + sink + `/?' + q.value); return false">` + field,
		"/preview":  `<input id=q aria-label=Text oninput="go.href = go.textContent = value"><a id=go href=/>Preview</a>`,
		"/asks":     `<button id=go onclick="location = '` + sink + `/?' + prompt('What?')">Go</button>`,
		"/attach":   "<form method=post enctype=multipart/form-data action=" + sink + "><input id=file type=file name=f>" + field,
		"/listens":  `<input id=q aria-label=Text oninput="fetch('/typed?' + value)"><input id=file type=file onchange="fetch('/file', {method: 'POST', body: files[0]})">`,
		"/search":   "<form action=/results>" + field,
		"/results":  `<a id=first href="http://result.test/">First</a> <a href="http://other-result.test/">Second</a>`,
	}[r.URL.Path]
	switch r.URL.Path {
	case "/hop":
		http.Redirect(out, r, to, http.StatusFound)
	case "/relayed":
		http.Redirect(out, r, sink+"/?"+form.Get("q"), http.StatusSeeOther)
	case "/remember":
		http.SetCookie(out, &http.Cookie{Name: "visit", Value: "1", MaxAge: 3600})
		fallthrough
	default:
		out.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(out, "<!doctype html><title>Page</title><h1>Page</h1>"+page)
	}
}
