package adapter

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/ending"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/providers"
	"github.com/webpuppet/webpuppet/screening"
)

// reply is an answer as read, with what the page showed at that moment.
type reply struct {
	Observation *ending.Page
	Content     screening.Page
	Citations   []Citation
	Artifacts   []Artifact
	LeftOut     map[string]int
	Candidates  int
}

func (e *engine) readReply(ctx context.Context, x *exchange) (r reply, err error) {
	if err := e.revealClosedRoots(ctx); err != nil {
		return r, err
	}
	if err := e.frame.Observe(ctx, "readReply", &r, x.unanchored); err != nil {
		return r, err
	}
	return r, e.admitRead(ctx, r.Content.URL)
}

func (e *engine) keep(r reply) {
	e.answer.Content, e.answer.Citations, e.answer.Artifacts, e.answer.LeftOut = r.Content, r.Citations, r.Artifacts, r.LeftOut
	if r.Candidates > 0 {
		e.note("The site gave %d candidate answers, each under its heading here, and none was picked.", r.Candidates)
	}
	if r.Observation != nil && r.Observation.BackgroundWork && len(e.Site.Selectors.ResearchReport) == 0 {
		e.note("The site does this work in a frame, which is not read. The text is only what stands beside it.")
	}
	if r.Observation != nil && r.Observation.Choices {
		e.note("The site offers the items of the closing list as buttons, and none was pressed. Reply in the same conversation to choose.")
	}
}

// collect reads the answer, and reports false if the page has changed since it was judged.
func (e *engine) collect(ctx context.Context, x *exchange) (bool, error) {
	r, err := e.readReply(ctx, x)
	if err != nil || r.Observation == nil || r.Observation.Digest != x.Page.Digest || !slices.Equal(r.Observation.Signs, x.Page.Signs) || r.Observation.Approval != "" || r.Observation.Offer != x.Page.Offer {
		return false, err
	}
	e.keep(r)
	selectors := e.Site.Selectors
	e.recordDrift("turn", selectors.Turn, x.Page.TurnSelector)
	if x.Page.Chars > 0 {
		e.recordDrift("body", selectors.Body, x.Page.BodySelector)
	}
	return true, nil
}

// keepPartial keeps whatever part of the answer has appeared, and tidies the composer. Once Send has
// been pressed, no failure may read as if nothing had been sent.
func (e *engine) keepPartial(ctx context.Context, x *exchange, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if challenge, err := e.Page.Challenge(ctx, e.Site); err == nil && !e.Page.Document().SignIn && (x.Page.Anchored || x.Traffic.FromPrompt) && !x.Empty() {
		if r, err := e.readReply(ctx, x); err == nil {
			e.keep(r)
		}
	} else if text, err := e.composerText(ctx); err == nil && !challenge.Found() && !x.Reading && sameWords(text, e.Prompt) {
		e.removePrompt(ctx)
	}
	_ = e.run(ctx, "endWatch", nil)
	failure := fault.From(cause)
	switch {
	case x.Reading, failure.Code == fault.Unconfirmed, failure.Code == fault.ProviderError, failure.Code == fault.ProviderChanged:
	case x.Confirmed:
		failure.Text += "; the prompt had been sent"
	default:
		failure.Text += "; the prompt may have been sent"
	}
	return failure
}

func (e *engine) readLast(ctx context.Context) error {
	// An answer that is still being written may resume on a request that the page makes as it loads.
	x := e.newExchange(fmt.Appendf(nil, `{"copies": %d}`, e.Copies), true)
	defer x.traffic.Stop()
	if err := e.openConversation(ctx); err != nil {
		return err
	}
	if err := e.query(ctx, "resumeWatch", nil, e.Prompt, x.baseline); err != nil {
		return err
	}
	return e.await(ctx, x)
}

func (e *engine) openConversation(ctx context.Context) error {
	_, err := e.openAndWait(ctx, e.Conversation, func(time.Duration) (bool, error) { return e.Page.Document().Status < 400, nil })
	if err == nil {
		err = e.settle(ctx)
	}
	e.answer.Notes = nil
	return err
}

// ConversationURL is the address at which the page's conversation can be opened again, or empty while it has none. Any
// address that the site has moved to since sentFrom counts, because sites change their URL schemes. If the manifest
// has no pattern for conversations, the current address counts.
func ConversationURL(site providers.Manifest, p *dom.Page, sentFrom string) string {
	switch d := p.Document(); {
	case site.Kind == providers.Search, d.SignIn, d.Status == 0, site.IsThrowaway(d.URL):
	case site.Conversation == "", site.IsConversation(d.URL):
		return d.URL
	case sentFrom != "" && d.URL != sentFrom && d.URL != site.URL && !dom.IsSignInAddress(site, d.URL):
		return d.URL
	}
	return ""
}

// hasLeftConversation reports whether a page that was opened at a conversation's address has gone
// elsewhere. An address that keeps its id is the same conversation under a new scheme.
func (e *engine) hasLeftConversation() bool {
	now := e.Page.Document().URL
	asked, err := url.Parse(e.Conversation)
	if err != nil || e.Site.Conversation == "" || now == e.Conversation || e.Site.IsConversation(now) {
		return false
	}
	shown, _, _ := strings.Cut(now, "?")
	id := path.Base(asked.Path)
	return len(id) < 6 || !strings.Contains(shown, id)
}
