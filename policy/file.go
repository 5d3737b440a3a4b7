package policy

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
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
	AllowPages      []page          `yaml:"allow_pages,omitempty"`
	PrivateDomains  []domain        `yaml:"private_domains,omitempty"`
	PrivateData     dataMode        `yaml:"private_data"`
	AllowPairs      []pair          `yaml:"allow_pairs,omitempty"`

	file         string          // "" for a preset
	exclusive    bool            // the file had only_domains
	presetDenies []operationName // the part of DenyOperations that the file cannot remove
}

// IsPreset reports whether a Config's Policy names a preset, and not a file.
func IsPreset(name string) bool {
	return choose(new(baseName), "policy", []byte(name), presetNames...) == nil
}

// load returns the preset or file that the owner named, with nothing left to inherit.
func load(name string, readFile func(string) ([]byte, error)) (settings, error) {
	var preset baseName
	notPreset := choose(&preset, "policy", []byte(name), presetNames...)
	if notPreset == nil {
		s, err := loadPreset(preset)
		s.presetDenies = s.DenyOperations
		return s, err
	}
	data, err := readFile(name)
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
			Resources: "listed", HTTPSOnly: new(true), AccountPages: "deny", PrivateData: "ask",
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
		AllowPages:      union(base.AllowPages, s.AllowPages),
		PrivateDomains:  union(base.PrivateDomains, s.PrivateDomains),
		PrivateData:     cmp.Or(s.PrivateData, base.PrivateData),
		AllowPairs:      slices.Concat(base.AllowPairs, s.AllowPairs),
		presetDenies:    base.DenyOperations,
		exclusive:       s.OnlyDomains != nil,
	}
}

func union[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// These types validate during decoding, so that an error has its line number.
type (
	fileVersion   int
	riskLimit     int
	operationName Operation
	baseName      string
	siteGroup     string
	resourceMode  string
	pageMode      string
	dataMode      string
)

func (v *fileVersion) UnmarshalText(text []byte) error {
	if string(text) != "1" {
		return fmt.Errorf("version %s is not known to this program, which reads version 1", text)
	}
	*v = 1
	return nil
}

func (r *riskLimit) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if err != nil || n < 0 || n > highestRisk {
		return fmt.Errorf("max_risk must be a whole number from 0 to %d, not %q", highestRisk, text)
	}
	*r = riskLimit(n)
	return nil
}

func (o *operationName) UnmarshalText(text []byte) error {
	parsed, err := ParseOperation(string(text))
	*o = operationName(parsed)
	return err
}

func (b *baseName) UnmarshalText(text []byte) error {
	return choose(b, "preset", text, append(slices.Clone(presetNames), noPreset)...)
}

func (g *siteGroup) UnmarshalText(text []byte) error {
	return choose(g, "group of sites", text, providerSites, public, loopback)
}

func (m *resourceMode) UnmarshalText(text []byte) error {
	return choose(m, "value of resources", text, "listed", "any")
}

func (m *pageMode) UnmarshalText(text []byte) error {
	return choose(m, "value of account_pages", text, "deny", "allow")
}

func (m *dataMode) UnmarshalText(text []byte) error {
	return choose(m, "value of private_data", text, "ask", "deny")
}

func choose[T ~string](into *T, what string, text []byte, among ...string) error {
	word := strings.ToLower(withoutSeparators.Replace(string(text)))
	if !slices.Contains(among, word) {
		return unknown(what, string(text), among)
	}
	*into = T(word)
	return nil
}
