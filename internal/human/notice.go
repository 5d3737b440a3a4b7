package human

import (
	"cmp"
	"fmt"
	"time"
	"unicode"

	"github.com/webpuppet/webpuppet/intervention"
)

// Notice describes a Request to a tool's caller.
type Notice struct {
	State     intervention.State  `json:"state"`
	Reason    intervention.Reason `json:"reason"`
	Message   string              `json:"message"`
	PageText  string              `json:"page_text,omitempty"`
	Provider  string              `json:"provider,omitempty"`
	RunID     string              `json:"run_id,omitempty"`
	SessionID string              `json:"session_id,omitempty"`
	// Resets is when a usage limit ends, as the page put it.
	Resets string `json:"resets,omitempty"`
	// SecondsLeft is the time until the wait gives up.
	SecondsLeft int `json:"seconds_left,omitempty"`
}

// Summary says what is blocking work. It contains no text from the page.
func (r *Request) Summary() string {
	if r.IsPause() {
		return "Browser work is paused."
	}
	site := []rune(cmp.Or(r.SiteName, "a page"))
	return fmt.Sprintf("%c%s shows %s.", unicode.ToUpper(site[0]), string(site[1:]), r.Challenge().Kind)
}

// Notice describes the request, with what to tell the user.
func (r *Request) Notice() *Notice {
	c := r.Challenge()
	n := &Notice{State: r.State(), Reason: c.Reason, PageText: c.Message, Resets: c.Resets, Provider: r.Provider, RunID: r.RunID, SessionID: r.Session}
	if !r.IsPause() && !r.ended() {
		n.SecondsLeft = int(time.Until(r.Deadline).Seconds())
	}
	advice := "Tell the user to deal with it in the browser window, where its tab is in front. Work then resumes by itself."
	switch {
	case r.IsPause():
		advice = "webpuppet_resume continues it."
	case c.Reason == intervention.RateLimit && c.Resets != "":
		advice = fmt.Sprintf("Tell the user, and do not ask again before it resets (%s).", c.Resets)
	case c.Reason == intervention.RateLimit:
		advice = "Tell the user, and do not ask again before it resets."
	case c.Refused:
		advice = fmt.Sprintf("Give up this wait, and tell the user to sign in with `webpuppet-mcp login %s`, which opens an ordinary browser.", cmp.Or(r.Provider, "PROVIDER"))
	case r.Headless:
		advice = "Tell the user to open the live view, from the notification or by running `webpuppet-mcp handoff` themselves. Work then resumes by itself."
	}
	n.Message = r.Summary() + " " + advice
	if signingIn := c.Reason == intervention.Login || c.Reason == intervention.TwoFactor; r.Blocked != nil && (signingIn || c.Reason == intervention.Captcha) {
		blocked := r.Blocked()
		blocked.SigningIn = signingIn
		if hosts, commands := blocked.Remedy(); hosts != "" {
			n.Message += fmt.Sprintf(" The policy has blocked %s. If the page needs that, the user can run %s.", hosts, commands)
		}
	}
	return n
}
