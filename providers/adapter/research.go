package adapter

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/dom"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/screening"
)

const (
	researchTimeout = 2 * time.Hour
	// researchSilence is how long a run may show no sign of work. A plan waits a minute before it starts by itself.
	researchSilence  = 10 * time.Minute
	researchInterval = 250 * time.Millisecond
	// reportSettle is how long a report that has ended must stay the same.
	reportSettle = time.Second
)

// research is what the chat's own document shows of a run.
type research struct {
	Frame, Start, Card dom.Handle
	Generating         bool
	Error              string
}

type report struct {
	Address         string
	Inner           dom.Handle
	Working, Ended  bool
	Failure, Digest string
	Chars           int
	Content         screening.Page
	Citations       []Citation
}

// followsResearch reports whether the exchange has led to a research run whose report can be read.
func (e *engine) followsResearch(x *exchange) bool {
	return x.Page.BackgroundWork && len(e.Site.Selectors.ResearchReport) > 0
}

// awaitsResearch reports whether a turn can only be an acknowledgement, a plan or a question.
func (e *engine) awaitsResearch() bool {
	return e.answer.Settings.Mode == "research" && len(e.Site.Selectors.ResearchReport) > 0
}

// followResearch starts a plan that waits, and returns once the report has ended.
func (e *engine) followResearch(ctx context.Context, x *exchange) error {
	e.Owner.Unconfirmed(nil, false)
	var (
		stable          stability
		started, opened bool
		lastSign        = time.Now()
	)
	for began := time.Now(); ; {
		r, shown, err := e.observeResearch(ctx, x, false)
		if err != nil {
			return err
		}
		quiet := stable.observe(shown.Digest + map[bool]string{true: "."}[shown.Ended])
		if shown.Working || r.Generating || quiet == 0 {
			lastSign = time.Now()
		}
		waitingFor := "the research to end"
		switch waits := r.Start != 0 && r.Card == 0 && !started; {
		case r.Error != "" || shown.Failure != "":
			return fault.New(fault.ProviderError, "the research on %s has failed", e.Site.Name).Quoting(cmp.Or(r.Error, shown.Failure))
		case waits && e.answer.Settings.Mode != "research":
			return e.keepPlan(ctx, x, "someone to start the research that this plans")
		case waits && !r.Generating:
			if err := e.click(ctx, r.Start, "the control that starts the research"); wasDispatched(err) || err == nil {
				started = true
			} else if !errors.Is(err, errStartOver) {
				return fault.New(fault.ProviderError, "%s has planned the research, but it could not be started", e.Site.Name).Try("start it in the conversation")
			}
		case r.Frame == 0 && r.Card == 0:
			waitingFor = "the research to begin"
		// An open panel may have an earlier run's report.
		case r.Frame == 0 && !opened && (x.Reading || !shown.Working && (shown.Digest == "" || shown.Digest == x.earlierReport)) && quiet > reportSettle:
			opened, stable = e.clickAs(ctx, policy.ReadResponse, r.Card) == nil, stability{}
		case shown.Ended && !r.Generating && quiet > reportSettle && (opened || r.Frame != 0 || !x.Reading && shown.Digest != x.earlierReport):
			if _, read, err := e.observeResearch(ctx, x, true); err != nil || read.Ended && read.Digest == shown.Digest {
				e.answer.Content, e.answer.Citations, e.answer.Artifacts, e.answer.LeftOut = read.Content, read.Citations, nil, nil
				e.answer.Whole, e.answer.Notes = err == nil, nil
				return err
			}
		}
		if time.Since(began) > researchTimeout || time.Since(lastSign) > researchSilence && r.Card == 0 {
			return fault.New(fault.Timeout, "the research on %s has not ended after %s", e.Site.Name, time.Since(began).Round(time.Minute)).
				Try("webpuppet_result with the conversation_url reads the answer again and sends nothing")
		}
		x.Page.Chars = shown.Chars
		e.reportAnswer(x, waitingFor)
		if err := cmp.Or(e.handOverChallenge(ctx, x), wait.Sleep(ctx, min(max(researchInterval, quiet/30), 2*time.Second))); err != nil {
			return err
		}
	}
}

// keepPlan ends with a plan, which is no report and so never whole.
func (e *engine) keepPlan(ctx context.Context, x *exchange, waitingFor string) error {
	r, err := e.readReply(ctx, x)
	if err == nil {
		e.keep(r)
		e.answer.WaitingFor = waitingFor
	}
	return err
}

func (e *engine) handOverChallenge(ctx context.Context, x *exchange) error {
	if time.Since(x.lastChallenge) < 5*time.Second {
		return nil
	}
	x.lastChallenge = time.Now()
	challenge, err := e.Page.PersistentChallenge(ctx, e.Site)
	if err != nil || !challenge.Found() || challenge.Reason == intervention.RateLimit { // a limit is for the next prompt
		return err
	}
	return e.Owner.HandOver(ctx, challenge, dom.Goal{Address: cmp.Or(x.conversation, e.Page.Document().URL), InProgress: true})
}

func (e *engine) observeResearch(ctx context.Context, x *exchange, read bool) (r research, shown report, err error) {
	page, err := e.observePage(ctx, x) // which resumes the watch in a new document
	if x.Page.Anchored = page.Anchored; err == nil {
		err = e.query(ctx, "findResearch", &r)
	}
	if err != nil {
		return r, shown, err
	}
	if r.Frame == 0 {
		err = e.query(ctx, "observeReport", &shown, false, read)
	} else if shown, err = e.reportInFrame(ctx, e.frame, r.Frame, read); errors.Is(err, dom.ErrNavigated) {
		return r, report{}, nil // it is still loading
	}
	if err == nil && read {
		err = e.Page.Require(ctx, e.Scope, policy.ReadResponse)
	}
	return r, shown, err
}

// reportInFrame reads a frame of the answer as a part of that, if it is on one of the provider's own hosts.
func (e *engine) reportInFrame(ctx context.Context, parent *dom.Frame, iframe dom.Handle, read bool) (shown report, err error) {
	frame, err := e.actor.Enter(ctx, parent, iframe)
	if err == nil {
		err = frame.Run(ctx, "observeReport", &shown, e.Site.Selectors, true, read)
	}
	switch {
	case err != nil:
		return report{}, err
	case strings.HasPrefix(shown.Address, "chrome-error:"):
		return report{}, fault.New(fault.ProviderError, "the frame in which %s does its research did not load", e.Site.Name)
	case strings.HasPrefix(shown.Address, "http") && !e.isOwnHost(shown.Address):
		return report{}, fault.New(fault.Denied, "the research is in a frame at %s, which is none of the hosts of %s", weburl.Origin(shown.Address), e.Site.Name)
	case shown.Inner != 0 && !shown.Ended && !shown.Working && shown.Failure == "":
		return e.reportInFrame(ctx, frame, shown.Inner, read)
	}
	return shown, nil
}

func (e *engine) isOwnHost(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (weburl.OnSite(u, e.Site.Hosts.Pages) || weburl.OnSite(u, e.Site.Hosts.Resources))
}
