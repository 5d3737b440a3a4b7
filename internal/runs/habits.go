package runs

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/webpuppet/webpuppet/internal/ending"
	"github.com/webpuppet/webpuppet/internal/files"
	"github.com/webpuppet/webpuppet/providers"
)

// Habits is the folder that keeps, for each provider, how its whole answers end.
type Habits string

type habitsFile struct {
	Version int `json:"version"`
	// URL ties the habits to a site, as --provider may give one id to another tomorrow.
	URL string `json:"url"`
	ending.Habits
}

func (h Habits) path(provider string) string { return filepath.Join(string(h), provider+".json") }

// load returns no habits for a file that cannot be read: the next whole answer teaches them again.
func (h Habits) load(site providers.Manifest) ending.Habits {
	var file habitsFile
	if data, err := os.ReadFile(h.path(site.ID)); err != nil || json.Unmarshal(data, &file) != nil || file.URL != site.URL {
		return ending.Habits{}
	}
	return file.Habits
}

func (h Habits) save(site providers.Manifest, habits ending.Habits) error {
	if len(habits.Closings) == 0 {
		habits.Closings = nil
	}
	if reflect.DeepEqual(habits, h.load(site)) {
		return nil
	}
	data, err := json.Marshal(habitsFile{Version: 1, URL: site.URL, Habits: habits})
	if err != nil {
		return err
	}
	return files.Write(h.path(site.ID), data)
}

// Forget drops what was learnt of a provider.
func (h Habits) Forget(provider string) error {
	if err := os.Remove(h.path(provider)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
