package e2e

import (
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
	"github.com/webpuppet/webpuppet/internal/testbed/sites"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/intervention"
)

func TestWhatNeedsTheHumanAndWhatDoesNot(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	const app = `<nav><a href=/c>Login help</a></nav><textarea></textarea>`
	frame := func(address, style string) string {
		return `<iframe src="` + address + `" style="` + style + `"></iframe>`
	}
	const recaptcha, hcaptcha = "https://www.google.com/recaptcha/api2/", "https://newassets.hcaptcha.com/c#frame="
	pages := []struct{ name, want, html string }{
		{"a translated interstitial", "captcha", `<title>Einen Moment…</title><p>Bitte warten</p>` + script(`window._cf_chl_opt = {}`)},
		{"an interstitial that clears", "", `<title>Just a moment...</title><p>Checking your browser</p>` + script(`setTimeout(() => location.replace('/app'), 700)`)},
		{"Turnstile in a closed root", "captcha", app + `<div><div style="height:65px"><template shadowrootmode=closed>Verify</template></div><input type=hidden name=cf-turnstile-response></div>`},
		{"a passed Turnstile", "", app + `<div class=cf-turnstile style="height:65px"><input type=hidden name=cf-turnstile-response value=token></div>`},
		{"an invisible Turnstile", "", app + `<div class=cf-turnstile><input type=hidden name=cf-turnstile-response></div>`},
		{"reCAPTCHA's puzzle", "captcha", app + frame(recaptcha+"bframe", "")},
		{"its badge and parked puzzle", "", app + `<div class=grecaptcha-badge>` + frame(recaptcha+"anchor?size=invisible", "") + `</div>` + frame(recaptcha+"bframe", "position:absolute;top:-10000px")},
		{"hCaptcha", "captcha", app + frame(hcaptcha+"checkbox", "")},
		{"a preloaded hCaptcha", "", app + frame(hcaptcha+"challenge", "opacity:0") + frame(hcaptcha+"checkbox-invisible", "")},
		{"Arkose", "captcha", app + frame("https://client-api.arkoselabs.com/fc", "")},
		{"a row of boxes", "two_factor", `<h1>Enter the code</h1>` + strings.Repeat(`<input maxlength=1>`, 6)},
		{"boxes for a voucher", "", `<h1>Redeem your gift card</h1><p>Enter the code on its back.</p>` + strings.Repeat(`<input maxlength=1 autocomplete=one-time-code>`, 8)},
		{"boxes for a word game", "", `<h1>Guess the word</h1>` + strings.Repeat(`<input maxlength=1>`, 5)},
		{"a plain field for a code", "two_factor", `<p>We sent a code to your phone.</p><input name=code>`},
		{"a field for a postal code", "", `<p>Find a shop near you.</p><input name=code aria-label="Postal code" maxlength=6>`},
		{"an address first", "login", `<h1>Log in</h1><input type=email><button>Next</button>`},
		{"a newsletter", "", `<nav><button>Sign in</button></nav><h1>Get our news</h1><input type=email><button>Subscribe</button>`},
		{"approval on a phone", "two_factor", `<h1>Check your phone</h1><p>We sent a notification.</p>`},
		{"a sign-in dialog", "login", app + `<div role=dialog><h2>Log in</h2><input type=password></div>`},
		{"an answer about captchas", "", app + `<div class=markdown><p>Verify you are human, says the captcha.</p><div role=alert>Too many requests</div></div>`},
		{"a block", "blocked", `<title>Attention Required! | Cloudflare</title><h1>Sorry, you have been blocked</h1>`},
		{"a consent wall", "consent", app + `<div role=dialog style="position:fixed;inset:0;background:#fff">We use cookies. <button>Accept</button></div>`},
		{"a cookie bar", "", app + `<div role=dialog style="position:fixed;bottom:0">We use cookies. <button>Accept</button></div>`},
		{"a usage limit", "rate_limit", app + `<div role=alert>You are out of free messages until 4 PM</div>`},
	}
	byPath := map[string]string{"/app": app}
	for _, p := range pages {
		byPath["/"+p.name] = "<meta charset=utf-8>" + p.html
	}
	origin := servePages(t, byPath)
	bed := testbed.Start(t, "--provider", "site="+origin+"/app")
	for _, p := range pages {
		reply := bed.Call("navigate", args{"url": origin + "/" + p.name})
		got := reply.Code()
		if reply.Intervention != nil {
			got = string(reply.Intervention.Reason)
		}
		if got != p.want {
			t.Errorf("%s: want %q, got:\n%s", p.name, p.want, reply.Content)
		}
	}
}

func wantWaiting(t testing.TB, reply testbed.Reply, reason intervention.Reason) testbed.Reply {
	t.Helper()
	if wantStatus(t, reply, work.NeedsHuman); reply.Intervention.Reason != reason {
		t.Fatalf("want %s, got:\n%s", reason, reply.Content)
	}
	return reply
}

