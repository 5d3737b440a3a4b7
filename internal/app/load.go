package app

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/webpuppet/webpuppet/internal/yamlfile"
)

// Load returns the settings in force: a flag in given overrides its variable, which overrides config.yaml.
func Load(given *pflag.FlagSet) (Settings, error) {
	located := Defaults()
	if err := located.override(given); err != nil {
		return Settings{}, err
	}
	paths, err := PathsFor(located.Home)
	if err != nil {
		return Settings{}, err
	}
	s := Defaults()
	s.Retention = "" // unless the owner chooses one, the home's holds
	if err := s.readFile(paths.ConfigFile()); err != nil {
		return Settings{}, err
	}
	switch {
	case given.Changed("policy"):
	case os.Getenv("WEBPUPPET_POLICY") != "":
		s.PolicyGivenAs = "WEBPUPPET_POLICY"
	case s.Policy != Defaults().Policy:
		s.PolicyGivenAs = "`policy` in " + paths.ConfigFile()
	}
	return s, s.override(given)
}

// RegoTests returns what `policy test` loads: the given paths, or else the custom rules. x.rego and x_test.rego each
// bring in the other.
func (s Settings) RegoTests(given []string) (paths []string) {
	if len(given) == 0 {
		given = s.Rego
	}
	for _, path := range given {
		path = filepath.Clean(expandHome(path))
		paths = append(paths, path)
		stem := strings.TrimSuffix(strings.TrimSuffix(path, ".rego"), "_test")
		for _, partner := range []string{stem + ".rego", stem + "_test.rego"} {
			if _, err := os.Stat(partner); err == nil && filepath.Ext(path) == ".rego" {
				paths = append(paths, partner)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (s *Settings) readFile(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = yamlfile.Decode(path, data, s)
	}
	if err != nil {
		return err
	}
	if s.Version != configVersion {
		return fmt.Errorf("%s: version %d is not one that this release reads; it reads version %d", path, s.Version, configVersion)
	}
	// A client starts the server in any folder, so a file's paths are relative to the file.
	resolve := func(name *string) {
		if *name = expandHome(*name); *name != "" && !filepath.IsAbs(*name) {
			*name = filepath.Join(filepath.Dir(path), *name)
		}
	}
	if strings.ContainsAny(s.Policy, `./\`) {
		resolve(&s.Policy)
	}
	resolve(&s.LogFile)
	resolve(&s.Screening)
	for _, names := range [][]string{s.Rego, s.AllowDirs} {
		for i := range names {
			resolve(&names[i])
		}
	}
	for i, given := range s.AllowApps {
		name, app := splitAppName(given)
		resolve(&app)
		if s.AllowApps[i] = app; name != "" {
			s.AllowApps[i] = name + "=" + app
		}
	}
	return nil
}

func (s *Settings) override(given *pflag.FlagSet) error {
	fromEnvironment := func(f *pflag.Flag) (string, []string) {
		name := "WEBPUPPET_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		return name, splitVariable(f, os.Getenv(name))
	}
	fromFlags := func(f *pflag.Flag) (string, []string) {
		source := given.Lookup(f.Name)
		if source == nil || !source.Changed {
			return "", nil
		}
		if list, ok := source.Value.(pflag.SliceValue); ok {
			return "--" + f.Name, list.GetSlice()
		}
		return "--" + f.Name, []string{source.Value.String()}
	}
	return errors.Join(s.apply(fromEnvironment), s.apply(fromFlags))
}

func (s *Settings) apply(source func(*pflag.Flag) (name string, values []string)) (err error) {
	flags := s.Flags()
	flags.VisitAll(func(f *pflag.Flag) {
		name, values := source(f)
		for _, value := range values {
			if flags.Set(f.Name, value) != nil {
				err = errors.Join(err, fmt.Errorf("%s: %q is not a valid %s", name, value, f.Value.Type()))
			}
		}
	})
	// The two are one choice, so a later source replaces both.
	if visible, headless := flags.Changed("visible"), flags.Changed("headless"); visible != headless {
		s.Visible, s.Headless = visible && s.Visible || headless && !s.Headless, headless && s.Headless || visible && !s.Visible
	}
	return err
}

// splitVariable splits a list at commas. Browser arguments, headers and commands contain commas, so those are
// split before each " --" and at line ends.
func splitVariable(f *pflag.Flag, value string) []string {
	_, isList := f.Value.(pflag.SliceValue)
	switch {
	case value == "":
		return nil
	case !isList:
		return []string{value}
	case f.Name == "browser-arg":
		return strings.Split(strings.ReplaceAll(strings.TrimSpace(value), " --", "\x00--"), "\x00")
	}
	separator := ","
	if f.Name == "connect-header" || f.Name == "app-command" {
		separator = "\n"
	}
	var items []string
	for item := range strings.SplitSeq(value, separator) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
