package install

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

const entryName = "webpuppet"

var (
	httpFlags   = []string{"http", "host", "port", "token", "allow-host", "rate-limit"}
	secretFlags = []string{"connect", "connect-header"}

	folderVariables  = []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME"}
	desktopVariables = []string{
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
	}
)

// Entry is how a client starts the server.
type Entry struct {
	Command string
	Args    []string
	Env     map[string]string
	// Omitted names the variables that are set but left out of the entry, as they may contain a secret.
	Omitted []string
}

// NewEntry returns an entry that starts this binary with the settings given as flags or variables. The server reads
// config.yaml itself.
func NewEntry(given *pflag.FlagSet, effective app.Settings) (Entry, error) {
	s, err := hostSystem()
	if err != nil {
		return Entry{}, err
	}
	e, err := s.entry(given, effective.Flags())
	if err == nil {
		e.Command, err = stablePath()
	}
	return e, err
}

// CheckSettings builds the app to report bad settings, since a client would only say that the server had stopped. That
// creates folders, so it uses a temporary home.
func CheckSettings(settings app.Settings) (err error) {
	if settings.Connect == "" && strings.ContainsAny(settings.Browser, `/\`) {
		s, _ := hostSystem()
		if path, err := s.absolute(settings.Browser); err != nil || !exists(path) {
			return fmt.Errorf("--browser %q: there is no such file", settings.Browser)
		}
	}
	paths, err := app.PathsFor(settings.Home)
	if err != nil {
		return err
	}
	if settings.Home, err = os.MkdirTemp("", "webpuppet-install-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(settings.Home) }()
	_ = os.CopyFS(app.Paths{Config: settings.Home}.Providers(), os.DirFS(paths.Providers())) // a setting may name one of the owner's
	a, err := app.New(settings)
	if err != nil {
		return err
	}
	return a.Close()
}

func (s system) entry(given, effective *pflag.FlagSet) (e Entry, err error) {
	e = Entry{Args: []string{"--stdio"}, Env: s.environment()}
	effective.VisitAll(func(f *pflag.Flag) {
		variable := "WEBPUPPET_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		switch asFlag := given.Changed(f.Name); {
		case !asFlag && s.getenv(variable) == "":
		case slices.Contains(httpFlags, f.Name):
			if asFlag && err == nil {
				err = fmt.Errorf("--%s is for a server that you start yourself; a client starts its own, on stdio, so leave it out", f.Name)
			}
		case !asFlag && slices.Contains(secretFlags, f.Name):
			e.Omitted = append(e.Omitted, variable)
		default:
			args, bad := s.arguments(f)
			e.Args, err = append(e.Args, args...), errors.Join(err, bad)
		}
	})
	return e, err
}

func (s system) arguments(f *pflag.Flag) (args []string, err error) {
	name := "--" + f.Name
	for _, value := range valuesOf(f) {
		if isPath(f, value) {
			if value, err = s.absolute(value); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		switch {
		case f.NoOptDefVal != "" && value == f.NoOptDefVal:
			args = append(args, name)
		case f.NoOptDefVal != "" || value == "" || strings.HasPrefix(value, "-"):
			args = append(args, name+"="+value)
		default:
			args = append(args, name, value)
		}
	}
	return args, nil
}

func valuesOf(f *pflag.Flag) []string {
	list, isList := f.Value.(pflag.SliceValue)
	switch {
	case !isList:
		return []string{f.Value.String()}
	case f.Value.Type() == "stringSlice":
		return []string{strings.Join(list.GetSlice(), ",")}
	}
	return list.GetSlice()
}

// isPath decides by the placeholder in the flag's help, so that it works for a new flag too.
func isPath(f *pflag.Flag, value string) bool {
	switch f.Name {
	case "policy":
		return value != "" && !slices.Contains(Presets(), strings.ToLower(value))
	case "browser":
		return strings.ContainsAny(value, `/\`)
	}
	kind, _ := pflag.UnquoteUsage(f)
	return value != "" && (kind == "FILE" || kind == "DIR" || kind == "PATH")
}

// Presets returns the values of --policy that are not files.
func Presets() []string { return []string{"secure", "readonly", "permissive"} }

func (s system) environment() map[string]string {
	names := folderVariables
	if s.goos != "darwin" && s.goos != "windows" {
		names = slices.Concat(names, desktopVariables)
	}
	env := map[string]string{}
	for _, name := range names {
		if value := s.getenv(name); value != "" {
			env[name] = value
		}
	}
	return env
}

// changesAtLogin reports whether a variable names an X authority file that GNOME or KDE renames at each login.
func changesAtLogin(name, value string) bool {
	file := filepath.Base(value)
	return name == "XAUTHORITY" && (strings.HasPrefix(file, ".mutter-Xwaylandauth.") || strings.HasPrefix(file, "xauth_"))
}

// stablePath prefers the link by which the binary was called: a package manager keeps that across upgrades.
func stablePath() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(filepath.ToSlash(path), "/go-build") {
		return "", errors.New("`go run` deletes its binary, so a client could not start it; use `go install` or `make build` first")
	}
	if called, err := exec.LookPath(os.Args[0]); err == nil && sameFile(called, path) {
		path = called
	}
	return filepath.Abs(path)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

const hidden = "[hidden]"

// onlyAPort is the short form of an endpoint, as in 9222 or localhost:9222.
var onlyAPort = lazy.Regexp(`^([\w.-]+:)?\d{1,5}$`)

// String shows the command line and the variables, without their secrets.
func (e Entry) String() string {
	words := append([]string{e.Command}, e.maskedArgs()...)
	for i, word := range words {
		if strings.ContainsAny(word, " \t\"'") {
			words[i] = strconv.Quote(word)
		}
	}
	text := "  command: " + strings.Join(words, " ")
	if len(e.Env) > 0 {
		text += "\n  env:     " + strings.Join(slices.Sorted(maps.Keys(e.Env)), ", ")
	}
	return text
}

// HasSecret reports whether String hides anything.
func (e Entry) HasSecret() bool { return !slices.Equal(e.maskedArgs(), e.Args) }

func (e Entry) maskedArgs() []string {
	masked := slices.Clone(e.Args)
	for i, arg := range e.Args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(secretFlags, strings.TrimPrefix(name, "--")):
		case joined:
			masked[i] = name + "=" + mask(name, value)
		case i+1 < len(masked):
			masked[i+1] = mask(name, e.Args[i+1])
		}
	}
	return masked
}

// mask keeps only an address's scheme and host: services put their keys in every other part.
func mask(flag, value string) string {
	if flag == "--connect" && onlyAPort().MatchString(value) {
		return value
	}
	address, err := url.Parse(value)
	if flag != "--connect" || err != nil || address.Host == "" {
		return hidden
	}
	origin := address.Scheme + "://" + address.Host
	if strings.TrimSuffix(value, "/") == origin {
		return value
	}
	return origin + "/" + hidden
}
