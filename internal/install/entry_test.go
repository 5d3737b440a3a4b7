package install

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/webpuppet/webpuppet/internal/app"
)

func flagsOf(t *testing.T, line string) *pflag.FlagSet {
	t.Helper()
	settings := app.Defaults()
	flags := settings.Flags()
	must(t, flags.Parse(strings.Fields(line)))
	return flags
}

func TestGivenFlagsBecomeArgumentsThatWorkFromAnyFolder(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for given, want := range map[string]string{
		"":                                     "",
		"--policy readonly --browser chrome":   "--browser chrome --policy readonly",
		"--policy p.yaml --browser ./b":        "--browser DIR/b --policy DIR/p.yaml",
		"--allow-dir . --allow-dir=~/out":      "--allow-dir DIR --allow-dir /h/out",
		"--home h --log-file l --rego r":       "--home DIR/h --log-file DIR/l --rego DIR/r",
		"--tools page --tools debug -v":        "--tools page,debug --verbose",
		"--notify=false --browser-arg=--a=b,c": "--browser-arg=--a=b,c --notify=false",
	} {
		flags := flagsOf(t, given)
		e, err := systemWith("linux", "/h").entry(flags, flags)
		must(t, err)
		wantText(t, strings.TrimSpace("--stdio "+want), strings.ReplaceAll(strings.Join(e.Args, " "), dir, "DIR"))
	}
}

func TestOnlyTheVariablesThatTheServerNeedsAreTaken(t *testing.T) {
	variables := []string{"DISPLAY=:1", "DBUS_SESSION_BUS_ADDRESS=unix:path=/bus", "XDG_DATA_HOME=/d", "OPENAI_API_KEY=k", "WEBPUPPET_PROFILE=work"}
	for goos, env := range map[string]map[string]string{
		"linux":  {"DISPLAY": ":1", "DBUS_SESSION_BUS_ADDRESS": "unix:path=/bus", "XDG_DATA_HOME": "/d"},
		"darwin": {"XDG_DATA_HOME": "/d"},
	} {
		e, err := systemWith(goos, "/h", variables...).entry(flagsOf(t, ""), flagsOf(t, "--profile work --max-sessions 3"))
		must(t, err)
		if diff := cmp.Diff(Entry{Args: []string{"--stdio", "--profile", "work"}, Env: env}, e); diff != "" {
			t.Errorf("%s (-want +got):\n%s", goos, diff)
		}
	}
}

func remoteFlags(t *testing.T, args ...string) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Bool("http", false, "")
	flags.String("token", "", "")
	flags.String("connect", "", "")
	flags.StringArray("connect-header", nil, "")
	must(t, flags.Parse(args))
	return flags
}

func TestHTTPFlagsAreRefused(t *testing.T) {
	for _, flag := range []string{"--http", "--token=hunter2"} {
		flags := remoteFlags(t, flag)
		if _, err := systemWith("linux", "/h").entry(flags, flags); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", flag, err)
		}
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	for given, want := range map[string]string{
		"--connect=wss://me:hunter2@example.com/hunter2?token=hunter2": "--connect wss://example.com/[hidden]",
		"--connect=localhost:9222":                                     "--connect localhost:9222",
		"--connect=hunter2":                                            "--connect [hidden]",
		"--connect-header=X-Key: hunter2":                              "--connect-header [hidden]",
		"--connect-header=-X: hunter2":                                 "--connect-header=[hidden]",
		"--connect=http://127.0.0.1:9222":                              "--connect http://127.0.0.1:9222",
	} {
		flags := remoteFlags(t, given)
		e, err := systemWith("linux", "/h").entry(flags, flags)
		must(t, err)
		wantText(t, "  command:  --stdio "+want, e.String())
		if e.HasSecret() != strings.Contains(given, "hunter2") {
			t.Errorf("%s: HasSecret is %v", given, e.HasSecret())
		}
	}
}

func TestSecretsInVariablesStayOutOfTheConfig(t *testing.T) {
	s := systemWith("linux", "/h", "WEBPUPPET_TOKEN=t", "WEBPUPPET_CONNECT_HEADER=K: v")
	e, err := s.entry(remoteFlags(t), remoteFlags(t, "--token=t", "--connect-header=K: v"))
	must(t, err)
	wantText(t, "--stdio", strings.Join(e.Args, " "))
	wantText(t, "WEBPUPPET_CONNECT_HEADER", strings.Join(e.Omitted, " "))
}

func TestABrowserThatIsNotThereIsRefused(t *testing.T) {
	settings := app.Defaults()
	settings.Browser = filepath.Join(t.TempDir(), "chrome")
	if err := CheckSettings(settings); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("got %v", err)
	}
}
