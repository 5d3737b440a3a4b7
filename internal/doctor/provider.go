package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/app"
	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/human"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

// mainParts are always reported, in this order; the others only when they match.
var mainParts = []string{"composer", "send", "file_input", "model_picker", "user_turn", "turn", "body", "finished", "result"}

// observer is an adapter.Owner that waits for nobody and lets nothing be sent.
type observer struct{ provider string }

func (observer) Report(adapter.Progress)               {}
func (observer) Unconfirmed(*adapter.Answer, bool)     {}
func (observer) Superseded() bool                      { return false }
func (observer) Submitting(context.Context, int) error { return errors.New("doctor sends nothing") }

func (o observer) HandOver(_ context.Context, challenge intervention.Challenge, _ dom.Goal) error {
	return challengeError{challenge, o.provider}
}

// challengeError reports a page that needs the human.
type challengeError struct {
	intervention.Challenge
	provider string
}

func (w challengeError) Error() string {
	return fmt.Sprintf("the page shows %s (%s); deal with it through `webpuppet-mcp login %s`", w.Kind, w.Reason, w.provider)
}

func (d *doctor) inspect(ctx context.Context, p *dom.Page, site providers.Manifest) (report adapter.Inspection, err error) {
	address := cmp.Or(d.Conversation, strings.ReplaceAll(site.URL, "{query}", ""))
	if err := d.scope.Require(ctx, policy.Request{Operation: policy.Navigate, URL: address, Provider: site.ID}); err != nil {
		return report, err
	}
	if err := p.SetScope(ctx, d.scope, site.ID, site.Stealth); err != nil {
		return report, err
	}
	return adapter.Inspect(ctx, adapter.Job{Site: site, Page: p, Scope: d.scope, Owner: observer{site.ID}, Conversation: d.Conversation})
}

func (d *doctor) checkProvider(ctx context.Context, p *dom.Page) {
	site, _ := d.app.Site(d.Provider)
	report, err := d.inspect(ctx, p, site)
	opened := d.check("page", err, p.Document().URL)
	if blocked := p.Refusals.Take(); len(blocked) > 0 {
		d.report("note", "blocked", "%s", guard.SummarizeBlocked(blocked))
	}
	if !opened {
		return
	}
	known := selectorsOf(site)
	for _, name := range slices.Concat(mainParts, slices.DeleteFunc(slices.Sorted(maps.Keys(report.Parts)), func(n string) bool { return slices.Contains(mainParts, n) })) {
		d.reportPart(site, name, report.Parts[name], len(known[name]) > 0, report.Parts["composer"].Found)
	}
	if d.SavePage != "" {
		d.check("saved page", os.WriteFile(d.SavePage, []byte(report.Scrubbed), 0o600), d.SavePage+", with its text blotted out; look through it before you share it")
	}
	if d.WriteManifest {
		written, err := d.writeOverride(site, repairedSelectors(known, report.Parts))
		d.check("manifest", err, written)
	}
}

func (d *doctor) reportPart(site providers.Manifest, name string, part adapter.Part, named, hasComposer bool) {
	for _, selector := range part.Invalid {
		d.report("FAIL", name, "%s is not a CSS selector", selector)
	}
	ofAnswer := slices.Contains([]string{"user_turn", "turn", "body", "finished"}, name)
	switch {
	case part.Selector != "":
		d.report("ok", name, "%s", part.Selector)
	case (name == "result") != (site.Kind == providers.Search), !slices.Contains(mainParts, name):
	case part.Found && named:
		d.report("DRIFT", name, "no selector matched; %s", byStructure(part))
	case part.Found:
		d.report("ok", name, "%s", byStructure(part))
	case ofAnswer && d.Conversation == "", site.NeedsConversation && d.Conversation == "":
		d.report("-", name, "not on this page; --url with a conversation's address checks it")
	case name == "composer", name == "result", name == "turn", name == "body":
		d.report("FAIL", name, "not found by any selector, nor by structure")
	case name == "send" && !hasComposer:
	case name == "send":
		d.report("note", name, "no send control found; Enter will be used")
	case named && name == "file_input" && len(site.Selectors.FileButton) > 0:
	case named:
		d.report("DRIFT", name, "no selector matched, and structure did not find it")
	}
}

func byStructure(part adapter.Part) string {
	if part.Suggestion == "" {
		return "found by structure, with no name that would last"
	}
	return "found by structure as " + part.Suggestion
}

func selectorsOf(site providers.Manifest) (byPart map[string][]string) {
	encoded, _ := yaml.Marshal(site.Selectors) // a struct of string lists
	_ = yaml.Unmarshal(encoded, &byPart)
	return byPart
}

// ConfirmSignIn opens a site's page as the server would, and says what it found. It fails only
// if the page still asks for a sign-in.
func ConfirmSignIn(ctx context.Context, a *app.App, site providers.Manifest) (verdict string, err error) {
	d := &doctor{app: a, scope: a.Guard.Begin("login", guard.Caller{Client: "cli", Ask: human.AskAtTerminal})}
	defer func() { d.scope.End(guard.OutcomeOf(err)) }()
	p, err := a.Workspace.OpenPage(ctx)
	if err == nil {
		defer p.Close()
		err = d.openSignedIn(ctx, p, site)
	}
	var challenge challengeError
	switch {
	case errors.As(err, &challenge) && challenge.SignsIn():
		a.Pool.SignIns.Note(weburl.Origin(site.URL), site.ID, false)
		return "", fmt.Errorf("not signed in: %s still shows %s; run this again, and quit the browser only once you are signed in", site.Name, challenge.Kind)
	case err != nil:
		return fmt.Sprintf("The sign-in could not be confirmed: %v", err), nil
	}
	return fmt.Sprintf("Confirmed: %s opens under the server without asking you to sign in.", site.Name), nil
}

// openSignedIn fails unless a provider shows its composer, or any other site its page, with no challenge.
func (d *doctor) openSignedIn(ctx context.Context, p *dom.Page, site providers.Manifest) error {
	if site.ID != "" {
		report, err := d.inspect(ctx, p, site)
		if err == nil && site.Kind != providers.Search && !site.NeedsConversation && !report.Parts["composer"].Found {
			return errors.New("the page has no prompt box")
		}
		return err
	}
	admission, err := d.scope.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: site.URL})
	if err == nil {
		err = errors.Join(p.SetScope(ctx, d.scope, "", false), p.Navigate(ctx, admission))
	}
	if err != nil {
		return err
	}
	p.AwaitData(ctx, 2*time.Second)
	switch challenge, err := p.PersistentChallenge(ctx, site); {
	case err != nil:
		return err
	case challenge.Found():
		return challengeError{challenge, site.URL}
	case p.Document().Status >= http.StatusBadRequest:
		return fmt.Errorf("the site answered HTTP %d", p.Document().Status)
	}
	return nil
}
