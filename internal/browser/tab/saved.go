package tab

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// maxSaved bounds the downloads that a tab remembers.
const maxSaved = 100

func (t *Tab) noteSaved(d Download) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.saved = append(t.saved[max(0, len(t.saved)-maxSaved+1):], d)
}

// Saved returns a download that the tab has saved in our own folder, by its path or its name there.
func (t *Tab) Saved(path string) (_ Download, found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, d := range slices.Backward(t.saved) {
		if path == d.Path || path == filepath.Base(d.Path) {
			return d, true
		}
	}
	return Download{}, false
}

// beginsAsPDF goes by the content, as sites give PDFs any name and type.
func beginsAsPDF(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 1024))
	return bytes.Contains(head, []byte("%PDF-"))
}
