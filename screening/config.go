package screening

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/yamlfile"
	"github.com/webpuppet/webpuppet/screening/internal/rules"
)

// Config adjusts a Screen. The zero value gives the built-in rules. It may gain fields.
type Config struct {
	// File is a YAML file that adds rules or switches them off.
	File string
}

// rulesInCode are the rules written in Go, which check characters and styles rather than words.
var rulesInCode = []string{
	"invisible.tags", "invisible.selectors", "invisible.run", "invisible.override", "invisible.split", "invisible.control",
	"encoded.base64", "encoded.hex", "encoded.escapes", "hidden.flagged", "hidden.concealed",
}

type configFile struct {
	Version int                 `yaml:"version"`
	Disable []string            `yaml:"disable"`
	Terms   map[string][]string `yaml:"terms"`
	Rules   []rules.CustomRule  `yaml:"rules"`
}

// New returns a Screen. With no file it is cheap: the built-in rules are compiled when they are first needed.
func New(c Config) (*Screen, error) {
	s := &Screen{rules: rules.Builtin}
	if c.File == "" {
		return s, nil
	}
	data, err := os.ReadFile(c.File)
	if err != nil {
		return nil, fmt.Errorf("read the screening rules: %w", err)
	}
	file := configFile{Version: 1}
	if err := yamlfile.Decode(c.File, data, &file); err != nil {
		return nil, err
	}
	if err := s.apply(file); err != nil {
		return nil, fmt.Errorf("%s: %w", c.File, err)
	}
	return s, nil
}

func (s *Screen) apply(file configFile) error {
	if file.Version != 1 {
		return fmt.Errorf("version %d is not known to this program, which reads version 1", file.Version)
	}
	for i, r := range file.Rules {
		if r.ID == "" {
			return fmt.Errorf("rule number %d has no id", i+1)
		}
	}
	set, err := rules.Extended(file.Terms, file.Rules)
	if err != nil {
		return err
	}
	s.rules = func() *rules.Set { return set }
	known := s.Rules()
	for _, given := range file.Disable {
		family, all := strings.CutSuffix(strings.ToLower(given), "*")
		named := slices.DeleteFunc(slices.Clone(known), func(id string) bool {
			return !strings.EqualFold(id, given) && (!all || !strings.HasPrefix(id, family))
		})
		if near := yamlfile.Nearest(given, known); len(named) == 0 && near != "" {
			return fmt.Errorf("disable: there is no rule %q; did you mean %q?", given, near)
		} else if len(named) == 0 {
			return fmt.Errorf("disable: there is no rule %q; `webpuppet-mcp screen --rules` lists them", given)
		}
		s.disabled = append(s.disabled, named...)
	}
	if found := s.scan(mark, 0); len(found) > 0 {
		return fmt.Errorf("rule %s would flag the screen's own mark, %s", found[0].Rule, mark)
	}
	return nil
}

// Rules returns the ids of the rules that are switched on.
func (s *Screen) Rules() []string {
	return slices.DeleteFunc(slices.Concat(s.rules().IDs(), rulesInCode), func(id string) bool { return slices.Contains(s.disabled, id) })
}

func (s *Screen) dropDisabled(findings []Finding) []Finding {
	return slices.DeleteFunc(findings, func(f Finding) bool { return slices.Contains(s.disabled, f.Rule) })
}
