package dom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/browser/tab"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/policy"
	"github.com/webpuppet/webpuppet/providers"
)

const (
	// A page may ask its server who the user is before it shows a sign-in, so it must stay as it is for steadyTime
	// after that, or for busyTime if it never stops asking.
	steadyTime, busyTime = 300 * time.Millisecond, 3 * time.Second
	// reopenTimeout is how long a page that has been opened again is given to show what the work needs.
	reopenTimeout = 6 * time.Second
)

// Goal is what the work needs of a tab that the human is given.
type Goal struct {
	// Address is the page that was asked for. If it is empty, the tab says which that was.
	Address string
	// HasComposer, unless nil, must hold too. With sure it must be certain, and then stands in for the address.
	HasComposer func(ctx context.Context, sure bool) (bool, error)
	// InProgress says that loading the page again would lose work, as long as it is the one that met the challenge.
	InProgress bool
	// Check, unless nil, replaces all the rest, for a challenge that only its finder can recognise.
	Check func(context.Context) (intervention.Challenge, error)
}

// Handoff judges a tab that the human has. It is not safe for concurrent use.
type Handoff struct {
	Goal
	// SawCaptcha is called whenever one comes, and reports whether they keep coming.
	SawCaptcha func() bool

	page  *Page
	site  providers.Manifest
	scope *guard.Scope
	first tab.Document
	// posted says that the wanted page is a form's answer, which cannot be asked for again.
	posted bool

	last      intervention.Challenge
	showing   bool // the last check found that challenge
	seenIn    int  // the generation of the document that it was in
	signsIn   bool
	signedIn  atomic.Bool
	claimedIn int // the generation of the document that the human's Done has led to
	claimedAt time.Time
	steady    struct {
		since time.Time
		at    string
		// proved stays set, as a page that polls its server is idle only now and then.
		proved bool
	}
}

var (
	signInPath = pathWords(`log-?[io]n|sign-?[io]n|sign_in|sso|o?auth2?|authenticate|authorize|saml|sessions?/new|mfa|2fa|otp|two-factor|verify|verification|challenge|forgot[\w-]*|(reset-?)?password[\w-]*`)
	helpPath   = pathWords(`help|support|contact|faq|feedback|docs|privacy|terms|legal|about|sign-?up|register`)
)

func pathWords(words string) func(address string) bool {
	pattern := lazy.Regexp(`(?i)[/#](` + words + `)([/.?#]|$)`)
	return func(address string) bool {
		u, err := url.Parse(address)
		return err == nil && pattern().MatchString(u.Path+"#"+u.Fragment)
	}
}

// NewHandoff begins to judge a page that shows a challenge.
func (p *Page) NewHandoff(scope *guard.Scope, site providers.Manifest, goal Goal, seen intervention.Challenge) *Handoff {
	h := &Handoff{Goal: goal, page: p, site: site, scope: scope, first: p.Document(), last: seen, showing: true, signsIn: seen.SignsIn()}
	if h.seenIn = h.first.Generation; h.Address == "" {
		wanted, usable := p.Wanted()
		if h.Address, h.posted = wanted.URL, wanted.Posted; usable != "" && (h.isSignInPage(wanted.URL) || !p.MayOpen(wanted.URL)) {
			h.Address, h.posted = usable, false
		}
		h.InProgress = p.WasActedOn() && !h.signsIn
	}
	return h
}

// Recurs counts the captcha that began the hand-off, and reports whether they keep coming.
func (h *Handoff) Recurs() bool {
	h.last.Recurring = h.SawCaptcha()
	return h.last.Recurring
}

// HasSignedIn reports whether a sign-in has been seen to succeed. It may be called from any goroutine.
func (h *Handoff) HasSignedIn() bool { return h.signedIn.Load() }

func (h *Handoff) isSignInPage(address string) bool {
	return signInPath(address) || IsSignInAddress(h.site, address)
}

// Check returns the zero Challenge only on proof that the tab has what the work needs.
func (h *Handoff) Check(ctx context.Context) (intervention.Challenge, error) {
	if h.page.OpenDialog() != nil {
		return h.last, nil
	}
	c, err := h.check(ctx)
	// The human may open a dialog, or leave the page, in the middle of a check.
	if errors.Is(err, ErrNavigated) || errors.Is(err, tab.ErrDialog) {
		return h.last, nil
	}
	if c.Reason != "" {
		h.last = c
	}
	return c, err
}

func (h *Handoff) check(ctx context.Context) (intervention.Challenge, error) {
	if h.Goal.Check != nil {
		return h.Goal.Check(ctx)
	}
	before := h.page.Document()
	c, err := h.page.Challenge(ctx, h.site)
	d := h.page.Document()
	switch {
	case err != nil:
		return c, err
	case c.Reason != "":
		return h.record(c, d), nil
	case !before.Parsed || before.Generation != d.Generation:
		return h.last, nil
	}
	h.showing = false
	pending := h.last
	pending.Basic, pending.Refused, pending.Message, pending.Status = false, false, "", 0
	if d.Status >= http.StatusBadRequest {
		pending.Status = d.Status
	}
	var step string
	if h.signsIn && !d.Failed {
		if err := h.page.Observe(ctx, "signInStep", &step); err != nil {
			return c, err
		}
	}
	reached := false
	if !c.Blocked && step != "form" && (step == "" || h.claimedIn == d.Generation && time.Since(h.claimedAt) > busyTime) {
		if reached, err = h.hasReached(ctx, d); err != nil {
			return c, err
		}
	}
	if !reached {
		if h.steady.since, pending.Elsewhere = (time.Time{}), step == ""; step == "form" {
			h.seenIn = d.Generation
		}
		return pending, nil
	}
	if !h.isSteady(d) {
		return pending, nil
	}
	h.page.NoteUsable()
	h.signedIn.Store(h.signsIn)
	return intervention.Challenge{}, nil
}

