package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/webpuppet/webpuppet/internal/app"
)

// Finding is something wrong with a registration, with its remedy.
type Finding struct {
	Text string
	// Fatal means that the client cannot start the server.
	Fatal bool
}

// Examine reads the client's entry, and compares it with the settings of this run. It starts nothing.
func (c Client) Examine(ours app.Settings) (registered bool, findings []Finding) {
	file, err := readChange(c.Config)
	if err != nil {
		return false, []Finding{{err.Error() + "; make it a file that you can read", true}}
	}
	text := strings.TrimPrefix(file.before, byteOrderMark)
	tree, err := c.decode(text)
	if err != nil {
		return false, []Finding{{fmt.Sprintf("%s: %v; %s loads no server until that is mended", c.Config, err, c.Name), true}}
	}
	entry, _ := lookup(tree, c.entryPath()...).(map[string]any)
	if entry == nil {
		return false, nil
	}
	x := examination{entry: entry, reinstallCommand: "`webpuppet-mcp install " + c.ID + c.configFlag + "`"}
	if c.plainJSON && !json.Valid([]byte(text)) {
		x.note("%s has comments or trailing commas, which %s may refuse; take them out", c.Config, c.Name)
	}
	if entry["enabled"] == false || entry["disabled"] == true {
		x.note("the entry is switched off; switch it on in %s", c.Config)
	}
	if entry["url"] == nil && x.startsThisBinary() {
		x.checkArgs(ours)
		x.checkDisplay()
	}
	return true, x.findings
}

type examination struct {
	entry            map[string]any
	reinstallCommand string
	findings         []Finding
}

func (x *examination) note(format string, args ...any) {
	x.findings = append(x.findings, Finding{Text: fmt.Sprintf(format, args...)})
}

func (x *examination) fail(format string, args ...any) {
	x.findings = append(x.findings, Finding{fmt.Sprintf(format, args...), true})
}

func (x *examination) variable(name string) string {
	value, _ := lookup(x.entry, "env", name).(string)
	return value
}

// isLiteral is false for a value in which the client fills in a variable.
func isLiteral(value string) bool { return !strings.Contains(value, "${") }

func (x *examination) startsThisBinary() bool {
	command, _ := x.entry["command"].(string)
	path, err := exec.LookPath(command)
	self, _ := os.Executable()
	switch {
	case !isLiteral(command):
	case err != nil:
		x.fail("the entry starts %q, which is gone or is no program; run %s", command, x.reinstallCommand)
	case !sameFile(path, self):
		x.note("the entry starts %s, and this is %s; if that is not meant, run %s", path, self, x.reinstallCommand)
	case !filepath.IsAbs(command):
		x.note("the entry has no full path, and a client's PATH is often shorter than a shell's; run %s", x.reinstallCommand)
	default:
		return true
	}
	return false
}

func (x *examination) checkArgs(ours app.Settings) {
	theirs := app.Defaults()
	flags := theirs.Flags()
	flags.Bool("stdio", true, "")
	flags.SetOutput(io.Discard)
	err := flags.Parse(stringItems(x.entry["args"]))
	if err == nil {
		err = checkServes(flags, theirs)
	}
	if err == nil && x.checkPaths(flags) && x.argsAreComplete() {
		// A config.yaml that does not load is reported by another check.
		if settings, unread := app.Load(flags); unread == nil {
			err = CheckSettings(settings)
		}
	}
	if err != nil {
		x.fail("the server would not start with the entry's arguments (%v); run %s with the flags that you want", err, x.reinstallCommand)
		return
	}
	home := cmp.Or(theirs.Home, x.variable("WEBPUPPET_HOME"))
	theirPaths, _ := app.PathsFor(home)
	ourPaths, _ := app.PathsFor(ours.Home)
	if isLiteral(home) && theirPaths.Data != ourPaths.Data {
		x.note("its server keeps its profiles in %s, not in %s; give `login` and `doctor` the same --home", theirPaths.Data, ourPaths.Data)
	}
	if flags.Changed("profile") && theirs.Profile != ours.Profile {
		x.note("its server uses profile %q; give `login` and `doctor` --profile %s", theirs.Profile, theirs.Profile)
	}
}

// argsAreComplete is false if an entry has settings that only its client can expand or pass on.
func (x *examination) argsAreComplete() bool {
	return isLiteral(fmt.Sprint(x.entry["args"])) && !strings.Contains(fmt.Sprint(x.entry["env"]), "WEBPUPPET_")
}

// checkServes refuses arguments that parse, but start no server on stdio.
func checkServes(flags *pflag.FlagSet, theirs app.Settings) error {
	if flags.NArg() > 0 {
		return fmt.Errorf("%.40q belongs to no flag", flags.Arg(0))
	}
	for _, name := range httpFlags {
		if flags.Changed(name) && name != "token" && (name != "http" || theirs.HTTP) {
			return fmt.Errorf("--%s is not for a server on stdio", name)
		}
	}
	return nil
}

// checkPaths reports whether all the files can be read from here: a relative path starts at the client's folder.
func (x *examination) checkPaths(flags *pflag.FlagSet) (found bool) {
	found = true
	flags.Visit(func(f *pflag.Flag) {
		for _, value := range valuesOf(f) {
			switch {
			case f.Name == "home" || f.Name == "log-file" || !isPath(f, value): // the server makes those two
			case !isLiteral(value) || !filepath.IsAbs(value):
				found = false
			case !exists(value):
				found = false
				x.fail("the entry's --%s %s is gone; put it back, or run %s without it", f.Name, value, x.reinstallCommand)
			}
		}
	})
	return found
}

func (x *examination) checkDisplay() {
	s, _ := hostSystem()
	here := s.environment()
	if authority := x.variable("XAUTHORITY"); authority != "" && isLiteral(authority) && !exists(authority) {
		x.note("the entry's XAUTHORITY, %s, is gone, so a window may not open; run %s from the desktop", authority, x.reinstallCommand)
	}
	if here["DISPLAY"]+here["WAYLAND_DISPLAY"] != "" && x.variable("DISPLAY")+x.variable("WAYLAND_DISPLAY") == "" {
		x.note("the entry names no display, so its browser may have no window; run %s from the desktop", x.reinstallCommand)
	} else if display := x.variable("DISPLAY"); display != "" && here["DISPLAY"] != "" && isLiteral(display) && display != here["DISPLAY"] {
		x.note("the entry's DISPLAY is %s, and this desktop's is %s; run %s", display, here["DISPLAY"], x.reinstallCommand)
	}
}
