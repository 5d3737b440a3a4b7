package sites

import (
	"net/http"
	"path"
	"slices"
)

// These hosts serve ChatGPT's research frame and Gemini's pictures.
const (
	researchHost = "deep-research.web-sandbox.oaiusercontent.com"
	pictureHost  = "lh3.googleusercontent.com"
)

// serveExtras answers the requests for research runs, pictures and files.
func (s *Server) serveExtras(w http.ResponseWriter, r *http.Request, provider string) bool {
	script := s.scriptOf(provider)
	switch r.URL.Path {
	case "/_/research":
		writeJSON(w, map[string]any{"Started": s.Presses(provider).Start > 0, "Done": !script.ResearchHeld, "Report": script.Report})
	case "/_/frame":
		render(w, http.StatusOK, "research.html", r.FormValue("inner"))
	case "/_/file", "/backend-api/sandbox/download":
		if data, known := script.Files[path.Base(r.FormValue("path"))]; known {
			_, _ = w.Write(data)
		} else {
			http.NotFound(w, r)
		}
	default:
		return false
	}
	return true
}

// Sources returns the files that have been uploaded to a provider.
func (s *Server) Sources(id string) []File {
	return look(s, id, func(p *provider) []File { return slices.Clone(p.uploads) })
}
