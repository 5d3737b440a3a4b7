package policy

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

//go:embed presets/*.yaml
var presetFiles embed.FS

var presetNames = []string{"secure", "readonly", "permissive"}

const (
	defaultPreset = "secure"
	noPreset      = "none"
	providerSites = "providers"
)

// settings is a policy file. A nil pointer is a key that the file leaves to its preset;
// once extended, only OnlyDomains is nil.
type settings struct {
	Version         fileVersion     `yaml:"version"`
	Extends         baseName        `yaml:"extends"`
	AllowOperations []operationName `yaml:"allow_operations"`
	AskOperations   []operationName `yaml:"ask_operations"`
	DenyOperations  []operationName `yaml:"deny_operations"`
	MaxRisk         *riskLimit      `yaml:"max_risk"`
	Sites           *[]siteGroup    `yaml:"sites"`
	AllowDomains    []domain        `yaml:"allow_domains"`
	OnlyDomains     *[]domain       `yaml:"only_domains,omitempty"`
	DenyDomains     []domain        `yaml:"deny_domains"`
	ResourceDomains []domain        `yaml:"resource_domains"`
	SignInDomains   []domain        `yaml:"signin_domains"`
	Resources       resourceMode    `yaml:"resources"`
	HTTPSOnly       *bool           `yaml:"https_only"`
	AccountPages    pageMode        `yaml:"account_pages"`

	file         string          // "" for a preset
	exclusive    bool            // the file had only_domains
	presetDenies []operationName // the part of DenyOperations that the file cannot remove
}

// load returns the preset or file that the owner named, with nothing left to inherit.
func load(name string) (settings, error) {
	var preset baseName
	notPreset := choose(&preset, "policy", []byte(name), presetNames...)
	if notPreset == nil {
		s, err := loadPreset(preset)
		s.presetDenies = s.DenyOperations
		return s, err
	}
	data, err := os.ReadFile(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(name, `./\`):
		return settings{}, fmt.Errorf("%w (or give the path of a YAML file)", notPreset)
	case err != nil:
		return settings{}, fmt.Errorf("read the policy: %w", err)
	case len(bytes.TrimSpace(data)) == 0: // a failed save may have emptied a policy that was stricter than the default
		return settings{}, fmt.Errorf("%s: the policy file is empty; for the default policy, write `extends: secure` in it", name)
	}
	s, err := parseSettings(name, data)
	s.file = name
	return s, err
}

func loadPreset(name baseName) (settings, error) {
	if name == noPreset {
		return settings{
			MaxRisk: new(riskLimit(0)), Sites: new([]siteGroup),
			Resources: "listed", HTTPSOnly: new(true), AccountPages: "deny",
		}, nil
	}
	path := "presets/" + string(name) + ".yaml"
	data, err := presetFiles.ReadFile(path)
	if err != nil {
		return settings{}, err
	}
	return parseSettings(path, data)
}

func parseSettings(name string, data []byte) (settings, error) {
	s := settings{Extends: defaultPreset}
	if err := yamlfile.Decode(name, data, &s); err != nil {
		return settings{}, err
	}
	base, err := loadPreset(s.Extends)
	if err != nil {
		return settings{}, err
	}
	return s.extend(base), nil
}

// extend merges s over base. Lists come out sorted, so that equal policies have equal digests.
func (s settings) extend(base settings) settings {
	if s.OnlyDomains != nil {
		base.Sites, base.AllowDomains = new([]siteGroup), *s.OnlyDomains
	}
	return settings{
		Version:         1,
		Extends:         noPreset,
		AllowOperations: union(base.AllowOperations, s.AllowOperations),
		AskOperations:   union(base.AskOperations, s.AskOperations),
		DenyOperations:  union(base.DenyOperations, s.DenyOperations),
		MaxRisk:         cmp.Or(s.MaxRisk, base.MaxRisk),
		Sites:           new(union(*cmp.Or(s.Sites, base.Sites))),
		AllowDomains:    union(base.AllowDomains, s.AllowDomains),
		DenyDomains:     union(base.DenyDomains, s.DenyDomains),
		ResourceDomains: union(base.ResourceDomains, s.ResourceDomains),
		SignInDomains:   union(base.SignInDomains, s.SignInDomains),
		Resources:       cmp.Or(s.Resources, base.Resources),
		HTTPSOnly:       cmp.Or(s.HTTPSOnly, base.HTTPSOnly),
		AccountPages:    cmp.Or(s.AccountPages, base.AccountPages),
		presetDenies:    base.DenyOperations,
		exclusive:       s.OnlyDomains != nil,
	}
}

func union[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
