package sites

import (
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

//go:embed web
var web embed.FS

var pages = template.Must(template.ParseFS(web, "web/*.html"))

func (s *Server) serveByHost(w http.ResponseWriter, r *http.Request) {
	host := (&url.URL{Host: r.Host}).Hostname()
	if to, moved := movedHosts[host]; moved {
		http.Redirect(w, r, "https://"+to+r.URL.RequestURI(), http.StatusFound)
		return
	}
	if provider := map[string]string{researchHost: "chatgpt", pictureHost: "gemini"}[host]; provider != "" && s.serveExtras(w, r, provider) {
		return
	}
	for _, at := range allSites {
		if at.host == host {
			s.serveSite(w, r, at)
			return
		}
	}
	if !s.serveShared(w, r) {
		s.serveSignIn(w, r)
	}
}

// serveShared answers the requests that every host takes.
func (s *Server) serveShared(w http.ResponseWriter, r *http.Request) bool {
	switch path := r.URL.Path; {
	case path == "/web/chat.js":
		script, _ := chatScript() // Start has checked it
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		_, _ = w.Write(script)
	case strings.HasPrefix(path, "/web/"):
		w.Header().Set("Access-Control-Allow-Origin", "*")
		http.ServeFileFS(w, r, web, path)
	case strings.HasPrefix(path, "/cdn-cgi/"):
		w.Header().Set("Content-Type", "text/javascript")
	case path == "/_/obstacle":
		s.serveObstacle(w, r)
	default:
		return false
	}
	return true
}

func (s *Server) serveSite(w http.ResponseWriter, r *http.Request, at site) {
	switch path := r.URL.Path; {
	case s.serveShared(w, r), s.serveExtras(w, r, at.provider):
	case path == at.signIn:
		s.serveSignIn(w, r)
	case path == "/api/auth/session": // by which another tool knows that it is signed in
		writeJSON(w, map[string]any{"user": map[string]string{"id": "u"}})
	case path == "/_/history":
		s.serveHistory(w, r, at)
	case path == "/_/upload":
		s.serveUpload(w, r, at)
	case path == "/_/note":
		s.serveNote(w, r, at)
	case path == "/_/poll":
		s.servePoll(w, r, at)
	case path == "/_/events":
		s.serveEvents(w, r, at)
	case path == "/_/socket":
		s.serveSocket(w, r, at)
	case r.Method != http.MethodPost:
		s.servePage(w, r, at)
	case at.provider == "kaggle":
		s.serveSearch(w, r, at)
	default:
		s.serveAnswer(w, r, at)
	}
}

// pageConfig is what web/config.js hands to the page's scripts.
type pageConfig struct {
	Provider, Skin   string
	AnswerPath       string
	ConversationPath string
	Conversation     string
	Script           Script
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request, at site) {
	script := s.scriptOf(at.provider)
	conversation := at.conversationID(r.URL.RequestURI())
	known := look(s, at.provider, func(p *provider) bool {
		_, ok := p.conversations[conversation]
		return ok
	})
	switch {
	case script.CaptchaBefore:
		serveCaptcha(w, at)
	case script.SignInRedirect || script.SignedOut && at.redirectsGuests():
		redirectToSignIn(w, r, at)
	case r.URL.Path == "/" && at.start != "/":
		http.Redirect(w, r, at.start, http.StatusFound)
	case !known && (conversation != "" || r.URL.Path != at.start && !strings.HasPrefix(r.URL.Path, "/g/g-p-")):
		http.NotFound(w, r)
	default:
		assets := ""
		if r.TLS != nil {
			assets = "https://" + at.assetHost
		}
		if at.provider == "gemini" {
			w.Header().Set("Content-Security-Policy", "require-trusted-types-for 'script'")
		}
		render(w, http.StatusOK, "app.html", map[string]any{
			"Assets": assets,
			"Config": pageConfig{at.provider, at.skin, cmp.Or(script.AnswerPath, at.answerPath), at.conversation, conversation, script.forPage()},
		})
	}
}

func render(w http.ResponseWriter, status int, page string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = pages.ExecuteTemplate(w, page, data) // fails only when the browser has left
}

// chatScript is one file, as a real site's is. Loading its modules one by one doubles the cost of opening a page.
var chatScript = sync.OnceValues(func() ([]byte, error) {
	_, file, _, _ := runtime.Caller(0)
	cmd := exec.Command("go", "tool", "esbuild", "web/chat.js", "--bundle", "--format=esm", "--charset=utf8")
	cmd.Dir = filepath.Dir(file)
	return cmd.Output()
})
