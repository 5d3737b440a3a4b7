package intervention

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/lazy"
	"github.com/webpuppet/webpuppet/internal/weburl"
)

// Signals are plain facts about a page. Only what is visible counts, and nothing is taken from
// a conversation or a sidebar.
type Signals struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Status is the HTTP status of the document's response.
	Status int `json:"status"`
	// Headers are those of the document's response, with lower-case names.
	Headers map[string]string `json:"headers"`
	// App says that the application itself is showing.
	App bool `json:"app"`
	// Text is the whole text of a short page, and empty for a longer one.
	Text string `json:"text"`
	// Frames holds the addresses of visible frames, except those of challenges already passed.
	Frames []string `json:"frames"`
	// Widgets names unsolved challenges found by their markup: cloudflare, turnstile,
	// recaptcha, hcaptcha, arkose or captcha.
	Widgets []string `json:"widgets"`
	// Notices holds the text of alerts, dialogs and banners.
	Notices []string `json:"notices"`

	SignInAddress bool   `json:"signInAddress"` // the page is on a sign-in host or path
	SignInForm    bool   `json:"signInForm"`    // a field for an existing password, or the first step's for a user's name
	HTTPChallenge bool   `json:"httpChallenge"` // the response asks for a password by HTTP authentication
	CodeField     bool   `json:"codeField"`     // a field, or a row of boxes, for a one-time code
	SignedOut     bool   `json:"signedOut"`     // the site's own signed-out marker
	Consent       bool   `json:"consent"`       // a consent page shown before the application
	Limit         string `json:"limit"`         // the text of the site's own usage-limit marker
}

// Challenge is what blocks a page until the human acts. The zero value means none.
type Challenge struct {
	Reason Reason
	// Kind names the challenge for people, such as "a Cloudflare check".
	Kind string
	// Message is the page's own wording, and so untrusted.
	Message string
	// Transient marks a challenge that often clears by itself within seconds.
	Transient bool
	// Blocked marks a refusal with nothing to solve. Reason is then empty.
	Blocked bool
	// Refused marks a sign-in that the site will not accept in a browser under automation.
	Refused bool
	// Elsewhere says that the challenge is out of sight, but the tab does not show what the work needs either.
	Elsewhere bool
	// Status is then the HTTP error that the page has, if any.
	Status int
	// Recurring marks a captcha that keeps coming back.
	Recurring bool
	// Basic marks an HTTP authentication challenge, which has no form of its own.
	Basic bool
	// Resets is when a usage limit ends, such as "until 4 PM", if Message says so.
	Resets string
}

// SignsIn reports whether the challenge is a step of a sign-in.
func (c Challenge) SignsIn() bool { return c.Reason == Login || c.Reason == TwoFactor }

// Found reports whether there is a challenge or a block.
func (c Challenge) Found() bool { return c.Reason != "" || c.Blocked }

var (
	blockWords  = lazy.Regexp(`(?i)you have been blocked|error (code:? )?10(15|20)\b`)
	verifyWords = lazy.Regexp(`(?i)verify(ing)? (that )?you are (a )?human|security verification|checking your browser`)
	limitWords  = lazy.Regexp(`(?i)out of (free )?messages|\b(usage|message|rate|daily|weekly) limit (reached|exceeded)|` +
		`\b(you('|’)ve|you have) (reached|hit|exceeded) (your|the|our) [\w .-]{0,40}(limit|cap|quota)|too many requests|temporarily limited access|unusual activity`)
	resetWords = lazy.Regexp(`(?i)\b(until|at|after|in|on) ((tomorrow|(mon|tues|wednes|thurs|fri|satur|sun)day|[a-z]{3,9}\.? \d{1,2}(, \d{4})?),?( at)? )?` +
		`(\d{1,2}(:\d\d)?\s?[ap]\.?m\b|\d{1,2}:\d\d|((about|an?|\d+) ?)+(second|minute|hour|day|min|h)s?\b( (and )?\d+ ?(minutes?|min|m)\b)?|tomorrow|midnight)`)
	refusalWords  = lazy.Regexp(`(?i)couldn('|’)t sign you in|browser or app may not be secure`)
	approvalWords = lazy.Regexp(`(?i)check your (phone|device)|approve (the|this) (sign.?in|log.?in|request)|approve sign.?in|tap yes|` +
		`open (the|your) [\w ]{0,20}authenticator|use your (passkey|security key)|(insert|touch) your security key`)
	secondFactorPath = lazy.Regexp(`/signin/(v2/)?challenge/(totp|ipp|iap|pk|selection|dp|az|sk)\b|/email-verification|/mfa-challenge`)
	captchaPath      = lazy.Regexp(`/challenge/recaptcha|^/sorry/`)
)

