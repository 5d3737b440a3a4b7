package doctor

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/atomicfile"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

// override is a manifest that changes only what it names.
type override struct {
	Version   int                 `yaml:"version"`
	ID        string              `yaml:"id"`
	URL       string              `yaml:"url,omitempty"`
	Selectors map[string][]string `yaml:"selectors"`
}

// repairedSelectors puts each suggestion ahead of the selectors in force.
func repairedSelectors(known map[string][]string, parts map[string]adapter.Part) map[string][]string {
	repaired := map[string][]string{}
	for name, part := range parts {
		if part.Suggestion != "" {
			repaired[name] = append([]string{part.Suggestion}, known[name]...)
		}
	}
	// The engine would wait on every turn for a "finished" marker that never comes. No replacement can be suggested, as a
	// finished page does not show which of its elements appeared last.
	if parts["user_turn"].Found && parts["body"].Found && !parts["finished"].Found && len(known["finished"]) > 0 {
		repaired["finished"] = []string{}
	}
	return repaired
}

// writeOverride never replaces a file of the owner's, and returns what it did.
func (d *doctor) writeOverride(site providers.Manifest, selectors map[string][]string) (string, error) {
	if len(selectors) == 0 {
		return "nothing to override", nil
	}
	folder := d.app.Paths.Providers()
	stored, err := providers.Load(folder)
	if err != nil {
		return "", err
	}
	manifest := override{Version: 1, ID: site.ID, Selectors: selectors}
	if !slices.ContainsFunc(stored.All(), func(m providers.Manifest) bool { return m.ID == site.ID }) {
		manifest.URL = site.URL // it is known only from --provider
	}
	text := bytes.NewBufferString("# Written by `webpuppet-mcp doctor`. Delete it to go back to the earlier selectors.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(manifest), encoder.Close(), os.MkdirAll(folder, 0o700)); err != nil {
		return "", err
	}
	path, err := lastManifestPath(folder, site.ID)
	if err != nil {
		return "", err
	}
	return "wrote " + path + "; a running server reads it when it next starts", atomicfile.Write(path, text.Bytes())
}

// lastManifestPath returns a new file's path that sorts after every other, as later manifests win.
func lastManifestPath(folder, id string) (string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", err
	}
	name := id + ".yaml"
	if len(entries) > 0 {
		last := entries[len(entries)-1].Name()
		if name <= last {
			name = "zz-doctor-" + name
		}
		if name <= last {
			name = strings.TrimSuffix(last, filepath.Ext(last)) + "_" + id + ".yaml"
		}
	}
	return filepath.Join(folder, name), nil
}
