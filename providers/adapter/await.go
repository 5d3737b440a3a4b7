package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/browser/traffic"
	"github.com/webpuppet/webpuppet/internal/ending"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/intervention"
)

const (
	challengeInterval = 400 * time.Millisecond
	// refreshInterval spaces the readings of an unconfirmed answer that has begun to grow again.
	refreshInterval = 500 * time.Millisecond
	// longestPause is between two looks at a page that has been silent for seconds.
	longestPause = 200 * time.Millisecond
)

// exchange is one prompt and its answer, from the moment of the send.
type exchange struct {
	*ending.Judge
	baseline json.RawMessage
	traffic  *traffic.Recorder

	conversation  string // its last known address
	document      int    // the generation of the one that the prompt was sent from
	began         time.Time
	lastChallenge time.Time
	unanchored    bool
	ignoredError  string // a banner that reads like an error, beside an answer that is whole
	// challenged says that no request which could carry the prompt had got through when a challenge came.
	challenged bool
	// earlierReport is the digest of the research report that the page showed at the send.
	earlierReport string
	// published is what the owner was last given of an unconfirmed answer.
	published struct {
		digest  string
		at      time.Time
		settled bool
	}
}

func (e *engine) newExchange(baseline json.RawMessage, reading bool) *exchange {
	return &exchange{
		Judge: ending.NewJudge(ending.Exchange{
			Site: e.Site.Name, Prompt: e.Prompt, AnswerRequest: e.Site.AnswerRequest, HasMarker: len(e.Site.Selectors.Finished) > 0,
			Reading: reading, Conventions: e.Conventions,
		}),
		baseline: baseline, traffic: traffic.Watch(e.Page.Tab), document: e.Page.Document().Generation, began: time.Now(),
	}
}

// await follows an exchange until its answer is whole, has failed, or has been watched for long enough. It clicks nothing.
func (e *engine) await(ctx context.Context, x *exchange) (err error) {
	defer func() {
		x.traffic.Stop()
		if err != nil && !errors.Is(err, errChallenged) {
			err = e.keepPartial(ctx, x, err)
		}
	}()
	for {
		started, heard, ended := time.Now(), x.traffic.Next(), x.traffic.NextEnd()
		verdict, err := e.observe(ctx, x)
		if err != nil {
			return err
		}
		if e.followsResearch(x) && (x.Page.Anchored || x.Reading) {
			return e.followResearch(ctx, x)
		}
		// A large page is polled less often, so that it has time to render.
		pause := max(pollInterval, min(time.Second, time.Since(started)))
		e.reportAnswer(x, verdict.WaitingFor)
		if done, err := e.act(ctx, x, verdict); done || err != nil {
			return err
		}
		if !x.Traffic.Open || pause > pollInterval {
			ended = nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ended: // the wait for the page to stop changing can begin at once
			continue
		case <-time.After(pause):
		}
		// So is a quiet one, until there is traffic.
		select {
		case <-heard:
		case <-time.After(min(longestPause, x.Quiet/12) - pause):
		}
	}
}

// act does what a verdict calls for, and reports whether the exchange is over.
func (e *engine) act(ctx context.Context, x *exchange, verdict ending.Verdict) (done bool, err error) {
	switch verdict.Outcome {
	case ending.Whole:
		if done, err = e.collect(ctx, x); done {
			e.answer.Whole, e.answer.Conventions = true, new(x.Learn(verdict))
			if x.Page.Marker != ending.MarkerHere {
				e.recordDrift("finished", e.Site.Selectors.Finished, "")
			}
			e.saveArtifacts(ctx, x)
			if e.answer.Settings.Mode == "image" && !slices.ContainsFunc(e.answer.Artifacts, func(a Artifact) bool { return a.Kind == "picture" }) {
				e.note("The answer has no picture.")
			}
			_ = e.run(ctx, "endWatch", nil)
		}
		return done, err
	case ending.NeedsApproval:
		return false, e.awaitApproval(ctx, x)
	case ending.Failed:
		e.answer.Conventions = new(x.Learn(verdict))
	}
	if err := e.checkFailure(ctx, x, verdict.Failure); err != nil {
		return false, err
	}
	return e.publishUnconfirmed(ctx, x, verdict)
}

func (e *engine) observePage(ctx context.Context, x *exchange) (ending.Page, error) {
	for {
		var seen *ending.Page
		if err := e.frame.Observe(ctx, "observeExchange", &seen, x.unanchored); err != nil {
			return ending.Page{}, err
		}
		if seen != nil {
			return *seen, nil
		}
		if err := e.query(ctx, "resumeWatch", nil, e.Prompt, x.baseline); err != nil {
			return ending.Page{}, err
		}
	}
}

func (e *engine) observe(ctx context.Context, x *exchange) (ending.Verdict, error) {
	if x.Empty() && x.Quiet > searchInterval && time.Since(e.searched) > max(searchInterval, x.Quiet/4) {
		if err := e.revealClosedRoots(ctx); err != nil {
			return ending.Verdict{}, err
		}
	}
	streams, d := x.traffic.Streams(), e.Page.Document()
	seen, err := e.observePage(ctx, x)
	if err != nil {
		return ending.Verdict{}, err
	}
	if seen.Error == x.ignoredError {
		seen.Error = ""
	}
	seen.AwaitsResearch = e.awaitsResearch()
	seen.Loading = seen.Loading || x.traffic.LoadingScripts()
	verdict := x.Observe(ending.Observation{At: time.Now(), Page: seen, Streams: streams, Reloaded: d.Generation != x.document && d.Loaded})
	if x.Quiet == 0 {
		slog.Debug("answer", "provider", e.Site.ID, "chars", seen.Chars, "signs", seen.Signs, "glimpsed", seen.Glimpsed, "changes", len(seen.Changes),
			"marker", seen.Marker, "bar", seen.ActionBar, "open", x.Traffic.Open, "ended", x.Traffic.Ended, "waiting_for", verdict.WaitingFor)
	}
	// Some pages never show the prompt. Then only the reply to its own request can be the answer.
	x.unanchored = !x.Confirmed && x.Traffic.Sent && time.Since(x.began) > 1500*time.Millisecond
	return verdict, nil
}

