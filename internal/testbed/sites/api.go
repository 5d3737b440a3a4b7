package sites

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"time"
)

func (s *Server) serveHistory(w http.ResponseWriter, r *http.Request, at site) {
	type past struct {
		ID     int
		Prompt string
		Script Script
		Events []event
	}
	history := look(s, at.provider, func(p *provider) []past {
		all := []past{}
		for _, e := range p.conversations[r.FormValue("conversation")] {
			all = append(all, past{e.id, e.prompt.Text, e.script.forPage(), slices.Clone(e.events)})
		}
		return all
	})
	sleep(r.Context(), s.scriptOf(at.provider).HistoryDelay)
	writeJSON(w, history)
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request, at site) {
	content, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	script := s.scriptOf(at.provider)
	sleep(r.Context(), script.UploadDelay)
	if status := script.UploadStatus; status != 0 {
		http.Error(w, http.StatusText(status), status)
		return
	}
	writeJSON(w, look(s, at.provider, func(p *provider) int {
		p.uploads = append(p.uploads, File{r.URL.Query().Get("name"), string(content)})
		return len(p.uploads) - 1
	}))
}

func (s *Server) serveSearch(w http.ResponseWriter, r *http.Request, at site) {
	var q ask
	if !readJSON(w, r, &q) {
		return
	}
	e := look(s, at.provider, func(p *provider) *exchange {
		return p.add(Prompt{Text: q.Text, Time: time.Now()}, p.script)
	})
	sleep(r.Context(), e.script.FirstDelay)
	if status := e.script.HTTPStatus; status != 0 {
		http.Error(w, http.StatusText(status), status)
		return
	}
	writeJSON(w, map[string]any{"ID": e.id, "Results": e.script.Results})
}

// serveNote records what only the page can see.
func (s *Server) serveNote(w http.ResponseWriter, r *http.Request, at site) {
	var note struct {
		Kind, Text string
		ID, Read   int
		Millis     int64
	}
	if !readJSON(w, r, &note) {
		return
	}
	s.update(at.provider, func(p *provider) {
		n, e := &p.presses, p.exchange(note.ID)
		counts := map[string]*int{"send": &n.Send, "stop": &n.Stop, "retry": &n.Retry, "attach": &n.Attach, "decoy": &n.Decoy, "start": &n.Start}
		if count := counts[note.Kind]; count != nil {
			*count++
		}
		switch {
		case note.Kind == "draft":
			p.draft = note.Text
		case note.Kind == "stop" && e != nil:
			e.append(event{Type: "done"})
		case note.Kind == "read" && e != nil:
			e.read = max(e.read, note.Read)
		case note.Kind == "settled" && e != nil:
			e.prompt.LastChange = time.UnixMilli(note.Millis)
		}
	})
}

func readJSON(w http.ResponseWriter, r *http.Request, into any) bool {
	err := json.NewDecoder(r.Body).Decode(into)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return err == nil
}

func writeJSON(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(v) // fails only when the browser has left
}
