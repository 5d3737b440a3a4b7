package adapter

import (
	"context"
	"fmt"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

// reply is an answer as read, with the look that goes with it.
type reply struct {
	Look      *look
	Content   screening.Page
	Citations []Citation
	Artifacts []Artifact
}

func (e *engine) readReply(ctx context.Context, x *exchange) (r reply, err error) {
	if err := e.Page.Look(ctx, scripts, "readReply", &r, x.unanchored); err != nil {
		return r, err
	}
	return r, e.Page.AdmitAt(ctx, e.Scope, policy.ReadResponse, r.Content.URL)
}

func (e *engine) keep(r reply) {
	e.answer.Content, e.answer.Citations, e.answer.Artifacts = r.Content, r.Citations, r.Artifacts
}

// collect reads the answer, and reports false if the page has changed since it was judged whole.
func (e *engine) collect(ctx context.Context, x *exchange) (bool, error) {
	r, err := e.readReply(ctx, x)
	if err != nil || r.Look == nil || r.Look.Digest != x.Digest || r.Look.Busy {
		return false, err
	}
	if !x.Reading && lacksCode(r.Content.HTML, x.traffic.Feeds()) {
		if x.quiet > codePatience {
			return false, fault.New(fault.ProviderError, "%s sent a whole code block, but its page shows only a part of it", e.Site.Name).
				Try("webpuppet_result with the conversation_url loads the answer again")
		}
		return false, nil
	}
	e.keep(r)
	_ = e.run(ctx, "endWatch", nil)
	selectors := e.Site.Selectors
	e.drifted("turn", selectors.Turn, x.TurnSelector)
	if x.Chars > 0 {
		e.drifted("body", selectors.Body, x.BodySelector)
	}
	if x.Marker != markerHere {
		e.drifted("finished", selectors.Finished, "")
	}
	if x.unproven() {
		e.note("The site gave no sign that the answer had ended, so it was taken after %s without a change.", x.quiet.Round(time.Second))
	}
	if x.Reading && x.HasMarker && x.Marker != markerHere && !x.barred() {
		e.note("The site does not mark this answer as finished; this is what the page showed.")
	}
	if x.net.Progress == behind && x.net.Missing > 200 {
		e.note("The site's stream held more text than its page showed; this is what the page showed.")
	}
	return true, nil
}

// salvage keeps whatever part of the answer has appeared, and tidies the composer. Once Send has
// been pressed, no failure may read as if nothing had been sent.
func (e *engine) salvage(ctx context.Context, x *exchange, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if wall, err := e.Page.Challenge(ctx, e.Site); err == nil && !e.Page.Document().SignIn && (x.Anchored || x.net.FromPrompt) && !x.empty() {
		if r, err := e.readReply(ctx, x); err == nil {
			e.keep(r)
		}
	} else if held, err := e.held(ctx); err == nil && !wall.Found() && !x.Reading && sameWords(held, e.Prompt) {
		e.withdraw(ctx)
	}
	_ = e.run(ctx, "endWatch", nil)
	failure := fault.From(cause)
	switch {
	case x.Reading, failure.Code == fault.Unconfirmed, failure.Code == fault.ProviderError, failure.Code == fault.ProviderChanged:
	case x.confirmed:
		failure.Text += "; the prompt had been sent"
	default:
		failure.Text += "; the prompt may have been sent"
	}
	return failure
}

func (e *engine) readLast(ctx context.Context) error {
	x := e.newExchange(fmt.Appendf(nil, `{"copies": %d}`, e.Copies))
	x.Reading, x.Recovering = true, e.Prompt != ""
	defer x.traffic.Stop()
	// An answer that is still being written may resume on a request that the page makes as it loads.
	if _, err := e.arrive(ctx, e.Conversation, func(time.Duration) (bool, error) { return e.Page.Document().Status < 400, nil }); err != nil {
		return err
	}
	if err := e.settle(ctx); err != nil {
		return err
	}
	e.answer.Notes = nil
	if err := e.look(ctx, "resumeWatch", nil, e.Prompt, x.baseline); err != nil {
		return err
	}
	return e.await(ctx, x)
}

func (e *engine) nothingToRead(x *exchange) error {
	switch {
	case e.Prompt != "" && !x.Anchored:
		return fault.New(fault.Interrupted, "the server stopped as the prompt was being sent, and the conversation does not show it: it may have been sent").
			Try("look at the conversation before asking again")
	case x.Anchored:
		return fault.New(fault.NotFound, "the last prompt of that conversation has no answer")
	case len(e.Site.Selectors.Turn) == 0:
		return fault.New(fault.NotFound, "the page at that address shows no answer")
	}
	return e.changed("turn", "the page shows no answer")
}
