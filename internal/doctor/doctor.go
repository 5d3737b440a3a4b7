// Package doctor checks a set-up, and a provider's page, without sending anything.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/internal/terminal"
	"github.com/webpuppet/webpuppet/policy"
)

// Options says what to check beyond the set-up, and what to write.
type Options struct {
	Provider      string
	Conversation  string
	WriteManifest bool
	SavePage      string
}

type doctor struct {
	Options
	app      *app.App
	scope    *gate.Scope
	out      io.Writer
	problems int
}

// Run prints one line for each check, and returns an error if any failed.
func Run(ctx context.Context, a *app.App, o Options, out io.Writer) (err error) {
	d := &doctor{Options: o, app: a, scope: a.Gate.Begin("doctor", gate.Caller{Client: "cli", Ask: terminal.Confirm}), out: out}
	defer func() { d.scope.End(gate.OutcomeOf(err)) }()
	if err := d.checkOptions(); err != nil {
		return err
	}
	d.line("ok", "policy", "%s", a.Guard.Name())
	d.line("ok", "providers", "%d; yours go in %s", len(a.Catalogue.All()), a.Paths.Providers())
	if d.check("audit", d.scope.Admit(ctx, policy.Request{Operation: policy.ControlSession}), a.Paths.Audit()) {
		if p := d.checkBrowser(ctx); p != nil {
			defer p.Close()
			if o.Provider != "" {
				d.checkProvider(ctx, p)
			}
		}
	}
	if d.problems > 0 {
		return fmt.Errorf("%d of the checks failed", d.problems)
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

func (d *doctor) checkBrowser(ctx context.Context) *page.Page {
	p, err := d.app.Workspace.OpenPage(ctx)
	status := d.app.Browser.Status()
	mode := map[bool]string{true: "headless", false: "with a window"}[status.Headless]
	if !d.check("browser", err, fmt.Sprintf("%s (%s) starts %s", status.Name, status.Version, mode)) {
		return nil
	}
	d.line("ok", "profile", "%s, in %s", status.Profile, d.app.Paths.Profiles())
	return p
}

func (d *doctor) check(what string, err error, fine string) bool {
	if err != nil {
		d.line("FAIL", what, "%v", err)
	} else {
		d.line("ok", what, "%s", fine)
	}
	return err == nil
}

func (d *doctor) line(verdict, what, format string, args ...any) {
	if verdict == "FAIL" {
		d.problems++
	}
	_, _ = fmt.Fprintf(d.out, "%-5s %-15s %s\n", verdict, what, terminal.Line(fmt.Sprintf(format, args...)))
}
