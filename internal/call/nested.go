package call

import (
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"

	"github.com/webpuppet/webpuppet/internal/fault"
)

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
}

// Nested makes a call on this one's behalf, through the same checks as any other. It is logged with this one as
// its parent, and can also reach unlisted tools. The name is without its prefix.
func (c *Call) Nested(ctx context.Context, name string, arguments any) Reply {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		encoded = []byte("0") // not an object, so the call is refused
	}
	client := c.Client
	client.Workspaces = c.Workspace
	return c.registry.call(ctx, client, lineage{c.ID, append(slices.Clip(c.tools), c.Tool), c.calls}, Prefix+name, encoded)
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
func (c *Call) Find(name string) (Tool, bool) { return c.registry.find(Prefix + name) }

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