var widgetNames = map[string]string{
	"turnstile": "a Turnstile check",
	"recaptcha": "a reCAPTCHA",
	"hcaptcha":  "an hCaptcha",
	"arkose":    "an Arkose puzzle",
	"captcha":   "a captcha",
}

// Recognize returns the challenge that a page's signals show, if any.
func Recognize(s Signals) Challenge {
	address, err := url.Parse(s.URL)
	if err != nil {
		address = &url.URL{}
	}
	for _, recognize := range []func(Signals, *url.URL) Challenge{interstitial, widget, signIn, limit} {
		if c := recognize(s, address); c.Found() {
			return c
		}
	}
	return Challenge{}
}

// interstitial finds a page that is shown in place of the whole application.
func interstitial(s Signals, _ *url.URL) Challenge {
	switch {
	case s.App:
		return Challenge{}
	case s.Headers["cf-mitigated"] == "challenge", slices.Contains(s.Widgets, "cloudflare"):
		return Challenge{Reason: Captcha, Kind: "a Cloudflare check", Transient: true}
	case s.Headers["x-amzn-waf-action"] != "":
		return Challenge{Reason: Captcha, Kind: "an AWS WAF check", Transient: true}
	case strings.HasPrefix(s.Title, "Attention Required! | Cloudflare"), blockWords().MatchString(s.Text):
		return Challenge{Kind: "a block by the site's firewall", Message: s.Text, Blocked: true}
	case verifyWords().MatchString(s.Text), s.Text != "" && strings.HasPrefix(s.Title, "Just a moment"):
		return Challenge{Reason: Captcha, Kind: "a check that you are human", Transient: true}
	}
	return Challenge{}
}

func widget(s Signals, _ *url.URL) Challenge {
	names := slices.Clone(s.Widgets)
	for _, frame := range s.Frames {
		names = append(names, frameWidget(frame))
	}
	for _, name := range names {
		if kind, ok := widgetNames[name]; ok {
			return Challenge{Reason: Captcha, Kind: kind, Transient: name == "turnstile"}
		}
	}
	return Challenge{}
}

func frameWidget(frame string) string {
	u, err := url.Parse(frame)
	if err != nil {
		return ""
	}
	under := func(domain string) bool { return weburl.InDomain(u.Hostname(), domain) }
	switch {
	case under("challenges.cloudflare.com"):
		return "turnstile"
	case strings.Contains(u.Path, "/recaptcha/") && u.Query().Get("size") != "invisible" &&
		(strings.HasSuffix(u.Path, "/anchor") || strings.HasSuffix(u.Path, "/bframe")):
		return "recaptcha"
	case under("hcaptcha.com") && !strings.Contains(u.Fragment, "checkbox-invisible"):
		return "hcaptcha"
	case under("arkoselabs.com"), under("funcaptcha.com"):
		return "arkose"
	}
	return ""
}

func signIn(s Signals, address *url.URL) Challenge {
	switch {
	case s.HTTPChallenge:
		return Challenge{Reason: Login, Kind: "a request for a user name and password", Basic: true}
	case s.SignInAddress && captchaPath().MatchString(address.Path):
		return Challenge{Reason: Captcha, Kind: "a captcha"}
	case s.SignInAddress && (strings.Contains(address.Path, "/signin/rejected") || refusalWords().MatchString(s.Text)):
		return Challenge{Reason: Login, Kind: "a refusal to sign in under automation", Refused: true}
	case s.CodeField, s.SignInAddress && secondFactorPath().MatchString(address.Path), !s.App && !s.SignInForm && approvalWords().MatchString(s.Text):
		return Challenge{Reason: TwoFactor, Kind: "a second-factor prompt"}
	case s.Consent, s.SignInAddress && strings.HasPrefix(address.Hostname(), "consent."):
		return Challenge{Reason: Consent, Kind: "a consent page"}
	case s.SignInForm, s.SignedOut:
		return Challenge{Reason: Login, Kind: "a sign-in page"}
	case s.SignInAddress:
		// A user who is signed in is also redirected through sign-in hosts, briefly.
		return Challenge{Reason: Login, Kind: "a sign-in page", Transient: true}
	}
	return Challenge{}
}

func limit(s Signals, _ *url.URL) Challenge {
	message := s.Limit
	if i := slices.IndexFunc(s.Notices, limitWords().MatchString); message == "" && i >= 0 {
		message = s.Notices[i]
	}
	if message == "" && !s.App && limitWords().MatchString(s.Text) && s.Status == http.StatusTooManyRequests {
		message = s.Text
	}
	if message == "" {
		return Challenge{}
	}
	return Challenge{Reason: RateLimit, Kind: "a usage limit", Message: message, Resets: resetWords().FindString(message)}
}