// record notes a challenge that the page shows.
func (h *Handoff) record(c intervention.Challenge, d tab.Document) intervention.Challenge {
	if c.Reason == intervention.Captcha {
		isNew := h.last.Reason != c.Reason || !h.showing || h.seenIn != d.Generation
		c.Recurring = h.last.Recurring || isNew && h.claimedIn != d.Generation && h.SawCaptcha()
	}
	h.showing, h.seenIn, h.signsIn, h.steady.since = true, d.Generation, h.signsIn || c.SignsIn(), time.Time{}
	return c
}

func (h *Handoff) hasReached(ctx context.Context, d tab.Document) (bool, error) {
	isOwnDocument := d.Generation == h.first.Generation && !h.signsIn && samePage(h.first.URL, h.Address)
	// An address may lead nowhere even for one who is signed in. Done has then asked for it again.
	isMissing := d.Generation == h.claimedIn && (d.Status == http.StatusNotFound || d.Status == http.StatusGone)
	if d.Failed || d.SignIn || d.Status >= http.StatusBadRequest && !isOwnDocument && !isMissing {
		return false, nil
	}
	// A site may send a signed-in user on from the wanted address, as it sends any other to its sign-in.
	sentOn := samePage(d.Requested.URL, h.Address) && (!d.Requested.Posted || h.posted) && d.Generation != h.seenIn && !h.isSignInPage(d.URL)
	claimed := d.Generation == h.claimedIn && d.Generation != h.seenIn && !h.isSignInPage(d.URL)
	isThere := samePage(d.URL, h.Address) || isOwnDocument || sentOn || claimed
	if h.HasComposer == nil {
		return isThere, nil
	}
	if u, err := url.Parse(d.URL); !isThere && (err != nil || !weburl.OnSite(u, h.site.Hosts.Pages) || h.isSignInPage(d.URL) || helpPath(d.URL)) {
		return false, nil
	}
	if isThere && h.InProgress { // a site may hide its composer while it answers
		return true, nil
	}
	return h.HasComposer(ctx, !isThere)
}

func (h *Handoff) isSteady(d tab.Document) bool {
	if _, leaving := h.page.Pending(time.Time{}); leaving {
		return false
	}
	if at := fmt.Sprint(d.Generation, d.URL); h.steady.since.IsZero() || h.steady.at != at {
		h.steady.since, h.steady.at, h.steady.proved = time.Now(), at, false
	}
	lasted := time.Since(h.steady.since)
	h.steady.proved = h.steady.proved || !h.signsIn || lasted > busyTime || lasted > steadyTime && d.Loaded && d.Fetching == 0
	return h.steady.proved
}

// samePage ignores what a site adds on the way back from a sign-in: parameters, a closing slash, or a fragment that is no route.
func samePage(shown, wanted string) bool {
	a, errA := url.Parse(shown)
	b, errB := url.Parse(wanted)
	if errA != nil || errB != nil || a.Scheme != b.Scheme || a.Host != b.Host || strings.TrimSuffix(a.Path, "/") != strings.TrimSuffix(b.Path, "/") {
		return false
	}
	has := a.Query()
	for name, values := range b.Query() {
		if has.Get(name) != values[0] {
			return false
		}
	}
	route := func(u *url.URL) string {
		if path, _, _ := strings.Cut(strings.TrimPrefix(u.Fragment, "!"), "?"); strings.HasPrefix(path, "/") {
			return strings.Trim(path, "/")
		}
		return ""
	}
	return route(a) == route(b)
}

// Reopen opens the wanted address, unless that would lose work, and gives the page time to show what it has.
func (h *Handoff) Reopen(ctx context.Context) error {
	d := h.page.Document()
	if h.Goal.Check != nil || h.InProgress && d.Generation == h.first.Generation {
		return nil
	}
	// A form's answer cannot be asked for again, and a sign-in page is no sign of anything. The human's word then decides.
	hasMovedOn := h.last.Elsewhere && weburl.Origin(d.URL) == weburl.Origin(h.Address) && !helpPath(d.URL)
	if hasMovedOn && (h.posted || h.InProgress || h.isSignInPage(h.Address)) {
		h.seenIn = 0
	} else {
		if h.posted {
			return nil
		}
		if h.page.OpenDialog() != nil {
			_ = h.page.AnswerForHuman(ctx, false, "")
		}
		admission, err := h.scope.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: h.Address, Provider: h.site.ID})
		if err != nil || h.load(ctx, admission) != nil {
			return cmp.Or(ctx.Err(), h.page.Err()) // the next check says what the tab shows
		}
	}
	h.claimedIn, h.claimedAt = h.page.Document().Generation, time.Now()
	var challenged time.Time
	_, err := wait.For(ctx, reopenTimeout, 2*PollInterval, func() (bool, error) {
		c, err := h.Check(ctx)
		if !h.showing || c.Transient || challenged.IsZero() {
			challenged = time.Now()
		}
		return c.Reason == "" || h.page.Document().Status >= http.StatusInternalServerError || time.Since(challenged) > steadyTime, err
	})
	return err
}

// load gets a new document also for an address that differs only in its fragment.
func (h *Handoff) load(ctx context.Context, admission guard.Admission) error {
	before := h.page.Document().Generation
	if err := h.page.Navigate(ctx, admission); err != nil || h.page.Document().Generation != before {
		return err
	}
	return h.page.Reload(ctx, admission)
}
