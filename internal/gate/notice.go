package gate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/webpuppet/webpuppet/intervention"
)

// Notice is what a caller is told of a hold.
type Notice struct {
	State     intervention.State  `json:"state"`
	Reason    intervention.Reason `json:"reason"`
	Message   string              `json:"message"`
	PageText  string              `json:"page_text,omitempty"`
	Provider  string              `json:"provider,omitempty"`
	RunID     string              `json:"run_id,omitempty"`
	SessionID string              `json:"session_id,omitempty"`
	// SecondsLeft is the time until the wait gives up.
	SecondsLeft int `json:"seconds_left,omitempty"`
}

// Notice describes the hold, with what to tell the user.
func (h *Hold) Notice() *Notice {
	c := h.Challenge()
	n := &Notice{State: h.State(), Reason: c.Reason, PageText: c.Message, Provider: h.Provider, RunID: h.RunID, SessionID: h.Session}
	if !h.isPause() && !h.ended() {
		n.SecondsLeft = int(time.Until(h.Deadline).Seconds())
	}
	site := cmp.Or(h.Provider, "The page")
	switch {
	case h.isPause():
		n.Message = "Browser work is paused until webpuppet_resume is called."
	case c.Reason == intervention.RateLimit:
		n.Message = fmt.Sprintf("%s shows a usage limit, which is never retried or worked around.", site)
	case !h.Headless:
		n.Message = fmt.Sprintf("%s shows %s. The user can deal with it in the browser window; work then resumes by itself.", site, c.Kind)
	case h.Provider != "" && c.Reason != intervention.Captcha:
		n.Message = fmt.Sprintf("%s shows %s, and the browser has no window. The user can stop this server, run `webpuppet-mcp login %s` on a desktop, and start it again.", site, c.Kind, h.Provider)
	default:
		n.Message = fmt.Sprintf("%s shows %s, and the browser has no window. The user can deal with it after restarting this server with --visible.", site, c.Kind)
	}
	return n
}
