package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/providers/adapter"
)

// mainParts are always reported, in this order; the others only when they match.
var mainParts = []string{"composer", "send", "file_input", "model_picker", "user_turn", "turn", "body", "finished", "result"}

// observer is an adapter.Owner that waits for nobody and lets nothing be sent.
type observer struct{ provider string }

func (observer) SafePoint(context.Context) error  { return nil }
func (observer) Report(adapter.Progress)          {}
func (observer) Submitting(context.Context, int) error { return errors.New("doctor sends nothing") }

func (o observer) HandOver(_ context.Context, wall intervention.Challenge) error {
	return fmt.Errorf("the page shows %s (%s); deal with it through `webpuppet-mcp login %s`", wall.Kind, wall.Reason, o.provider)
}

func (d *doctor) checkProvider(ctx context.Context, p *page.Page) {
	site, _ := d.app.Site(d.Provider)
	address := cmp.Or(d.Conversation, strings.ReplaceAll(site.URL, "{query}", ""))
	var report adapter.Inspection
	err := d.scope.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: address, Provider: site.ID})
	if err == nil {
		err = p.Govern(ctx, d.scope, site.ID)
	}
	if err == nil {
		report, err = adapter.Inspect(ctx, adapter.Job{Site: site, Page: p, Scope: d.scope, Owner: observer{site.ID}, Conversation: d.Conversation})
	}
	opened := d.check("page", err, p.Document().URL)
	if blocked := p.TakeBlocked(); len(blocked) > 0 {
		d.line("note", "blocked", "%s", gate.SumUpBlocked(blocked))
	}
	if !opened {
		return
	}
	known := selectorsOf(site)
	for _, name := range slices.Concat(mainParts, slices.DeleteFunc(slices.Sorted(maps.Keys(report.Parts)), func(n string) bool { return slices.Contains(mainParts, n) })) {
		d.reportPart(site, name, report.Parts[name], len(known[name]) > 0)
	}
	if d.SavePage != "" {
		d.check("saved page", os.WriteFile(d.SavePage, []byte(report.Scrubbed), 0o600), d.SavePage+", with its text blotted out; look through it before you share it")
	}
	if d.WriteManifest {
		written, err := d.writeOverride(site, known, report.Parts)
		d.check("manifest", err, written)
	}
}

func (d *doctor) reportPart(site providers.Manifest, name string, part adapter.Part, named bool) {
	for _, selector := range part.Invalid {
		d.line("FAIL", name, "%s is not a CSS selector", selector)
	}
	ofAnswer := slices.Contains([]string{"user_turn", "turn", "body", "finished"}, name)
	switch {
	case part.Selector != "":
		d.line("ok", name, "%s", part.Selector)
	case (name == "result") != (site.Kind == providers.Search), !slices.Contains(mainParts, name):
	case part.Found && named:
		d.line("DRIFT", name, "no selector matched; found by structure %s", part.Suggestion)
	case part.Found:
		d.line("ok", name, "found by structure %s", part.Suggestion)
	case ofAnswer && d.Conversation == "", site.NeedsConversation && d.Conversation == "":
		d.line("-", name, "not on this page; --url with a conversation's address checks it")
	case name == "composer", name == "result", name == "turn", name == "body":
		d.line("FAIL", name, "not found by any selector, nor by structure")
	case name == "send":
		d.line("note", name, "no send control found; Enter will be used")
	case named:
		d.line("DRIFT", name, "not found")
	}
}

func selectorsOf(site providers.Manifest) (byPart map[string][]string) {
	encoded, _ := yaml.Marshal(site.Selectors) // a struct of string lists
	_ = yaml.Unmarshal(encoded, &byPart)
	return byPart
}

// writeOverride puts each suggestion ahead of the selectors in force. It never replaces a file of the owner's.
func (d *doctor) writeOverride(site providers.Manifest, known map[string][]string, parts map[string]adapter.Part) (string, error) {
	override := struct {
		Version   int                 `yaml:"version"`
		ID        string              `yaml:"id"`
		URL       string              `yaml:"url"`
		Selectors map[string][]string `yaml:"selectors"`
	}{1, site.ID, site.URL, map[string][]string{}}
	for name, part := range parts {
		if part.Suggestion != "" {
			override.Selectors[name] = append([]string{part.Suggestion}, known[name]...)
		}
	}
	if len(override.Selectors) == 0 {
		return "nothing to override", nil
	}
	text, err := yaml.Marshal(override)
	if err == nil {
		err = os.MkdirAll(d.app.Paths.Providers(), 0o700)
	}
	if err != nil {
		return "", err
	}
	// Manifests are read in order of name, and each of these sorts after the one before.
	for name := site.ID; ; name += "_doctor" {
		path := filepath.Join(d.app.Paths.Providers(), name+".yaml")
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			return "wrote " + path, os.WriteFile(path, text, 0o600)
		} else if err != nil {
			return "", err
		}
	}
}
