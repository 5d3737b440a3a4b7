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

// Conventions is the folder that stores, for each provider, how its complete answers end.
type Conventions string

type conventionsFile struct {
	Version int `json:"version"`
	// URL ties the conventions to a site, as --provider may later give the same id to another.
	URL string `json:"url"`
	ending.Conventions
}

func (c Conventions) path(provider string) string { return filepath.Join(string(c), provider+".json") }

// load returns no conventions if the file cannot be read: they are learnt again from the next complete answer.
func (c Conventions) load(site providers.Manifest) ending.Conventions {
	var file conventionsFile
	if data, err := os.ReadFile(c.path(site.ID)); err != nil || json.Unmarshal(data, &file) != nil || file.URL != site.URL {
		return ending.Conventions{}
	}
	return file.Conventions
}

func (c Conventions) save(site providers.Manifest, conventions ending.Conventions) error {
	if len(conventions.Closings) == 0 {
		conventions.Closings = nil
	}
	if reflect.DeepEqual(conventions, c.load(site)) {
		return nil
	}
	data, err := json.Marshal(conventionsFile{Version: 1, URL: site.URL, Conventions: conventions})
	if err != nil {
		return err
	}
	return atomicfile.Write(c.path(site.ID), data)
}

// Forget drops what was learnt of a provider.
func (c Conventions) Forget(provider string) error {
	if err := os.Remove(c.path(provider)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
