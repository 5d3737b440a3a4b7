package dom

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/wait"
	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/intervention"
	"github.com/webpuppet/webpuppet/providers"
)

// These are how long a challenge that may clear by itself is given to do so.
const (
	interstitialGrace = 5 * time.Second
	redirectGrace     = time.Second
)

// Challenge checks once for anything that needs the human, using the site's manifest, which may be zero.
func (p *Page) Challenge(ctx context.Context, site providers.Manifest) (intervention.Challenge, error) {
	c, err := p.ownChallenge(ctx, site)
	if front := p.Frontmost(ctx); front != p && err == nil && (!c.Found() || c.Reason == intervention.Login) {
		// A popup that closes while it is being read is no challenge, so its error is ignored.
		if there, _ := front.ownChallenge(ctx, site); there.Reason != "" {
			return there, nil
		}
	}
	return c, err
}

func (p *Page) ownChallenge(ctx context.Context, site providers.Manifest) (intervention.Challenge, error) {
	var signals intervention.Signals
	script := signalsScript(site)
	if err := p.Observe(ctx, script.function, &signals, script.args...); err != nil {
		return intervention.Challenge{}, err
	}
	return p.recognize(ctx, site, signals), nil
}

func signalsScript(site providers.Manifest) ScriptCall {
	return Script("readSignals", nil, site.Selectors, site.ID != "")
}

func (p *Page) recognize(ctx context.Context, site providers.Manifest, signals intervention.Signals) intervention.Challenge {
	d := p.Document()
	signals.URL, signals.Status, signals.Headers = d.URL, d.Status, d.Headers
	signals.HTTPChallenge = d.AsksForCredentials()
	signals.SignInAddress = p.OnSignInHost(ctx) || IsSignInAddress(site, d.URL)
	return intervention.Recognize(signals)
}

// Verdict is what came of a check for a challenge that went with other work.
type Verdict int

// The zero Verdict proves nothing.
const (
	Unchecked Verdict = iota
	Usable
	// Challenged says that the work got nothing from the page, and did nothing to it.
	Challenged
)

var errChallenged = fault.New(fault.Paused, "the page may need the human")

type challengeCheck struct {
	site    providers.Manifest
	verdict Verdict
}

func (c *challengeCheck) isDue() bool     { return c != nil && c.verdict == Unchecked }
func (c *challengeCheck) hasFailed() bool { return c != nil && c.verdict == Challenged }

// CheckWithNext looks for a challenge in work's first exchange with the page, which saves one. At any sign of a
// challenge, that exchange and all later ones fail.
func (v *View) CheckWithNext(site providers.Manifest, work func()) Verdict {
	outer, check := v.challenge, &challengeCheck{site: site}
	v.challenge = check
	defer func() { v.challenge = outer }()
	work()
	return check.verdict
}

func (v *View) judge(ctx context.Context, read json.RawMessage) error {
	var signals intervention.Signals
	if err := json.Unmarshal(read, &signals); err != nil {
		return err
	}
	// A popup needs a look of its own.
	if v.Page.recognize(ctx, v.challenge.site, signals) != (intervention.Challenge{}) || v.Page.Frontmost(ctx) != v.Page {
		v.challenge.verdict = Challenged
		return errChallenged
	}
	v.challenge.verdict = Usable
	v.Page.NoteUsable()
	return nil
}

// PersistentChallenge is Challenge, but waits out one that clears by itself. A firewall block is an error.
func (p *Page) PersistentChallenge(ctx context.Context, site providers.Manifest) (c intervention.Challenge, err error) {
	started := time.Now()
	_, err = wait.For(ctx, interstitialGrace, 100*time.Millisecond, func() (_ bool, err error) {
		if c, err = p.Challenge(ctx, site); c.Blocked {
			err = fault.New(fault.Blocked, "the site's firewall has blocked this browser, with nothing for a human to solve").
				Try("do not try again now").Quoting(c.Message)
		}
		return !c.Transient || c.Reason == intervention.Login && time.Since(started) > redirectGrace, err
	})
	return c, err
}

// IsSignInAddress reports whether a manifest counts an address among its sign-in pages.
func IsSignInAddress(site providers.Manifest, address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	return weburl.OnSite(u, site.Hosts.SignIn) || slices.ContainsFunc(site.SignInPaths, func(prefix string) bool {
		return strings.HasPrefix(u.Path+"/", strings.TrimSuffix(prefix, "/")+"/")
	})
}
