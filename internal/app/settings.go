package app

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
)

const configVersion = 1

// Settings is what the owner has chosen. Each is a flag, a WEBPUPPET_* variable and a key of config.yaml.
type Settings struct {
	Version int `yaml:"version"`

	Policy string `yaml:"policy"`
	// PolicyGivenAs says where Policy came from, unless that is the flag or the default.
	PolicyGivenAs string   `yaml:"-"`
	Rego          []string `yaml:"rego"`
	Screening     string   `yaml:"screening"`
	AllowDomains  []string `yaml:"allow_domain"`
	AllowDirs     []string `yaml:"allow_dir"`
	Tools         []string `yaml:"tools"`
	CodeMode      bool     `yaml:"code_mode"`
	Providers     []string `yaml:"provider"`
	MinInterval   string   `yaml:"min_interval"`

	TaskModel    string `yaml:"task_model"`
	SaveTasks    bool   `yaml:"save_tasks"`
	StrictLayout bool   `yaml:"strict_layout"`

	Visible      bool     `yaml:"visible"`
	Headless     bool     `yaml:"headless"`
	Browser      string   `yaml:"browser"`
	BrowserArgs  []string `yaml:"browser_arg"`
	Profile      string   `yaml:"profile"`
	Viewport     string   `yaml:"viewport"`
	Stealth      string   `yaml:"stealth"`
	LoopbackOnly bool     `yaml:"loopback_only"`
	Resolve      []string `yaml:"resolve"`

	Connect        string   `yaml:"connect"`
	ConnectHeaders []string `yaml:"connect_header"`
	ConnectMode    string   `yaml:"connect_mode"`

	AllowApps   []string `yaml:"allow_app"`
	AppCommands []string `yaml:"app_command"`
	MaxApps     int      `yaml:"max_apps"`

	HTTP       bool     `yaml:"http"`
	Host       string   `yaml:"host"`
	Port       int      `yaml:"port"`
	Token      string   `yaml:"token"`
	AllowHosts []string `yaml:"allow_host"`
	RateLimit  int      `yaml:"rate_limit"`

	// FlowDirs are the folders of the flows that `flow run` was given.
	FlowDirs []string `yaml:"-"`
	// NamedFiles are the files, folders and globs that a command was given to send.
	NamedFiles []string `yaml:"-"`

	Home           string `yaml:"-"`
	IdleTimeout    string `yaml:"idle_timeout"`
	HandoffTimeout string `yaml:"handoff_timeout"`
	ProfileWait    string `yaml:"profile_wait"`
	Notify         bool   `yaml:"notify"`
	MaxSessions    int    `yaml:"max_sessions"`
	Retention      string `yaml:"retention"`
	Verbose        bool   `yaml:"verbose"`
	LogFile        string `yaml:"log_file"`
}

// Defaults returns the settings of an owner who has chosen nothing.
func Defaults() Settings {
	return Settings{
		Version: configVersion, Policy: "secure", Tools: []string{"core"}, Profile: "default", Viewport: "1280x800", Stealth: "auto",
		ConnectMode: "auto", Host: "127.0.0.1", Port: 8931, RateLimit: 200,
		HandoffTimeout: "10m", ProfileWait: "15s", Notify: true, MaxSessions: 8, MaxApps: 3, Retention: "30d",
	}
}

