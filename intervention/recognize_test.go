package intervention

import "testing"

func TestRecognize(t *testing.T) {
	const recaptcha = "https://www.google.com/recaptcha/api2/"
	google := func(path string) Signals {
		return Signals{URL: "https://accounts.google.com" + path, SignInAddress: true}
	}
	for name, c := range map[string]struct {
		signals Signals
		want    Reason
	}{
		"healthy":                 {Signals{App: true, Title: "Login problems - Chat"}, ""},
		"still loading":           {Signals{Title: "Just a moment..."}, ""},
		"cloudflare header":       {Signals{Headers: map[string]string{"cf-mitigated": "challenge"}}, Captcha},
		"cloudflare words":        {Signals{Text: "Verify you are human by completing the action below."}, Captcha},
		"cloudflare with the app": {Signals{App: true, Title: "Just a moment...", Widgets: []string{"cloudflare"}}, ""},
		"aws":                     {Signals{Headers: map[string]string{"x-amzn-waf-action": "captcha"}}, Captcha},
		"turnstile over the app":  {Signals{App: true, Widgets: []string{"turnstile"}}, Captcha},
		"recaptcha checkbox":      {Signals{Frames: []string{recaptcha + "anchor?size=normal"}}, Captcha},
		"recaptcha puzzle":        {Signals{Frames: []string{recaptcha + "bframe"}}, Captcha},
		"recaptcha badge":         {Signals{Frames: []string{recaptcha + "anchor?size=invisible"}}, ""},
		"hcaptcha":                {Signals{Frames: []string{"https://newassets.hcaptcha.com/c#frame=checkbox"}}, Captcha},
		"hcaptcha invisible":      {Signals{Frames: []string{"https://newassets.hcaptcha.com/c#frame=checkbox-invisible"}}, ""},
		"a lookalike host":        {Signals{Frames: []string{"https://nothcaptcha.com/"}}, ""},
		"arkose":                  {Signals{Frames: []string{"https://client-api.arkoselabs.com/fc"}}, Captcha},
		"one-tap frame":           {Signals{App: true, Frames: []string{"https://accounts.google.com/gsi/iframe"}}, ""},
		"email step":              {google("/v3/signin/identifier"), Login},
		"password step":           {google("/v3/signin/challenge/pwd"), Login},
		"phone approval":          {google("/v3/signin/challenge/dp"), TwoFactor},
		"captcha step":            {google("/v3/signin/challenge/recaptcha"), Captcha},
		"code field":              {Signals{CodeField: true}, TwoFactor},
		"consent host":            {Signals{URL: "https://consent.google.com/m", SignInAddress: true}, Consent},
		"signed out":              {Signals{App: true, SignedOut: true}, Login},
		"limit":                   {Signals{App: true, Notices: []string{"Saved", "You are out of free messages until 4 PM"}}, RateLimit},
		"approval with no input":  {Signals{Text: "Check your phone. Tap Yes on the notification."}, TwoFactor},
		"a page about passkeys":   {Signals{Text: "Passkeys replace passwords."}, ""},
		"a refused sign-in":       {google("/v3/signin/rejected"), Login},
		"a bare 429":              {Signals{Status: 429, Text: "Too many requests"}, RateLimit},
		"a page about 429":        {Signals{Status: 200, Text: "429 means too many requests."}, ""},
		"nearing a limit":         {Signals{App: true, Notices: []string{"3 messages remaining until 4 PM"}}, ""},
	} {
		if got := Recognize(c.signals); got.Reason != c.want || got.Blocked {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
	}
}

func TestABlockIsNotAChallenge(t *testing.T) {
	got := Recognize(Signals{Title: "Attention Required! | Cloudflare", Text: "Sorry, you have been blocked"})
	if !got.Blocked || got.Reason != "" || !got.Found() {
		t.Errorf("got %+v", got)
	}
}

func TestALimitSaysWhenItResets(t *testing.T) {
	for message, want := range map[string]string{
		"You are out of free messages until 4 PM":                          "until 4 PM",
		"Usage limit reached. It resets at 16:30.":                         "at 16:30",
		"You've hit your limit. Try again in 2 hours and 5 minutes.":       "in 2 hours and 5 minutes",
		"Message limit reached. Come back after Dec 26, 9:00 AM, or pay.":  "after Dec 26, 9:00 AM",
		"You've reached your limit on this plan until tomorrow at 3:15 pm": "until tomorrow at 3:15 pm",
		"Too many requests in this workspace":                              "",
	} {
		if got := Recognize(Signals{App: true, Notices: []string{message}}); got.Reason != RateLimit || got.Resets != want {
			t.Errorf("%q: got %+v", message, got)
		}
	}
}
