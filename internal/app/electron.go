package app

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/human/localweb"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

var appName = lazy.Regexp(`^\w[\w.-]*$`)

// splitAppName returns an empty name unless given is NAME=VALUE.
func splitAppName(given string) (name, value string) {
	if name, value, found := strings.Cut(given, "="); found && appName().MatchString(strings.TrimSpace(name)) {
		return strings.TrimSpace(name), strings.TrimSpace(value)
	}
	return "", strings.TrimSpace(given)
}

// namedApps does not check that a path exists, as the app may not be built until it is launched.
func (o Origin) namedApps() (named []electron.Definition, err error) {
	s := o.Settings
	find := func(name string) int {
		return slices.IndexFunc(named, func(d electron.Definition) bool { return d.Name == name })
	}
	for _, given := range s.AppCommands {
		name, command := splitAppName(given)
		if name == "" || command == "" {
			return nil, fmt.Errorf("--app-command %.60q: want NAME=COMMAND, such as 'notes=npm run dev'", given)
		} else if find(name) >= 0 {
			return nil, fmt.Errorf("--app-command: %s has two commands", name)
		}
		named = append(named, electron.Definition{Name: name, Command: command})
	}
	for _, given := range s.AllowApps {
		name, path := splitAppName(given)
		if path == "" {
			return nil, fmt.Errorf("--allow-app %q: want PATH or NAME=PATH, of a project folder, a .app or an executable", given)
		}
		path = filepath.Clean(o.resolve(path))
		name = cmp.Or(name, path)
		switch at := find(name); {
		case at < 0:
			named = append(named, electron.Definition{Name: name, Path: path})
		case named[at].Path != "" && named[at].Path != path:
			return nil, fmt.Errorf("--allow-app: %s has two paths", name)
		default:
			named[at].Path = path
		}
	}
	return named, nil
}

func (a *App) readApps() error {
	if a.Settings.MaxApps < 1 {
		return fmt.Errorf("--max-apps %d: want at least 1", a.Settings.MaxApps)
	}
	named, err := a.namedApps()
	for i := range named {
		named[i].Dir, named[i].Environ = a.Dir, a.Environ
	}
	a.apps = electron.NewApps(named, a.Settings.MaxApps)
	a.options.Routes.Reserved = func(port uint16) bool { return a.apps.Reserved(port) || localweb.IsClaimed(a.Paths.Handoffs(), port) }
	return err
}
