package human

import (
	"cmp"
	"fmt"
	"strings"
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
	switch {
	case r.IsApproval():
		return fmt.Sprintf("%s needs approval.", r.Question.Operation)
	case r.ByOwner:
		return "The owner has paused browser work."
	case r.IsPause():
		return "Browser work is paused."
	}
	_, host, _ := strings.Cut(strings.TrimSuffix(r.Origin, ":443"), "://")
	c, site := r.Challenge(), []rune(cmp.Or(r.SiteName, strings.TrimSuffix("the page at "+host, " at ")))
	if site[0] = unicode.ToUpper(site[0]); c.Elsewhere && c.Status != 0 {
		return fmt.Sprintf("The site answers HTTP %d here.", c.Status)
	} else if c.Elsewhere {
		return "The tab is not on the work's page yet."
	}
	return fmt.Sprintf("%s shows %s.", string(site), c.Kind)
}

// LoginCommand is the one that signs in to the request's site in an ordinary browser.
func (r *Request) LoginCommand() string {
	return "webpuppet-mcp login " + cmp.Or(r.Provider, strings.TrimSuffix(r.Origin, ":443"), "PROVIDER")
}

// Advice tells the human what to do, wherever they read it. It contains no text from the page, and no address of a view.
func (r *Request) Advice() string {
	then := "Work goes on by itself"
	if r.BeforeSend {
		then = "The prompt is sent"
	}
	switch c := r.Challenge(); {
	case r.IsApproval():
		return "Nothing is done until you allow it."
	case r.IsPause():
		return "Use the page as you like. Done lets the agent go on."
	case c.Refused:
		return fmt.Sprintf("Trying again here will not help. Cancel, and sign in with: %s", r.LoginCommand())
	case c.Recurring:
		return fmt.Sprintf("It keeps coming back, so the site may refuse an automated browser. Cancel, and pass it in an ordinary one with: %s", r.LoginCommand())
	case c.Reason == intervention.RateLimit:
		return "There is nothing to solve. Cancel, and ask again when the limit has reset."
	case c.Elsewhere:
		return "Go on from here, or go back. Done opens the page that the work needs, and checks it."
	case c.SignsIn():
		return fmt.Sprintf("Sign in. %s when you are signed in.", then)
	}
	return fmt.Sprintf("Deal with it in the page. %s when it has gone.", then)
}

// Remedy names the blocked hosts that a sign-in or a captcha may need, with the commands that allow them.
func (r *Request) Remedy() (hosts, commands string) {
	c := r.Challenge()
	if r.Blocked == nil || !c.SignsIn() && c.Reason != intervention.Captcha {
		return "", ""
	}
	blocked := r.Blocked()
	blocked.SigningIn = c.SignsIn()
	return blocked.Remedy()
}

// Notice describes the request, with what to tell the user.
func (r *Request) Notice() *Notice {
	c := r.Challenge()
	n := &Notice{State: r.State(), Reason: c.Reason, PageText: c.Message, Resets: c.Resets, Provider: r.Provider, RunID: r.RunID, SessionID: r.Session}
	if !r.IsPause() && !r.ended() {
		n.SecondsLeft = int(time.Until(r.Deadline).Seconds())
	}
	const resumes = "Work resumes by itself once the tab is back at the page that it needs. If the user ends on another, webpuppet_intervention_complete opens that page."
	advice := "Tell the user to deal with it in the browser window, where its tab is in front. " + resumes
	switch {
	case r.IsApproval():
		advice = "Tell the user to answer it: from the notification, in `webpuppet-mcp console`, or with `webpuppet-mcp approve` at their own terminal. " +
			"No tool can approve it, and the call must not be repeated: it goes on by itself after a yes."
	case r.ByOwner:
		advice = "Only they can resume it, in `webpuppet-mcp console`."
	case r.IsPause():
		advice = "webpuppet_resume continues it."
	case c.Reason == intervention.RateLimit && c.Resets != "":
		advice = fmt.Sprintf("Tell the user, and do not ask again before it resets (%s).", c.Resets)
	case c.Reason == intervention.RateLimit:
		advice = "Tell the user, and do not ask again before it resets."
	case c.Refused:
		advice = fmt.Sprintf("Give up this wait, and tell the user to sign in with `%s`, which opens an ordinary browser.", r.LoginCommand())
	case r.Headless:
		advice = "Tell the user to open the live view, from the notification or by running `webpuppet-mcp handoff` themselves. " + resumes
	}
	if n.Message = r.Summary() + " " + advice; c.Recurring {
		n.Message += fmt.Sprintf(" It keeps coming back, so the site may refuse an automated browser. The user can then give up this wait, and pass it with `%s`, which opens an ordinary one.", r.LoginCommand())
	}
	if hosts, commands := r.Remedy(); hosts != "" {
		n.Message += fmt.Sprintf(" The policy has blocked %s. If the page needs that, the user can run %s.", hosts, commands)
	}
	return n
}
