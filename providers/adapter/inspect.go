package adapter

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

// Part says how one part of a page was found.
type Part struct {
	Found bool
	// Selector is the manifest's selector that matched. If it is empty and Found is set, structure
	// found the part, and Suggestion is a selector for it.
	Selector, Suggestion string
	// Invalid lists the manifest's selectors that the browser cannot parse.
	Invalid []string
}

// Inspection is the state of a provider's page.
type Inspection struct {
	Parts map[string]Part // by manifest key
	// Typed says that text was put in the composer, and removed again, to reveal the send control.
	Typed bool
	// Scrubbed is the page's markup without its text.
	Scrubbed string
}

// Inspect opens the job's page and looks for each part. It sends nothing.
func Inspect(ctx context.Context, job Job) (Inspection, error) {
	e := newEngine(job)
	var (
		report Inspection
		err    error
	)
	if e.Site.Kind == providers.Search || e.Site.NeedsConversation && e.Conversation == "" {
		_, err = e.openAndWait(ctx, cmp.Or(e.Conversation, strings.ReplaceAll(e.Site.URL, "{query}", "data")), func(waited time.Duration) (bool, error) {
			return waited > time.Second && e.Page.Document().Fetching == 0, nil
		})
	} else if err = e.openComposer(ctx); fault.Is(err, fault.ProviderChanged) {
		err = nil // the report says so
	}
	if err == nil {
		err = e.Page.Require(ctx, e.Scope, policy.ReadContent)
	}
	if err != nil {
		return report, err
	}
	if report.Typed = e.typeProbe(ctx); report.Typed {
		defer e.removePrompt(ctx)
	}
	if err := e.query(ctx, "inspectParts", &report.Parts, e.composer.Handle); err != nil {
		return report, err
	}
	return report, e.query(ctx, "scrubbedPage", &report.Scrubbed)
}

// typeProbe types a word to reveal the send control. It leaves the user's draft alone, which does that just as well.
func (e *engine) typeProbe(ctx context.Context) bool {
	if e.composer.Handle == 0 {
		return false
	}
	if draft, err := e.composerText(ctx); err != nil || strings.TrimSpace(draft) != "" || e.actor.AdmitPage(ctx, policy.SendPrompt) != nil {
		return false
	}
	e.Prompt = "test"
	if e.fill(ctx) == nil {
		_, _ = e.awaitSend(ctx, time.Second)
	}
	return true
}
