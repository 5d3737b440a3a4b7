package dom

import (
	"context"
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
	if err := p.Observe(ctx, "readSignals", &signals, site.Selectors, site.ID != ""); err != nil {
		return intervention.Challenge{}, err
	}
	d := p.Document()
	signals.URL, signals.Status, signals.Headers = d.URL, d.Status, d.Headers
	signals.HTTPChallenge = d.AsksForCredentials()
	signals.SignInAddress = p.OnSignInHost(ctx) || IsSignInAddress(site, d.URL)
	return intervention.Recognize(signals), nil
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
