// Package app reads the owner's settings and wires the product together.
package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/webpuppet/webpuppet/audit"
	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/browser/launch"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human/liveview"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/store"
	"github.com/webpuppet/webpuppet/internal/task"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

// App is the product, ready for calls. It starts no browser until one is needed.
type App struct {
	Settings  Settings
	Paths     Paths
	Catalogue *providers.Catalogue
	Policy    *policy.Guard
	Guard     *guard.Guard
	Screen    *screening.Screen
	Store     *store.Store
	Browser   *browser.Source
	Pool      *session.Pool
	// Workspace belongs to the stdio client, or to the CLI command that is running.
	Workspace *session.Workspace
	Registry  *call.Registry

	durations durations
	granted   allowed
	apps      *electron.Apps
	options   browser.Options
	folders   guard.Folders
	log       *audit.Log
	prompts   *prompt.Manager
	model     *task.Model
	endpoint  *task.Endpoint
	work      *work.Manager
	views     *liveview.Views

	retentionRecorded func() error
}

// New checks every setting and every file that the owner wrote. The caller must Close the app.
func New(s Settings) (*App, error) {
	a := &App{Settings: s}
	a.retentionRecorded = sync.OnceValue(a.recordRetention)
	for _, step := range []func() error{a.parseValues, a.readApps, a.loadProviders, a.readTaskModel, a.loadPolicy, a.readFolders, a.buildServices} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *App) parseValues() (err error) {
	if a.Paths, err = PathsFor(a.Settings.Home); err != nil {
		return err
	}
	if a.durations, err = a.Settings.durations(); err != nil {
		return err
	}
	if a.options, err = a.Settings.browserOptions(a.Paths, a.durations); err != nil {
		return err
	}
	return checkToolsets(a.Settings.Tools)
}

// readFolders denies tools access to every file that the server loads or stores, wherever the owner has put it.
func (a *App) readFolders() (err error) {
	p := a.Paths
	private := append(a.Policy.Files(), expandHome(a.Settings.Screening), expandHome(a.Settings.LogFile), savedPathsFile(),
		p.ConfigFile(), p.Allowed(), p.screening(), p.Providers(), p.sites(), p.Conventions(), p.retention(),
		p.Profiles(), p.Audit(), p.Handoffs(), p.Database(), p.Database()+"-wal", p.Database()+"-shm", filepath.Join(p.Data, "owners"))
	a.folders.Artifacts = p.Artifacts()
	for _, path := range private {
		if path == "" {
			continue
		}
		if path, err = filepath.Abs(path); err != nil {
			return err
		}
		a.folders.Private = append(a.folders.Private, path)
	}
	a.folders.Allowed, err = a.Settings.allowedDirs()
	return err
}

func (a *App) loadProviders() (err error) {
	if a.Catalogue, err = providers.Load(a.Paths.Providers()); err != nil {
		return err
	}
	for _, given := range a.Settings.Providers {
		id, address, ok := strings.Cut(given, "=")
		if !ok {
			return fmt.Errorf("--provider %q: want ID=URL, such as local=http://127.0.0.1:8080/", given)
		}
		if err := a.Catalogue.AddURL(id, address); err != nil {
			return fmt.Errorf("--provider: %w", err)
		}
	}
	return nil
}

func (a *App) loadPolicy() error {
	granted, err := readAllowed(a.Paths.Allowed())
	if err != nil {
		return err
	}
	a.granted = granted
	if a.options.Connect != nil {
		a.Settings.warnOfIgnoredOptions()
	}
	a.Policy, err = policy.New(a.policyConfig(granted))
	return err
}

