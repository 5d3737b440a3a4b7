// Package doctor checks a set-up, and a provider's page, without sending anything.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/install"
	"github.com/webpuppet/webpuppet/internal/prompt"
	"github.com/webpuppet/webpuppet/internal/secrets"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/policy"
)

// Options says what to check beyond the set-up, and what to write.
type Options struct {
	Build         string
	Provider      string
	Conversation  string
	WriteManifest bool
	SavePage      string
	Forget        bool
}

type doctor struct {
	Options
	app      *app.App
	scope    *guard.Scope
	out      io.Writer
	problems int
}

// Run prints one line for each check, and returns an error if any failed. It loads the settings
// itself, as a fault in them is one of the things to report.
func Run(ctx context.Context, load func() (app.Settings, error), o Options, out io.Writer) error {
	d := &doctor{Options: o, out: out}
	d.report("ok", "version", "%s", o.Build)
	settings, err := load()
	if err != nil {
		d.badSettings(err)
	} else if err := d.checkServer(ctx, settings); err != nil {
		return err
	}
	d.checkClients(settings)
	if d.problems > 0 {
		return fmt.Errorf("%d of the checks failed", d.problems)
	}
	return nil
}

func (d *doctor) badSettings(err error) {
	d.report("FAIL", "settings", "%v", err)
	d.report("-", "browser", "not tried: the server does not start until that is mended")
}

// checkServer reports problems with the set-up as failed checks, and returns any other error.
func (d *doctor) checkServer(ctx context.Context, settings app.Settings) (err error) {
	paths, err := app.PathsFor(settings.Home)
	if err != nil || !d.checkFolders(paths) {
		return err
	}
	if d.app, err = app.New(settings); err != nil {
		d.badSettings(err)
		return nil
	}
	d.scope = d.app.Guard.Begin("doctor", guard.Caller{Client: "cli", Ask: human.AskAtTerminal})
	defer func() {
		outcome := err
		if outcome == nil && d.problems > 0 {
			outcome = errors.New("a check failed")
		}
		d.scope.End(guard.OutcomeOf(outcome))
		err = errors.Join(err, d.app.Close())
	}()
	if err := d.checkOptions(); err != nil {
		return err
	}
	d.report("ok", "settings", "yours go in %s", paths.ConfigFile())
	d.report("ok", "policy", "%s", d.app.Policy().Name())
	d.report("ok", "providers", "%d; yours go in %s", len(d.app.Catalogue.All()), paths.Providers())
	d.check("database", d.app.Store.Check(ctx), paths.Database())
	if !d.check("audit", d.scope.Require(ctx, policy.Request{Operation: policy.ControlSession}), paths.Audit()) {
		return nil
	}
	if d.Forget {
		site, _ := d.app.Site(d.Provider) // it has been checked
		d.check("endings", prompt.Conventions(paths.Conventions()).Forget(site.ID), "dropped; the next whole answer teaches them again")
	}
	if p := d.checkBrowser(ctx); p != nil {
		defer p.Close()
		if d.Provider != "" {
			d.checkProvider(ctx, p)
		}
	}
	return nil
}

// checkOptions refuses another site's page, from which a wrong manifest would be written.
func (d *doctor) checkOptions() error {
	if d.Provider == "" {
		return nil
	}
	site, err := d.app.Site(d.Provider)
	if err != nil || d.Conversation == "" {
		return err
	}
	owner, _ := d.app.Catalogue.ForURL(d.Conversation)
	if !slices.ContainsFunc(owner.Hosts.Pages, func(host string) bool { return slices.Contains(site.Hosts.Pages, host) }) {
		return fmt.Errorf("--url is not a page of %s, which is at %s", site.ID, strings.Join(site.Hosts.Pages, ", "))
	}
	return nil
}

func (d *doctor) check(what string, err error, okText string) bool {
	if err != nil {
		d.report("FAIL", what, "%v", err)
	} else {
		d.report("ok", what, "%s", okText)
	}
	return err == nil
}

func (d *doctor) report(verdict, what, format string, args ...any) {
	if verdict == "FAIL" {
		d.problems++
	}
	text := fmt.Sprintf(format, args...)
	if verdict == "FAIL" { // an error may quote the owner's settings
		text = secrets.Redact(strings.ReplaceAll(text, "\n", "; "))
	}
	_, _ = fmt.Fprintf(d.out, "%-5s %-15s %s\n", verdict, what, terminal.Line(text))
}

func (d *doctor) checkFolders(paths app.Paths) bool {
	for _, dir := range []string{paths.Data, paths.Profiles(), paths.Audit(), paths.Artifacts(), paths.Handoffs()} {
		if err := tryWriting(dir); err != nil {
			d.report("FAIL", "folders", "%v; make it a folder of yours (a run under sudo leaves root's behind), or choose another with --home", err)
			return false
		}
	}
	d.report("ok", "folders", "%s can be written", paths.Data)
	return true
}

// tryWriting tries the nearest part of the path that exists, since the rest is made on first use.
func tryWriting(dir string) error {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return tryWriting(filepath.Dir(dir))
	}
	probe, err := os.CreateTemp(dir, ".doctor-*")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s cannot be written: %w", dir, failure.Err)
	}
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// projectConfig is where VS Code looks in the folder that it has open.
const projectConfig = ".vscode/mcp.json"

func (d *doctor) checkClients(settings app.Settings) {
	seen := false
	type place struct{ id, config string }
	var places []place
	for _, known := range install.Known() {
		places = append(places, place{id: known.ID})
	}
	if _, err := os.Stat(projectConfig); err == nil {
		places = append(places, place{"vscode", projectConfig})
	}
	for _, at := range places {
		client, err := install.Find(at.id, at.config)
		if err != nil {
			d.report("note", "clients", "not checked: %v", err)
			return
		}
		registered, findings := client.Examine(settings)
		for _, finding := range findings {
			d.report(map[bool]string{true: "FAIL", false: "note"}[finding.Fatal], client.ID, "%s", finding.Text)
		}
		if registered && len(findings) == 0 {
			d.report("ok", client.ID, "registered in %s", client.Config)
		}
		if path, current := client.InstalledSkill(); path != "" && !current && at.config == "" {
			d.report("note", client.ID, "%s is not this release's skill; `webpuppet-mcp install %s --skill` renews it", path, client.ID)
		}
		seen = seen || registered || len(findings) > 0
	}
	if !seen {
		d.report("note", "clients", "no client's user config has this server; `webpuppet-mcp install CLIENT` adds it")
	}
}
