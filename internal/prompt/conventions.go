package prompt

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/internal/ending"
	"github.com/webpuppet/webpuppet/providers"
)

// Conventions is the folder that keeps, for each provider, how its whole answers end.
type Conventions string

type conventionsFile struct {
	Version int `json:"version"`
	// URL ties the habits to a site, as --provider may give one id to another tomorrow.
	URL string `json:"url"`
	ending.Conventions
}

func (h Conventions) path(provider string) string { return filepath.Join(string(h), provider+".json") }

// load returns no habits for a file that cannot be read: the next whole answer teaches them again.
func (h Conventions) load(site providers.Manifest) ending.Conventions {
	var file conventionsFile
	if data, err := os.ReadFile(h.path(site.ID)); err != nil || json.Unmarshal(data, &file) != nil || file.URL != site.URL {
		return ending.Conventions{}
	}
	return file.Conventions
}

func (h Conventions) save(site providers.Manifest, conventions ending.Conventions) error {
	if len(conventions.Closings) == 0 {
		conventions.Closings = nil
	}
	if reflect.DeepEqual(conventions, h.load(site)) {
		return nil
	}
	data, err := json.Marshal(conventionsFile{Version: 1, URL: site.URL, Conventions: conventions})
	if err != nil {
		return err
	}
	return atomicfile.Write(h.path(site.ID), data)
}

// Forget drops what was learnt of a provider.
func (h Conventions) Forget(provider string) error {
	if err := os.Remove(h.path(provider)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
