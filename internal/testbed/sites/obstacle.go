package sites

import (
	"net/http"
	"net/url"
)

func serveCaptcha(w http.ResponseWriter, at site) {
	w.Header().Set("Cf-Mitigated", "challenge")
	render(w, http.StatusForbidden, "captcha.html", map[string]string{"Provider": at.provider, "Host": at.host})
}

func redirectToSignIn(w http.ResponseWriter, r *http.Request, at site) {
	back := "https://" + r.Host
	if r.TLS == nil {
		back = "http://" + r.Host
	}
	query := url.Values{"provider": {at.provider}, "continue": {back + r.URL.RequestURI()}}
	http.Redirect(w, r, at.signIn+"?"+query.Encode(), http.StatusFound)
}

func (s *Server) serveSignIn(w http.ResponseWriter, r *http.Request) {
	render(w, http.StatusOK, "signin.html", map[string]string{
		"Provider": r.FormValue("provider"),
		"Continue": r.FormValue("continue"),
	})
}

// serveObstacle tells a page whether a captcha or a sign-in still stands. A POST clears it.
func (s *Server) serveObstacle(w http.ResponseWriter, r *http.Request) {
	id, captcha := r.FormValue("provider"), r.FormValue("kind") == "captcha"
	if s.providers[id] == nil {
		http.NotFound(w, r)
		return
	}
	if r.Method == http.MethodPost {
		s.update(id, func(p *provider) {
			if captcha {
				p.script.CaptchaBefore, p.script.CaptchaAfterSend = false, false
			} else {
				p.script.SignedOut, p.script.SignInRedirect = false, false
			}
		})
	}
	if script := s.scriptOf(id); captcha {
		writeJSON(w, script.CaptchaBefore || script.CaptchaAfterSend)
	} else {
		writeJSON(w, script.SignedOut || script.SignInRedirect)
	}
}
