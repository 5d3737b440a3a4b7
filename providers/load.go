package providers

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

//go:embed manifests/*.yaml
var builtIn embed.FS

// Load returns the built-in sites with the *.yaml and *.yml files of userDir merged over them.
// A file adds a site, or replaces just the keys it names in the site that has its id (by default
// the file's name). userDir may be empty or missing. An error names the file and line.
func Load(userDir string) (*Catalogue, error) {
	entries, err := os.ReadDir(userDir)
	if err != nil && userDir != "" && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read provider manifests: %w", err)
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		if path := filepath.Join(userDir, entry.Name()); IsManifest(entry) {
			if files[path], err = os.ReadFile(path); err != nil {
				return nil, fmt.Errorf("read provider manifest: %w", err)
			}
		}
	}
	return LoadFiles(files)
}

// LoadFiles is Load for manifests that have been read, by their paths.
func LoadFiles(files map[string][]byte) (*Catalogue, error) {
	c := new(Catalogue)
	if err := c.loadBuiltIn(); err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := c.apply(path, files[path]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// loadBuiltIn skips validation to keep start-up fast. A test validates the built-in manifests.
func (c *Catalogue) loadBuiltIn() error {
	// Reading embedded files cannot fail.
	entries, _ := builtIn.ReadDir("manifests")
	c.manifests = make([]Manifest, len(entries))
	var parsing errgroup.Group
	for i, entry := range entries {
		parsing.Go(func() error {
			data, _ := builtIn.ReadFile("manifests/" + entry.Name())
			return yaml.Unmarshal(data, &c.manifests[i])
		})
	}
	return parsing.Wait()
}

// IsManifest leaves out what editors and systems put beside a manifest.
func IsManifest(entry fs.DirEntry) bool {
	ext := strings.ToLower(filepath.Ext(entry.Name()))
	return (ext == ".yaml" || ext == ".yml") && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".")
}

// apply merges one file into the catalogue.
func (c *Catalogue) apply(path string, data []byte) error {
	var file checkedFile
	if err := yamlfile.Decode(path, data, &file); err != nil {
		return err
	}
	if err := checkComments(path, data); err != nil {
		return err
	}
	name := cmp.Or(string(file.ID), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	m := c.base(name)
	id := m.ID
	if err := yamlfile.Decode(path, data, &m); err != nil {
		return err
	}
	m.ID = id
	err := m.complete()
	if err == nil {
		err = c.put(m)
	}
	if err != nil {
		// These errors have no particular line.
		return fmt.Errorf("%s:1: %w", path, err)
	}
	return nil
}

// complete fills in a decoded manifest's defaults, and canonicalises its names.
func (m *Manifest) complete() error {
	if err := checkID(m.ID); err != nil {
		return fmt.Errorf(`%w; rename the file or give it an "id"`, err)
	}
	if m.URL == "" {
		return fmt.Errorf(`%q is a new provider, so it needs a "url"; to change a known one, set "id" to its id`, m.ID)
	}
	u, err := parseURL(m.URL)
	if err != nil {
		return err
	}
	m.URL, m.Kind = strings.TrimSpace(m.URL), Kind(canonical(string(m.Kind)))
	for i, alias := range m.Aliases {
		m.Aliases[i] = canonical(alias)
	}
	for _, hosts := range [][]string{m.Hosts.Pages, m.Hosts.Resources, m.Hosts.SignIn} {
		for i := range hosts {
			if hosts[i], err = cleanHost(hosts[i]); err != nil {
				return err
			}
		}
	}
	if m.hostFit(u) == 0 {
		m.Hosts.Pages = append(slices.Clip(m.Hosts.Pages), pageHost(u))
	}
	return m.checkSettings()
}