// publishUnconfirmed keeps the owner up to date with an answer whose end has no proof, and reports whether the watch is over.
func (e *engine) publishUnconfirmed(ctx context.Context, x *exchange, verdict ending.Verdict) (done bool, err error) {
	last, settled := &x.published, verdict.Outcome == ending.Unconfirmed
	switch changed := last.digest != x.Page.Digest; {
	case !settled && last.digest == "":
		return false, nil
	case !settled && x.Working():
		last.digest = ""
		e.Owner.Unconfirmed(nil, false)
		return false, nil
	case settled && (changed || !last.settled), changed && time.Since(last.at) > refreshInterval:
		if read, err := e.collect(ctx, x); !read {
			return false, err
		}
		last.digest, last.at, last.settled = x.Page.Digest, time.Now(), settled
		if e.answer.WaitingFor = verdict.WaitingFor; settled {
			e.saveArtifacts(ctx, x)
		}
		e.Owner.Unconfirmed(new(e.answer), settled)
	}
	if done = settled && (verdict.GiveUp || e.Owner.Superseded()); done {
		_ = e.run(ctx, "endWatch", nil)
	}
	return done, nil
}

// awaitApproval hands the page to the human while the site asks them to allow something.
func (e *engine) awaitApproval(ctx context.Context, x *exchange) error {
	card := func(text string) intervention.Challenge {
		return intervention.Challenge{Reason: intervention.Consent, Kind: "a request for the user's permission, on which nothing was pressed", Message: text}
	}
	// The answer may resume before the card is seen to have gone, so the earlier evidence is discarded now.
	x.Resumed()
	err := e.Owner.HandOver(ctx, card(x.Page.Approval), dom.Goal{Check: func(ctx context.Context) (c intervention.Challenge, err error) {
		seen, err := e.observePage(ctx, x)
		if seen.Approval != "" {
			c = card(seen.Approval)
		}
		return c, err
	}})
	x.Interrupted()
	return err
}

// checkFailure returns the error of an exchange that has failed, and hands a challenge to the human.
func (e *engine) checkFailure(ctx context.Context, x *exchange, judged *fault.Error) error {
	failure := e.failure(x, judged)
	stalled := x.Quiet > challengeInterval && x.Empty() || x.Quiet > 2*time.Second
	if failure == nil && (!stalled || time.Since(x.lastChallenge) < max(challengeInterval, min(x.Quiet/5, 2*time.Second))) {
		return nil
	}
	x.lastChallenge = time.Now()
	challenge, err := e.Page.PersistentChallenge(ctx, e.Site)
	if err != nil {
		return err
	}
	if !challenge.Found() && failure != nil && x.Traffic.Status == http.StatusTooManyRequests {
		return e.usageLimitError(cmp.Or(x.Page.Error, x.Traffic.Message))
	}
	// A banner that says the allowance is used up may follow a good answer.
	limit := challenge.Reason == intervention.RateLimit
	if limit && x.Page.Error != "" && x.Finished() {
		x.ignoredError = x.Page.Error
		return nil
	}
	if !challenge.Found() || limit && failure == nil && (slices.Contains(x.Page.Signs, ending.Stop) || x.Traffic.Open || x.Traffic.Ended && !x.Empty()) {
		return failure
	}
	x.challenged = x.Traffic.Refused || !x.Confirmed && !x.HasWorked() && !slices.ContainsFunc(x.traffic.Streams(), mayHaveDelivered) &&
		e.Page.Document().Generation == x.document
	goal := e.goal()
	if d := e.Page.Document(); !x.Reading {
		goal.Address, goal.InProgress = cmp.Or(x.conversation, e.answer.SentFrom), d.Generation == x.document
	}
	if err := e.Owner.HandOver(ctx, challenge, goal); err != nil {
		return err
	}
	if limit {
		return e.usageLimitError(challenge.Message)
	}
	x.began = time.Now()
	x.Interrupted()
	return nil
}

// mayHaveDelivered is true of any write that a bot check did not answer, however its body is encoded.
func mayHaveDelivered(f traffic.Stream) bool { return (f.Sent != "" || f.LargeBody) && !f.Challenge }

func (e *engine) usageLimitError(message string) error {
	return fault.New(fault.ProviderError, "%s refused the prompt because of a usage limit, and it was not sent again", e.Site.Name).
		Try("do not ask again before the limit resets").Quoting(message)
}

// failure returns why the exchange has failed, or nil while it has not.
func (e *engine) failure(x *exchange, judged *fault.Error) error {
	const resumeGrace = 2 * time.Second
	switch {
	// After a challenge the site may resume by itself. Only a prompt that never left the page, or that the bot check
	// answered, may be sent again.
	case x.challenged && (x.Traffic.Refused || !x.Traffic.Sent && !x.Confirmed) && x.Empty() && !x.Reading:
		if time.Since(x.began) > resumeGrace && !slices.Contains(x.Page.Signs, ending.Stop) && !x.Traffic.Open {
			return errChallenged
		}
		return nil
	case judged == nil:
		return nil
	case judged.Code == fault.ProviderChanged && x.Reading && len(e.Site.Selectors.Turn) == 0:
		return fault.New(fault.NotFound, "the page at that address shows no answer")
	case judged.Code == fault.ProviderChanged:
		return e.providerChanged("turn", judged.Text)
	}
	return judged
}