// Flags returns flags that write to s, with its present values as their defaults.
func (s *Settings) Flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	f.StringVar(&s.Policy, "policy", s.Policy, "secure, readonly, permissive or a YAML `FILE`")
	f.StringArrayVar(&s.Rego, "rego", s.Rego, "a `PATH` of extra Rego rules in package webpuppet.custom (repeatable)")
	f.StringVar(&s.Screening, "screening", s.Screening, "a YAML `FILE` that adds screening rules or switches them off (default screening.yaml beside config.yaml)")
	f.StringArrayVar(&s.AllowDomains, "allow-domain", s.AllowDomains, "also allow a `DOMAIN` with its subdomains, or a full origin (repeatable)")
	f.StringArrayVar(&s.AllowDirs, "allow-dir", s.AllowDirs, "a `DIR` where files may be read and written (repeatable)")
	f.StringSliceVar(&s.Tools, "tools", s.Tools, "a `LIST` of toolsets to add: "+strings.Join(toolsetNames(), ", "))
	f.BoolVar(&s.CodeMode, "code-mode", s.CodeMode, "list only webpuppet_run and the intervention tools; a script reaches the rest")
	f.StringArrayVar(&s.Providers, "provider", s.Providers, "a chat site with no manifest, as `ID=URL` (repeatable)")
	f.StringVar(&s.MinInterval, "min-interval", s.MinInterval, "least `DURATION` between two prompts to one provider (default the manifest's)")
	f.StringVar(&s.TaskModel, "task-model", s.TaskModel, "the `MODEL` that plans tasks: provider:ID, or openai:NAME at OPENAI_BASE_URL")
	f.BoolVar(&s.SaveTasks, "save-tasks", s.SaveTasks, "save each task that succeeds as a flow, to be replayed with no model")
	f.BoolVar(&s.StrictLayout, "strict-layout", s.StrictLayout, "refuse a layout that the page does not declare itself")
	f.BoolVar(&s.Visible, "visible", s.Visible, "give the browser a window (default when there is a display)")
	f.BoolVar(&s.Headless, "headless", s.Headless, "run the browser with no window")
	f.StringVar(&s.Browser, "browser", s.Browser, "brave, chrome, chromium, edge or a `PATH` (default detected)")
	f.StringArrayVar(&s.BrowserArgs, "browser-arg", s.BrowserArgs, "an extra `ARG` for the browser (repeatable)")
	f.StringVar(&s.Profile, "profile", s.Profile, "the `NAME` of the browser profile")
	f.StringVar(&s.Viewport, "viewport", s.Viewport, "the page's size, as `WxH`")
	f.StringVar(&s.Stealth, "stealth", s.Stealth, "when to load go-rod/stealth: `MODE` is auto (headless tabs of a provider whose manifest asks for it), on or off")
	f.BoolVar(&s.LoopbackOnly, "loopback-only", s.LoopbackOnly, "dial nothing but loopback, and look up no name")
	f.StringArrayVar(&s.Resolve, "resolve", s.Resolve, "dial this address for an allowed host, as `HOST=IP:PORT` (repeatable)")
	f.StringVar(&s.Connect, "connect", s.Connect, "use the running or remote browser at this http(s):// or ws(s):// `URL`")
	f.StringArrayVar(&s.ConnectHeaders, "connect-header", s.ConnectHeaders, "a header for --connect, as `'NAME: VALUE'` (repeatable)")
	f.StringVar(&s.ConnectMode, "connect-mode", s.ConnectMode, "what --connect leads to: `MODE` is running (one browser), service (one for each session) or auto")
	f.StringArrayVar(&s.AllowApps, "allow-app", s.AllowApps, "an Electron project folder, .app or executable that may be launched, as `[NAME=]PATH` (repeatable)")
	f.StringArrayVar(&s.AppCommands, "app-command", s.AppCommands, "a dev command that may be launched, as `NAME=COMMAND`; it runs in the folder that --allow-app gives that name (repeatable)")
	f.IntVar(&s.MaxApps, "max-apps", s.MaxApps, "at most `N` launched apps at once")
	f.BoolVar(&s.HTTP, "http", s.HTTP, "serve MCP over Streamable HTTP, at /mcp")
	f.StringVar(&s.Host, "host", s.Host, "the IP `ADDRESS` for --http; any but loopback needs --token")
	f.IntVar(&s.Port, "port", s.Port, "the `PORT` for --http; 0 picks one")
	f.StringVar(&s.Token, "token", s.Token, "the bearer `TOKEN` that HTTP clients must give")
	f.StringArrayVar(&s.AllowHosts, "allow-host", s.AllowHosts, "a `NAME` by which HTTP clients reach this server, as through a reverse proxy (repeatable)")
	f.IntVar(&s.RateLimit, "rate-limit", s.RateLimit, "at most `N` HTTP requests a second from one address; 0 for no limit")
	f.StringVar(&s.Home, "home", s.Home, "keep everything in `DIR` (default the system's config and data folders)")
	f.StringVar(&s.IdleTimeout, "idle-timeout", s.IdleTimeout, "close sessions and the browser after this `DURATION` unused; 0 for never (default 30m, and 30s for a service's browser)")
	f.StringVar(&s.HandoffTimeout, "handoff-timeout", s.HandoffTimeout, "give up waiting for the human after this `DURATION`")
	f.BoolVar(&s.Notify, "notify", s.Notify, "show a desktop notification when a tab needs you; --notify=false for none")
	f.StringVar(&s.ProfileWait, "profile-wait", s.ProfileWait, "wait this `DURATION` for another client or process to free the browser")
	f.IntVar(&s.MaxSessions, "max-sessions", s.MaxSessions, "at most `N` open sessions")
	f.StringVar(&s.Retention, "retention", s.Retention, "remove stored runs and artifacts after this `DURATION`, such as 12h or 90d; 0 for never")
	f.BoolVarP(&s.Verbose, "verbose", "v", s.Verbose, "log each call")
	f.StringVar(&s.LogFile, "log-file", s.LogFile, "log to `FILE` and not to stderr")
	return f
}

// logOutput is where the process logs.
var logOutput = os.Stderr

// LogOutput returns stderr or the log file.
func LogOutput() io.Writer { return logOutput }

// LogLevel is the least level that the owner wants logged.
func (s Settings) LogLevel() slog.Level {
	switch {
	case s.Verbose:
		return slog.LevelDebug
	case s.LogFile != "":
		return slog.LevelInfo
	}
	return slog.LevelWarn
}

// StartLogging sends the process's logs to stderr or the log file, and never to stdout.
func (s Settings) StartLogging() error {
	if s.LogFile != "" {
		path := expandHome(s.LogFile)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return fmt.Errorf("--log-file: %w", err)
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return fmt.Errorf("--log-file: %w", err)
		}
		logOutput = file
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(logOutput, &slog.HandlerOptions{Level: s.LogLevel()})))
	return nil
}