func TestAChallengeStopsOneTabAndTheRunGoesOnAfterIt(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	testbed.DetectRaces(t)
	web, server := startSites(t)
	for name, c := range map[string]struct {
		provider string
		script   sites.Script
		reason   intervention.Reason
	}{
		"a challenge before sending": {"claude", sites.Script{CaptchaBefore: true}, intervention.Captcha},
		"a challenge after sending":  {"perplexity", sites.Script{CaptchaAfterSend: true}, intervention.Captcha},
		"a redirect to sign in":      {"notebooklm", sites.Script{SignInRedirect: true}, intervention.Login},
		"a guest's page":             {"chatgpt", sites.Script{SignedOut: true}, intervention.Login},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := server.For(t)
			in := args{"session_id": bed.OpenSession(nil)}
			web.Script(c.provider, c.script)
			waiting := wantWaiting(t, bed.Call("prompt", withArgs(promptFor(web, c.provider, "Hello"), in)), c.reason)
			for tool, given := range map[string]args{"extract": {}, "screenshot": {}, "navigate": {"action": "reload"}} {
				bed.Fails("paused", tool, withArgs(given, in))
			}
			wantState(t, bed.Call("intervention_complete", withArgs(in, args{"success": true})), "waiting_for_human", string(c.reason))
			wantAnswer(t, bed.Call("prompt", args{"provider": "deepseek", "message": name}), sites.RichAnswer)

			web.Script(c.provider, sites.Script{})
			wantAnswer(t, bed.Call("result", args{"run_id": waiting.RunID}), sites.RichAnswer)
			wantSent(t, web, c.provider, "Hello")
		})
	}

	t.Run("a usage limit is never retried", func(t *testing.T) {
		t.Parallel()
		bed := server.For(t)
		in := args{"session_id": bed.OpenSession(nil)}
		web.Script("gemini", sites.Script{Limit: "You've reached your limit. Try again after 5:30 PM.", LimitAfterSend: true})
		prompt := withArgs(in, args{"provider": "gemini", "message": "Hello"})
		waiting := wantWaiting(t, bed.Call("prompt", prompt), intervention.RateLimit)
		if waiting.Intervention.Resets != "after 5:30 PM" || bed.Call("prompt", prompt).RunID != waiting.RunID {
			t.Errorf("got:\n%s", waiting.Content)
		}
		wantState(t, bed.Call("intervention_complete", withArgs(in, args{"success": false})), "cancelled", "rate_limit")
		wantStatus(t, bed.Call("result", args{"run_id": waiting.RunID}), work.Cancelled)
		if presses := web.Presses("gemini"); presses != (sites.Presses{Send: 1}) {
			t.Errorf("controls used: %+v", presses)
		}
	})

	t.Run("a pause holds a prompt back at its next safe point", func(t *testing.T) {
		t.Parallel()
		bed := server.For(t)
		in := args{"session_id": bed.OpenSession(nil)}
		web.Script("mistral", sites.Script{SignInRedirect: true})
		waiting := wantWaiting(t, bed.Call("prompt", withArgs(in, args{"provider": "mistral", "message": "Hello"})), intervention.Login)
		bed.Must("pause", in)
		web.Script("mistral", sites.Script{})
		testbed.Until(t, "the run to reach the pause", func() bool {
			wait := bed.Call("result", args{"run_id": waiting.RunID, "wait_seconds": 0.1}).Intervention
			return wait != nil && wait.Reason == intervention.Paused
		})
		wantSent(t, web, "mistral")
		bed.Must("resume", in)
		wantAnswer(t, bed.Call("result", args{"run_id": waiting.RunID}), sites.RichAnswer)
		wantSent(t, web, "mistral", "Hello")
	})
}

func TestAWaitTimesOut(t *testing.T) {
	t.Parallel()
	testbed.ShareRenderer(t)
	web, bed := startSites(t, "--handoff-timeout", "1s")
	web.Script("chatgpt", sites.Script{SignedOut: true})
	waiting := bed.Call("prompt", args{"provider": "chatgpt", "message": "Hello"})
	bed.Fails("timeout", "result", args{"run_id": waiting.RunID})
	wantState(t, bed.Call("intervention_status", nil), "timed_out", "login")
	wantSent(t, web, "chatgpt")
}

func TestASignInThatIsRefusedPointsToLogin(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	identity := servePages(t, map[string]string{"/": "<h1>Couldn't sign you in</h1><p>This browser or app may not be secure.</p>"})
	origin, home := servePages(t, map[string]string{"/": script(`location = '` + identity + `'`)}), t.TempDir()
	bed := testbed.StartIn(t, home, "--provider", "site="+origin, "--policy", writeFile(t, home+"/p.yaml", "signin_domains: ['"+identity+"']"))
	wantContains(t, wantWaiting(t, bed.Call("prompt", args{"provider": "site", "message": "Hello"}), intervention.Login).Content, "webpuppet-mcp login site")
}
