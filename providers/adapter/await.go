package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/intervention"
)

const (
	// A stalled page can look still for any length of time, but cannot answer this many looks.
	leastLooks   = 3
	wallInterval = 400 * time.Millisecond
	// messageGrace is how long a site has to explain a failed request, or to repeat it.
	messageGrace    = time.Second
	confirmPatience = 10 * time.Second
	emptyPatience   = 8 * time.Second
	// endedPatience is for a turn whose stream is over and which the site has not marked finished.
	endedPatience = 30 * time.Second
	idlePatience  = 2 * time.Minute
	// Models think in silence for many minutes.
	silencePatience = 30 * time.Minute
)

// exchange is one prompt and its answer, from the moment of the send.
type exchange struct {
	evidence
	baseline json.RawMessage
	traffic  *browser.Traffic
	feeds    *feedReader

	document   int // the serial of the one that was sent from
	began      time.Time
	still      stillness
	quiet      time.Duration
	lastText   time.Time
	lastWall   time.Time
	confirmed  bool // the prompt's turn has been seen
	unanchored bool
	excused    string // a banner that reads like an error, beside an answer that is whole
	// stoppedAtWall says that nothing which could have been the prompt had got through when a wall came.
	stoppedAtWall bool
}

func (e *engine) newExchange(baseline json.RawMessage) *exchange {
	return &exchange{
		evidence: evidence{HasMarker: len(e.Site.Selectors.Finished) > 0},
		baseline: baseline, traffic: e.Page.Watch(), feeds: newFeedReader(e.Site.AnswerRequest, e.Prompt),
		document: e.Page.Document().Serial, began: time.Now(),
	}
}

// await follows an exchange until its answer is whole. It clicks nothing.
func (e *engine) await(ctx context.Context, x *exchange) (err error) {
	defer func() {
		x.traffic.Stop()
		if err != nil && !errors.Is(err, errTurnedAway) {
			err = e.salvage(ctx, x, err)
		}
	}()
	for {
		started := time.Now()
		if err := e.observe(ctx, x); err != nil {
			return err
		}
		need, waitingFor := x.quietNeeded()
		if !x.confirmed && !x.Reading {
			waitingFor = "the prompt to appear in the conversation"
		}
		e.report(Answering, x.Chars, waitingFor)

		own := x.Anchored || x.net.FromPrompt || x.Reading && e.Prompt == ""
		if own && x.quiet >= need && x.still.looks >= leastLooks && x.Error == "" && !x.failed() {
			if done, err := e.collect(ctx, x); done || err != nil {
				return err
			}
		} else if err := e.checkTrouble(ctx, x, waitingFor); err != nil {
			return err
		}
		// A large page is looked at less often, so that it has time to draw, and so is a silent one.
		if err := page.Pause(ctx, max(pollInterval, min(time.Second, 2*time.Since(started)), min(3*pollInterval, x.quiet/10))); err != nil {
			return err
		}
	}
}

func (e *engine) lookAt(ctx context.Context, x *exchange) (look, error) {
	for {
		var seen *look
		if err := e.Page.Look(ctx, scripts, "lookAtExchange", &seen, x.unanchored); err != nil {
			return look{}, err
		}
		if seen != nil {
			return *seen, nil
		}
		if err := e.look(ctx, "resumeWatch", nil, e.Prompt, x.baseline); err != nil {
			return look{}, err
		}
	}
}

func (e *engine) observe(ctx context.Context, x *exchange) error {
	feeds := x.traffic.Feeds() // before the look: a stream that ends in between must not count as drawn
	seen, err := e.lookAt(ctx, x)
	if err != nil {
		return err
	}
	if seen.Error == x.excused {
		seen.Error = ""
	}
	now := time.Now()
	if seen.Digest != x.Digest {
		if !x.net.Open && x.Chars > 0 {
			x.Cadence = max(x.Cadence*3/4, now.Sub(x.lastText))
		}
		x.lastText = now
	}
	x.net = x.feeds.read(feeds, seen, seen.Digest == x.Digest)
	x.see(seen)
	x.confirmed = x.confirmed || seen.Anchored
	// Some pages never show the prompt. Then only the reply to its own request can be the answer.
	x.unanchored = !x.confirmed && x.net.Sent && now.Sub(x.began) > 1500*time.Millisecond
	x.quiet = x.still.observe(fmt.Sprint(seen.Digest, seen.Anchored, seen.Busy, seen.Marker, seen.Error, x.net.Open, x.net.Ended, x.net.LastData), now)
	return nil
}

