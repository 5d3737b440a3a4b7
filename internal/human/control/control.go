// Package control lets the console and the commands see and answer what waits for the owner, in every process of a home.
// No tool and no page can reach it.
package control

import (
	"errors"
	"slices"
	"time"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/intervention"
)

// Client is one that has made a call.
type Client struct {
	ID, Name string
	PID      int
	// Gone says that only its runs are left.
	Gone bool
	// Standing describes what the human has approved until it disconnects.
	Standing []string
	Waits    []Wait

	// process is the link of the one that runs its calls.
	process string
}

// Paused reports whether any of its work is paused.
func (c Client) Paused() bool {
	return slices.ContainsFunc(c.Waits, func(w Wait) bool { return w.Reason == intervention.Paused })
}

// Wait is a hand-off, an approval or a pause.
type Wait struct {
	ID, Provider    string
	Reason          intervention.Reason
	Summary, Advice string
	PageText        string
	// Blocked names hosts that the page may need, and Commands allows them.
	Blocked, Commands string
	// Link is that of the tab's live view, if it has one.
	Link            string
	Since, Deadline time.Time
	Question        *guard.Question
}

// Action is what the owner can do to a Wait or a Client. A guard.Answer is one too.
type Action string

// The actions.
const (
	Done   Action = "done"
	Cancel Action = "cancel"
	Pause  Action = "pause"
	Resume Action = "resume"
	// Revoke takes back a client's standing approvals.
	Revoke Action = "revoke"
)

// ErrEnded says that a wait or a client is no longer there.
var ErrEnded = errors.New("that is no longer waiting")
