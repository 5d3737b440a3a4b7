// Package app reads the owner's settings and wires the product together.
package app

import (
	"cmp"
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
	"sync/atomic"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/electron"
	"github.com/webpuppet/webpuppet/internal/browser/launch"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/human/liveview"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/signins"
	"github.com/webpuppet/webpuppet/internal/steps"
	"github.com/webpuppet/webpuppet/internal/task"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

// App is the product as one client has it, ready for calls. It starts no browser until one is needed.
type App struct {
	Origin
	Catalogue *providers.Catalogue
	Guard     *guard.Guard
	Screen    *screening.Screen
	Browser   *browser.Source
	Pool      *session.Pool
	// Workspace belongs to the stdio client, or to the CLI command that is running.
	Workspace *session.Workspace
	Registry  *call.Registry
	*Shared

	durations durations
	apps      *electron.Apps
	options   browser.Options
	folders   guard.Folders
	model     *task.Model
	endpoint  *task.Endpoint
	rules     loadedRules
	// name is what the client last called itself.
	name atomic.Pointer[string]

	retentionRecorded func() error
}

// New checks every setting and every file that the owner wrote. The caller must Close the app.
func New(s Settings) (*App, error) {
	origin, err := originOf(s)
	if err != nil {
		return nil, err
	}
	return build(origin, nil, nil)
}

// build makes an app of its own Shared if it is given none.
func build(origin Origin, shared *Shared, lastGood RuleFiles) (*App, error) {
	a := &App{Origin: origin, Shared: shared}
	a.retentionRecorded = sync.OnceValue(a.recordRetention)
	for _, step := range []func() error{a.parseValues, a.readApps, func() error { return a.loadRules(lastGood) }, a.readFolders, a.buildServices} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *App) parseValues() (err error) {
	if a.durations, err = a.Settings.durations(); err != nil {
		return err
	}
	if a.options, err = a.browserOptions(a.durations); err != nil {
		return err
	}
	return checkToolsets(a.Settings.Tools)
}

// readFolders denies tools access to every file that the server loads or stores, wherever the owner has put it.
func (a *App) readFolders() (err error) {
	p := a.Paths
	private := []string{a.resolve(a.Settings.Screening), a.resolve(a.Settings.LogFile), savedPathsFile(), p.Hosts(),
		p.ConfigFile(), p.Allowed(), p.screening(), p.Providers(), p.sites(), p.Conventions(), p.retention(),
		p.Profiles(), p.SignIns(), p.Secrets(), p.Audit(), p.Handoffs(), p.Database(), p.Database() + "-wal", p.Database() + "-shm", filepath.Join(p.Data, "owners")}
	a.folders.Artifacts, a.folders.Private = p.Artifacts(), slices.DeleteFunc(private, func(path string) bool { return path == "" })
	a.folders.Rules = func() []string { return a.Policy().Files() }
	a.folders.Allowed, err = a.allowedDirs()
	return err
}

func (a *App) buildServices() (err error) {
	rules := a.resolve(a.Settings.Screening)
	if _, err := os.Stat(a.Paths.screening()); rules == "" && !errors.Is(err, fs.ErrNotExist) {
		rules = a.Paths.screening()
	}
	if a.Screen, err = screening.New(screening.Config{File: rules}); err != nil {
		return err
	}
	if a.Shared == nil {
		if a.Shared, err = newShared(a.Paths); err != nil {
			return err
		}
	}
	a.Guard = guard.New(a.rules.first, a.log)
	a.Guard.Vault, a.options.SignIns = &secrets.Vault{Path: a.Paths.Secrets()}, signins.Of(a.Paths.SignIns(), a.Settings.Profile)
	a.options.KnownHosts, a.options.Client = a.knownHosts, a.describeClient
	a.options.NeedsHuman = func() bool { return a.Pool.Count().Waits > 0 }
	a.Browser = browser.NewSource(a.options, a.Guard, a.slot)
	views := &liveview.Views{Web: a.web, Notify: a.Settings.Notify, Waiting: a.openToOwner}
	pool := session.Options{
		Browsers: a.Browser, Views: views, MaxSessions: a.Settings.MaxSessions, MaxPrompts: maxPrompts, SignIns: a.options.SignIns,
		IdleTimeout: a.durations.idle, HandoffTimeout: a.durations.handoff, Captures: a.Settings.hasToolset("debug"),
	}
	if a.hosted {
		pool.MaxPrompts, pool.LocalID, pool.IsConnected = maxHostedPrompts, a.ID, a.isConnected
	}
	a.Pool = session.NewPool(pool)
	a.Workspace = a.Pool.Local()
	a.Registry = call.NewRegistry(a.Guard, a.Screen, a.tools()...)
	a.Registry.Before = a.beforeCall
	a.Registry.Queue = func(ctx context.Context, c *call.Call, waitsFor string, run call.Runner) (*call.Result, error) {
		return steps.Queue(ctx, a.work, c, waitsFor, run)
	}
	a.Registry.Detach = func(ctx context.Context, c *call.Call, p *call.Pending, first *human.Request) (*call.Result, error) {
		return steps.Detach(ctx, a.work, c, p, first)
	}
	a.clients.Store(a, true)
	return nil
}

// A host has a bound on its tabs, so its clients' further prompts can wait.
const maxPrompts, maxHostedPrompts = 32, 256

func (a *App) clientName() string { return *cmp.Or(a.name.Load(), new("")) }

// describeClient quotes the name, which the client chose.
func (a *App) describeClient() string {
	if !a.isConnected(a.ID) {
		return fmt.Sprintf("the client %q, which has closed,", a.clientName())
	}
	return fmt.Sprintf("the client %q (pid %d)", a.clientName(), a.PID)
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

// Call runs a tool in this process, for a command that needs its own browser.
func (a *App) Call(ctx context.Context, tool string, args map[string]any) call.Reply {
	encoded, _ := json.Marshal(args) // strings, numbers and lists of them always encode
	return a.Registry.Call(ctx, a.Command(nil), call.Prefix+tool, encoded)
}

// Command is the client that a CLI command is.
func (a *App) Command(progress func(string)) call.Client {
	return call.Client{Name: "cli", Workspaces: a.Workspace, Whole: true, Progress: progress, Ask: human.AskAtTerminal}
}

// LoginSite returns the provider of that name, or else a site with no name of its own that begins at that address.
func (a *App) LoginSite(given string) (providers.Manifest, error) {
	site, unknown := a.Site(given)
	if unknown == nil || !strings.ContainsAny(given, ".:/") {
		return site, unknown
	}
	address, err := call.CanonicalURL(given)
	if err == nil && weburl.Origin(address) == "" {
		err = fmt.Errorf("%q is neither a provider nor an http or https address", given)
	}
	site, _ = a.Catalogue.ForURL(address)
	site.URL, site.Name = address, cmp.Or(site.Name, weburl.HostPort(address))
	return site, err
}

// Login opens a site's page in the profile, as an ordinary browser, until the human closes it.
func (a *App) Login(ctx context.Context, site providers.Manifest, opened func(browserName string)) error {
	scope := a.Guard.Begin("login", guard.Caller{Client: "cli", Ask: human.AskAtTerminal})
	open := policy.Request{Operation: policy.Navigate, URL: strings.ReplaceAll(site.URL, "{query}", ""), Provider: site.ID}
	err := scope.Require(ctx, policy.Request{Operation: policy.ControlSession, Provider: site.ID})
	if signIn := (policy.Request{Operation: policy.SignIn, URL: open.URL}); err == nil && site.ID == "" {
		if scope.Evaluate(ctx, signIn).Allowed {
			open = signIn
		}
		err = scope.Require(ctx, open)
	}
	if err == nil && a.Settings.Home == "" {
		err = a.Paths.save()
	}
	if err == nil {
		err = launch.Login(ctx, a.options.Options, open.URL, opened)
	}
	if scope.End(guard.OutcomeOf(err)); err == nil {
		a.Pool.SignIns.Note(weburl.Origin(open.URL), site.ID, true)
	}
	return err
}

// Close stops the client's work, and the browser unless another uses it. It returns once that has saved its profile.
func (a *App) Close() error {
	if !a.hosted {
		a.StopWork()
	}
	a.Pool.StopRuns()
	for _, w := range a.Pool.Workspaces() {
		for _, pending := range w.Requests.Pending("") {
			pending.Cancel()
		}
	}
	a.Browser.Close()
	a.apps.Close()
	a.Pool.Close()
	a.Browser.Forget()
	if a.clients.Delete(a); a.hosted {
		return nil
	}
	return a.Shared.Close()
}