// checkTrouble ends a wait that cannot end well, and hands a wall to the human.
func (e *engine) checkTrouble(ctx context.Context, x *exchange, waitingFor string) error {
	failure := e.failure(x, waitingFor)
	stalled := x.quiet > wallInterval && x.empty() || x.quiet > 2*time.Second
	if failure == nil && (!stalled || time.Since(x.lastWall) < wallInterval) {
		return nil
	}
	x.lastWall = time.Now()
	wall, err := e.Page.LastingChallenge(ctx, e.Site)
	if err != nil {
		return err
	}
	if !wall.Found() && failure != nil && x.net.Status == http.StatusTooManyRequests {
		return e.limited(cmp.Or(x.Error, x.net.Message))
	}
	// A banner that says the allowance is used up may follow a good answer.
	limit := wall.Reason == intervention.RateLimit
	if limit && x.Error != "" && x.marked() && x.proven() && x.net.SaidDone {
		x.excused = x.Error
		return nil
	}
	if !wall.Found() || limit && failure == nil && (x.Busy || x.net.Open || x.net.Ended && !x.empty()) {
		return failure
	}
	x.stoppedAtWall = x.net.Refused || !x.confirmed && !x.WasBusy && !slices.ContainsFunc(x.traffic.Feeds(), mayHaveDelivered) &&
		e.Page.Document().Serial == x.document
	if err := e.Owner.HandOver(ctx, wall); err != nil {
		return err
	}
	if limit {
		return e.limited(wall.Message)
	}
	x.began, x.still = time.Now(), stillness{}
	return nil
}

func (e *engine) limited(message string) error {
	return fault.New(fault.ProviderError, "%s refused the prompt because of a usage limit, and it was not sent again", e.Site.Name).
		Try("tell the user; do not retry before the limit resets").Quoting(message)
}

// failure returns why the exchange has failed, or nil while it has not.
func (e *engine) failure(x *exchange, waitingFor string) error {
	const resumeGrace = 2 * time.Second
	name, working := e.Site.Name, x.Busy || x.net.Open || x.net.MayBeOpen && !x.net.Ended
	switch {
	// Past a wall the site may go on by itself. Only a prompt that never left the page, or that the
	// bot check answered, may be put in again.
	case x.stoppedAtWall && (x.net.Refused || !x.net.Sent && !x.confirmed) && x.empty() && !x.Reading:
		if time.Since(x.began) > resumeGrace && !working {
			return errTurnedAway
		}
	case x.Error != "" && x.still.looks >= leastLooks && (!x.net.Open && !x.Busy || x.quiet > 3*time.Second):
		return fault.New(fault.ProviderError, "%s reported an error in place of a whole answer", name).
			Try("nothing was retried; the prompt may be asked again").Quoting(x.Error)
	case x.failed() && x.quiet > messageGrace && x.still.looks >= leastLooks && (!x.Busy && !x.net.MayBeOpen || x.quiet > 5*time.Second):
		if x.net.SaidError {
			return fault.New(fault.ProviderError, "the answer's stream from %s ended with an error", name).
				Try("nothing was retried; the prompt may be asked again").Quoting(cmp.Or(x.Error, x.net.Message))
		}
		if x.net.Status != 0 {
			return fault.New(fault.ProviderError, "%s answered the prompt with HTTP %d %s", name, x.net.Status, http.StatusText(x.net.Status)).Quoting(x.net.Message)
		}
		return fault.New(fault.ProviderError, "the answer's stream from %s was cut (%s)", name, x.net.Cut).
			Try("nothing was retried; webpuppet_result with the conversation_url reads what the site has kept")
	case x.Reading && !x.Busy && x.quiet > stillPatience && (x.empty() || !x.Anchored && e.Prompt != ""):
		return e.nothingToRead(x)
	case x.Reading:
	case !x.confirmed && !x.net.FromPrompt && !working && x.quiet > confirmPatience:
		return fault.New(fault.Unconfirmed, "Send was pressed once, but the prompt never appeared in the conversation: it may have been sent").
			Try("look at the conversation before asking again")
	case x.empty() && !working && (x.Marker == markerHere && !x.net.Listening || x.net.Ended) && x.quiet > emptyPatience:
		if x.Marker == markerHere {
			return fault.New(fault.ProviderError, "%s finished its turn with no answer in it", name)
		}
		return e.changed("turn", "the prompt was sent, but no answer was found after it")
	}
	over := x.Reading || x.net.Ended && !x.net.Others && !x.net.MayBeOpen
	if x.quiet > silencePatience || !working && (x.quiet > idlePatience || over && x.quiet > endedPatience) {
		return fault.New(fault.Timeout, "gave up after %s of waiting for %s", x.quiet.Round(time.Second), waitingFor).
			Try("webpuppet_result with the conversation_url reads the answer again and sends nothing")
	}
	return nil
}
