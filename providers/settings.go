package providers

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
)

// Settings says how each choice beside the model is made on a site, and what proves it. One that has no proof is refused.
type Settings struct {
	Effort    Setting `yaml:"effort"`
	Search    Setting `yaml:"search"`
	Research  Setting `yaml:"research"`
	Image     Setting `yaml:"image"`
	Temporary Setting `yaml:"temporary"`
	Project   Setting `yaml:"project"`
	// Source adds a prompt's files to a notebook. Its steps open the file chooser, and its proof matches each source.
	Source Setting `yaml:"source"`
}

// Setting is the steps that turn something on, and the proof that it is.
type Setting struct {
	// URL is the address of a new chat that has it on. For a project, Address matches those that the caller may give.
	URL     string `yaml:"url" json:"-"`
	Address string `yaml:"address" json:"-"`
	// Press leads to the control. The first and the last step are needed, and those between only where they show.
	Press []Target `yaml:"press" json:"press"`
	// These are for a setting with levels, and show after the steps. Toggle stands alone, and has the levels on and off.
	Options Target `yaml:"options" json:"options"`
	Slider  Target `yaml:"slider" json:"slider"`
	Toggle  Target `yaml:"toggle" json:"toggle"`
	// Proof shows only while the setting is on. For a setting with levels it is the control that changes with them.
	Proof Target `yaml:"proof" json:"proof"`
}

// Target is what matches CSS and, if Text is set, has that as a line of its text or as its label.
type Target struct {
	CSS  CSS    `yaml:"css" json:"css"`
	Text string `yaml:"text" json:"text"`
}

// CSS is a selector that is checked as it is read.
type CSS string

// UnmarshalText refuses what is plainly no selector.
func (c *CSS) UnmarshalText(text []byte) error {
	*c = CSS(text)
	return new(selector).UnmarshalText(text)
}

// Modes are the values of a prompt's mode.
var Modes = []string{"search", "research", "image"}

// SettingNames are those of the settings that a prompt can ask for.
var SettingNames = slices.Concat([]string{"effort"}, Modes, []string{"temporary", "project"})

// Named returns a setting by its key.
func (s Settings) Named(name string) Setting {
	return map[string]Setting{
		"effort": s.Effort, "search": s.Search, "research": s.Research, "image": s.Image, "temporary": s.Temporary, "project": s.Project, "source": s.Source,
	}[name]
}

// Usable reports whether the setting can be proved.
func (s Setting) Usable() bool { return s.Proof.CSS != "" }

// Usable names the settings that a prompt can ask for on this site.
func (s Settings) Usable() []string {
	return slices.DeleteFunc(slices.Clone(SettingNames), func(name string) bool { return !s.Named(name).Usable() })
}

func (m Manifest) checkSettings() error {
	for _, name := range append(slices.Clone(SettingNames), "source") {
		s := m.Settings.Named(name)
		_, badPattern := regexp.Compile(s.Address)
		_, badURL := url.Parse(s.URL)
		switch hasWay := s.URL != "" || s.Address != "" || len(s.Press) > 0 || s.Toggle.CSS != ""; {
		case badPattern != nil || badURL != nil:
			return fmt.Errorf("settings.%s: %w", name, cmp.Or(badPattern, badURL))
		case slices.ContainsFunc(s.Press, func(t Target) bool { return t.CSS == "" }):
			return fmt.Errorf(`settings.%s: each step of "press" needs "css"`, name)
		case hasWay && !s.Usable():
			return fmt.Errorf(`settings.%s needs a "proof" with "css", as nothing is sent without one`, name)
		case !hasWay && s.Usable():
			return fmt.Errorf(`settings.%s has a proof, but no "press", "toggle", "url" or "address" that turns it on`, name)
		}
	}
	return nil
}

// TemporaryURL is the address at which a temporary chat begins. The setting's own may be relative to the site's.
func (m Manifest) TemporaryURL() string {
	base, _ := url.Parse(m.URL)
	if to, err := base.Parse(m.Settings.Temporary.URL); err == nil {
		return to.String()
	}
	return m.URL
}

// IsProject reports whether a new chat at rawURL would be in one of the site's projects.
func (m Manifest) IsProject(rawURL string) bool {
	return m.Settings.Project.Address != "" && m.matchesPage(m.Settings.Project.Address, rawURL)
}
