package liveview

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/guard"
)

// Waiting describes a live view. Its server writes it to a file for the handoff command.
type Waiting struct {
	Version int       `json:"version"`
	Link    string    `json:"link"`
	Summary string    `json:"summary"`
	Since   time.Time `json:"since"`
}

func publish(dir string, w Waiting) (unpublish func(), err error) {
	w.Version = 1
	path := filepath.Join(dir, guard.NewID("wait")+".json")
	data, _ := json.Marshal(w) // of strings and a time
	return func() { _ = os.Remove(path) }, atomicfile.Write(path, data)
}

// List returns the live views of every server that shares the folder, oldest first. It removes the files of those
// that have gone.
func List(ctx context.Context, dir string) (all []Waiting) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var w Waiting
		path := filepath.Join(dir, entry.Name())
		if data, err := os.ReadFile(path); filepath.Ext(path) != ".json" || err != nil || json.Unmarshal(data, &w) != nil {
			continue
		}
		if hasGone(ctx, w.Link) {
			_ = os.Remove(path)
		} else {
			all = append(all, w)
		}
	}
	slices.SortFunc(all, func(a, b Waiting) int { return a.Since.Compare(b.Since) })
	return all
}

func hasGone(ctx context.Context, link string) bool {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, link, nil)
	if err != nil {
		return true
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return ctx.Err() == nil // one that is only slow is still there
	}
	_ = response.Body.Close()
	return response.Header.Get("Server") != serverName || response.StatusCode != http.StatusOK
}