func (a *App) policyConfig(granted allowed) policy.Config {
	config := policy.Config{Policy: expandHome(a.Settings.Policy), AllowDomains: slices.Clone(a.Settings.AllowDomains), Granted: withHosts(nil, granted.Sites)}
	config.Apps = a.apps.Names()
	for _, path := range a.Settings.Rego {
		config.Rego = append(config.Rego, expandHome(path))
	}
	for _, site := range a.Catalogue.All() {
		more := granted.Providers[site.ID]
		config.Sites = append(config.Sites, policy.Site{
			ID: site.ID, Pages: site.Hosts.Pages, Resources: withHosts(site.Hosts.Resources, more.Resources), SignIn: withHosts(site.Hosts.SignIn, more.SignIn),
		})
	}
	// A site named on the command line stays allowed under a file's only_domains.
	for _, given := range a.Settings.Providers {
		id, _, _ := strings.Cut(given, "=")
		if site, err := a.Catalogue.Get(id); err == nil {
			config.AllowDomains = append(config.AllowDomains, site.Hosts.Pages...)
		}
	}
	if a.options.Connect != nil {
		config.Browser = a.options.Connect.Origin()
	}
	if a.endpoint != nil {
		config.Model = a.endpoint.Origin()
	}
	return config
}

func (a *App) buildServices() (err error) {
	rules := expandHome(a.Settings.Screening)
	if _, err := os.Stat(a.Paths.screening()); rules == "" && !errors.Is(err, fs.ErrNotExist) {
		rules = a.Paths.screening()
	}
	if a.Screen, err = screening.New(screening.Config{File: rules}); err != nil {
		return err
	}
	if a.log, err = audit.Open(a.Paths.Audit()); err != nil {
		return err
	}
	a.Guard = guard.New(a.Policy, a.log)
	a.Store = store.New(a.Paths.Database())
	a.options.KnownHosts = a.knownHosts()
	a.Browser = browser.NewSource(a.options, a.Guard)
	a.views = liveview.New(liveview.Options{Dir: a.Paths.Handoffs(), Notify: a.Settings.Notify, Shield: a.Browser.Shield})
	a.Pool = session.NewPool(session.Options{
		Browsers: a.Browser, Views: a.views, MaxSessions: a.Settings.MaxSessions,
		IdleTimeout: a.durations.idle, HandoffTimeout: a.durations.handoff, Captures: a.Settings.hasToolset("debug"),
	})
	a.Workspace = a.Pool.Local()
	a.work = work.NewManager()
	a.prompts = prompt.NewManager(a.work, a.Store, a.Screen, prompt.Conventions(a.Paths.Conventions()))
	a.Registry = call.NewRegistry(a.Guard, a.Screen, a.tools()...)
	return nil
}

// Site returns a provider's manifest, with the owner's settings applied.
func (a *App) Site(name string) (providers.Manifest, error) {
	site, err := a.Catalogue.Get(name)
	if err != nil {
		return site, fault.New(fault.InvalidArgument, "%v", err)
	}
	if a.Settings.MinInterval != "" {
		site.MinInterval = a.durations.minInterval
	}
	return site, nil
}

// Call runs a tool for a CLI command, through the same registry and guard as for any client.
func (a *App) Call(ctx context.Context, tool string, args map[string]any, progress func(string)) call.Reply {
	encoded, _ := json.Marshal(args) // strings, numbers and lists of them always encode
	client := call.Client{Name: "cli", Workspaces: a.Workspace, Whole: true, Progress: progress, Ask: terminal.Confirm}
	return a.Registry.Call(ctx, client, call.Prefix+tool, encoded)
}

// Login opens a provider's page in the profile, as an ordinary browser, until the human closes it.
func (a *App) Login(ctx context.Context, site providers.Manifest, opened func(browserName string)) error {
	scope := a.Guard.Begin("login", guard.Caller{Client: "cli", Ask: terminal.Confirm})
	err := scope.Require(ctx, policy.Request{Operation: policy.ControlSession, Provider: site.ID})
	if err == nil && a.Settings.Home == "" {
		err = a.Paths.save()
	}
	if err == nil {
		err = launch.Login(ctx, a.options.Options, strings.ReplaceAll(site.URL, "{query}", ""), opened)
	}
	scope.End(guard.OutcomeOf(err))
	return err
}

// Close stops all work and the browser. It returns once the browser has saved its profile and exited.
func (a *App) Close() error {
	a.work.Close()
	a.views.Close()
	a.Browser.Close()
	a.apps.Close()
	a.Pool.Close()
	return errors.Join(a.Store.Close(), a.log.Close())
}
