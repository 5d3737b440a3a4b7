package call

import (
	"context"
	"encoding/json"
	"time"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
)

// Client is who makes a call.
type Client struct {
	Name       string
	Workspaces session.Source
	// Whole asks for long results in one piece, as a terminal can take them.
	Whole bool
	// Ask, unless nil, puts the policy's questions to the human.
	Ask guard.Asker
	// MayOpen is as for a guard.Caller.
	MayOpen func(address string) bool
	// Progress, unless nil, receives a long call's progress messages.
	Progress func(message string)
}

// Call is one call of a tool.
type Call struct {
	*guard.Scope
	// Tool is the tool's name without its prefix.
	Tool      string
	Arguments json.RawMessage
	Client    Client
	Workspace *session.Workspace
	// SessionID is the session that the call names, or empty.
	SessionID string

	registry  *Registry
	request   policy.Request
	admission guard.Admission
	lineage
}

// Session returns the session that the call names, or else the default one.
func (c *Call) Session() (*session.Session, error) { return c.Workspace.Session(c.SessionID) }

// Sessions returns the session that the call names, or else all the client's.
func (c *Call) Sessions() ([]*session.Session, error) {
	if c.SessionID == "" {
		return c.Workspace.Sessions(), nil
	}
	named, err := c.Session()
	return []*session.Session{named}, err
}

// Progress sends a progress message to the client.
func (c *Call) Progress(message string) {
	if c.Client.Progress != nil {
		c.Client.Progress(message)
	}
}

// Waiter returns the settings with which this call waits for a run.
func (c *Call) Waiter(timeout time.Duration, resumes bool) work.Waiter {
	return work.Waiter{Timeout: timeout, Resumes: resumes, Progress: c.Progress, Ask: c.Client.Ask}
}

// Admission returns the admission of the tool's own operation, first asking the human if that was postponed.
func (c *Call) Admission(ctx context.Context) (_ guard.Admission, err error) {
	if c.admission.Verify() != nil {
		c.admission, err = c.Admit(ctx, c.request)
	}
	return c.admission, err
}
