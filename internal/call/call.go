package call

import (
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"github.com/webpuppet/webpuppet/internal/fault"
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
	// Ask, unless nil, puts the policy's questions to the human. If it fails they wait for an answer from elsewhere.
	Ask guard.Asker
	// MayOpen is as for a guard.Caller.
	MayOpen func(address string) bool
	// Progress, unless nil, receives a long call's progress messages.
	Progress func(message string)
	// Acknowledges says that the client itself collects the runs of a Reply, once it has delivered that.
	Acknowledges bool
	// Repeats says that the call was made before, to a host that died without answering.
	Repeats bool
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
	// pending is nil for a nested call.
	pending *Pending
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

// ArtifactName names a file that this call saves and was given no path for.
func (c *Call) ArtifactName(kind, extension string) string {
	return kind + "-" + time.Now().Format("20060102-150405") + "-" + c.ID[len(c.ID)-4:] + extension
}

// Progress sends a progress message to the client.
func (c *Call) Progress(message string) {
	if c.Client.Progress != nil && !c.detached.Load() {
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

const (
	// Prefix begins every tool's name.
	Prefix = "webpuppet_"

	maxNestedCalls = 50_000 // five for each step of the longest flow
	maxDepth       = 16
)

// lineage ties a call to the one that made it.
type lineage struct {
	parent string
	// tools are those of the calls above, outermost first.
	tools []string
	calls *atomic.Int64 // counts the outermost call and all below it
	ask   guard.Asker
	// detached says that the outermost call has returned, and goes on as a run.
	detached *atomic.Bool
}

// Nested makes a call on this one's behalf, through the same checks as any other. It is logged with this one as
// its parent, and can also reach unlisted tools. The name is without its prefix.
func (c *Call) Nested(ctx context.Context, name string, arguments any) Reply {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		encoded = []byte("0") // not an object, so the call is refused
	}
	client := c.Client
	client.Workspaces, client.Acknowledges, client.Repeats = c.Workspace, false, false
	return c.registry.call(ctx, client, lineage{c.ID, append(slices.Clip(c.tools), c.Tool), c.calls, c.ask, c.detached}, Prefix+name, encoded)
}

// IsWithin reports whether a call of that tool made this one, however indirectly.
func (c *Call) IsWithin(tool string) bool { return slices.Contains(c.tools, tool) }

// Refused builds the reply to a nested call that its parent refused to make.
func Refused(failure *fault.Error) Reply {
	data, _ := json.Marshal(map[string]any{"status": "failed", "error": failure}) // of strings
	return Reply{Text: failure.Error(), Data: data, IsError: true, Outcome: string(failure.Code)}
}

// Relay adds a nested call's text, in which what a page wrote is already marked off.
func (r *Result) Relay(reply Reply) *Result { return r.addScreened(reply.paragraphs, reply.Findings) }

// Reachable returns the tools that Nested can call.
func (c *Call) Reachable() []Tool { return c.registry.Reachable() }

// Find returns a tool that Nested can call.
func (c *Call) Find(name string) (Tool, bool) { return c.registry.Find(Prefix + name) }

// Check reports whether the tool takes arguments of these names and types.
func (t Tool) Check(arguments any) error {
	encoded, err := json.Marshal(arguments)
	if err == nil {
		_, err = t.bind(encoded)
	}
	return err
}

func (l lineage) checkLimits() error {
	switch {
	case len(l.tools) > maxDepth:
		return fault.New(fault.TooLarge, "calls are nested more than %d deep, which is the limit", maxDepth)
	case l.calls.Add(1) > maxNestedCalls:
		return fault.New(fault.TooLarge, "one call has led to %d others, which is the limit", maxNestedCalls)
	}
	return nil
}

// Unlisted returns the tools as ones that are not offered to MCP clients.
func Unlisted(tools ...Tool) []Tool {
	for i := range tools {
		tools[i].unlisted = true
	}
	return tools
}
