package ending

import (
	"fmt"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
)

// Outcome is what is known of an answer.
type Outcome int

// The outcomes. The zero value claims nothing.
const (
	Waiting Outcome = iota
	// Unconfirmed says that the text has not changed for a long time, with no proof of its end. It may yet go on.
	Unconfirmed
	// NeedsApproval says that the site waits for the user to allow something.
	NeedsApproval
	Failed
	Whole
)

// Verdict is the outcome of an exchange so far.
type Verdict struct {
	Outcome Outcome
	// WaitingFor names what has not yet come true.
	WaitingFor string
	// GiveUp says that an unconfirmed answer has been watched for long enough.
	GiveUp  bool
	Failure *fault.Error
}

// Exchange says what is being judged.
type Exchange struct {
	Site   string // its name, for messages
	Prompt string
	// AnswerRequest and HasMarker come from the site's manifest.
	AnswerRequest []string
	HasMarker     bool
	// Reading says that nothing was sent: the answer may have ended long ago. With a Prompt, it was
	// unfinished when last seen.
	Reading     bool
	Conventions Conventions
}

// Judge follows one exchange. It is not safe for concurrent use.
type Judge struct {
	Exchange
	// Page and Traffic are as last observed.
	Page    Page
	Traffic Traffic
	// Confirmed says that the prompt's turn has been seen.
	Confirmed bool
	// Quiet is how long nothing relevant to the answer has changed.
	Quiet time.Duration

	reader   *trafficReader
	signs    signs
	reloaded bool

	state             string // a fingerprint of all that resets Quiet
	observations      int    // since state changed
	changed, observed time.Time
	lastText          time.Time
	approvalSince     time.Time
	// proved says that the last observation left no doubt.
	proved bool
	// cadence is the longest recent gap between changes of the text that neither the traffic nor a sign of work explains,
	// as when a page types out what it already has.
	cadence time.Duration
}

// NewJudge returns a judge that has seen nothing.
func NewJudge(x Exchange) *Judge {
	return &Judge{Exchange: x, reader: newTrafficReader(x.AnswerRequest, x.Prompt)}
}

// Observe takes in the next observation. Its streams must have been captured before its page was read, so that a
// stream which ends in between does not count as rendered.
func (j *Judge) Observe(o Observation) Verdict {
	before, hadText := j.Page, !j.Empty()
	steady := o.Page.Digest == before.Digest
	j.Page, j.reloaded, j.Confirmed = o.Page, o.Reloaded, j.Confirmed || o.Page.Anchored
	j.Traffic = j.reader.read(o.Streams, o.Page, steady)
	if !steady {
		if !j.Traffic.Open && !j.Traffic.delivered.After(j.lastText) && before.Chars > 0 && !j.signs.showing(Stop, Lock, State, Placeholder) {
			j.cadence = max(j.cadence*3/4, o.At.Sub(j.lastText))
		}
		j.lastText = o.At
	}
	s := step{at: o.At, previous: j.observed, hasText: !j.Empty(), hadText: hadText, delivered: j.Traffic.delivered}
	s.grew = s.hasText && (!hadText || o.Page.Chars > before.Chars+strayChars)
	s.onlyExtras, s.arrivedBy = o.Page.Chars == 0, func(at time.Time) bool { return hadArrived(o.Page, o.Streams, at) }
	j.signs.observe(before, o.Page, s, j.lastText)

	p, t := j.Page, j.Traffic
	if state := fmt.Sprint(p.Digest, p.Anchored, p.Signs, p.Glimpsed, p.Marker, p.ActionBar, p.Error, p.Offer, p.Loading, j.signs.changeEnded, t.Open, t.Ended, t.lastData); state != j.state {
		j.state, j.changed, j.observations = state, o.At, 0
	}
	j.observations, j.Quiet, j.observed = j.observations+1, o.At.Sub(j.changed), o.At
	if p.Approval != before.Approval {
		j.approvalSince = o.At
	}
	if p.Approval != "" && j.answersPrompt() {
		if o.At.Sub(j.approvalSince) > approvalDelay {
			return Verdict{Outcome: NeedsApproval, WaitingFor: "the user's permission"}
		}
		return Verdict{WaitingFor: "the user's permission"}
	}
	return j.verdict()
}

// Interrupted says that the human had the page for a while, which must not count as the site being quiet.
func (j *Judge) Interrupted() { j.state = "" }

// Resumed says that the user has answered a request for approval, so all proof so far was of the part before.
func (j *Judge) Resumed() {
	j.Interrupted()
	j.reader.discard()
	j.signs = signs{earlyMarker: j.Page.Marker == MarkerHere, earlyBar: j.Page.ActionBar}
}

// Empty reports whether the page shows nothing of an answer.
func (j *Judge) Empty() bool {
	p := j.Page
	return p.Extras == 0 && (p.Chars == 0 || p.Placeholder && !j.Traffic.known && !j.Traffic.FromPrompt && !j.Reading)
}

// Working reports whether the page or its traffic says that more is coming.
func (j *Judge) Working() bool {
	return j.signs.showing(Stop) || j.Traffic.Open || !j.Traffic.Ended && (j.Traffic.otherStream || j.signs.showing(Placeholder, Lock, State))
}

// HasWorked reports whether the page has ever shown that it took the prompt.
func (j *Judge) HasWorked() bool { return j.signs.named[Stop].seen }

// Finished reports whether both the stream and the site's marker say that the answer is whole.
func (j *Judge) Finished() bool { return j.marked() && j.rendered() && j.Traffic.SaidDone }

// answersPrompt reports whether what the page shows is known to answer this prompt.
func (j *Judge) answersPrompt() bool {
	return j.Page.Anchored || j.Traffic.FromPrompt || j.Reading && j.Prompt == ""
}

const (
	// A stalled page can seem unchanged for any length of time, but cannot answer this many observations.
	minObservations = 3
	// approvalDelay is for a site that shows a card and then approves it by itself.
	approvalDelay = 500 * time.Millisecond
	// An unconfirmed answer is watched for this much longer, or for longestSilence if something is at work.
	watchTimeout = 2 * time.Minute
	// Models think in silence for many minutes.
	longestSilence = 30 * time.Minute
)

func (j *Judge) verdict() Verdict {
	d := j.doubt()
	if !j.answersPrompt() {
		d = doubt{"the prompt to appear in the conversation", never}
	}
	// The traffic is captured before the page is read, so only the next observation has what made the page change.
	wasProved := j.proved
	j.proved = d.about == ""
	if failure := j.failure(d); failure != nil {
		return Verdict{Outcome: Failed, Failure: failure}
	}
	switch {
	case j.Page.Error != "" || j.requestFailed():
		return Verdict{WaitingFor: "the site to explain a failure"}
	case d.about != "" && j.Quiet > d.timeout:
		limit := map[bool]time.Duration{false: watchTimeout, true: longestSilence}[j.Working()]
		return Verdict{Outcome: Unconfirmed, WaitingFor: d.about, GiveUp: j.Quiet > d.timeout+limit}
	case d.about != "":
		return Verdict{WaitingFor: d.about}
	case !wasProved || j.observations < minObservations || j.Quiet < j.settleTime():
		return Verdict{WaitingFor: "the text to stop changing"}
	}
	if failure := j.cutShort(); failure != nil {
		return Verdict{Outcome: Failed, Failure: failure}
	}
	if j.reader.lacksCode(j.Page) {
		return Verdict{WaitingFor: "the page to draw the rest of a code block"}
	}
	return Verdict{Outcome: Whole}
}
