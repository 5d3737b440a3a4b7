// Package call is the one way to a tool: check the arguments, honour a pause, ask the guard, log,
// run, screen, log.
package call

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/work"
	"github.com/webpuppet/webpuppet/policy"
)

// Spec declares a tool. Its schema, permission and reference entry all derive from it.
type Spec struct {
	Name        string
	Description string
	// Operation is what the guard is asked for, unless the tool's Subject says otherwise.
	Operation policy.Operation
	// Browser says that the tool needs the browser, and so fails while that is paused.
	Browser bool
	// AtPage says that, with no address in its arguments, the human is asked only once the page is known.
	// Until then the tool has no Admission, and so cannot act.
	AtPage bool
	// The hints for clients: it changes nothing; it may undo or overwrite something; it reaches other systems.
	ReadOnly, Destructive, OpenWorld bool
	// Example is a valid set of arguments, as JSON.
	Example string
}

// Subject is what a call is about, as far as its arguments tell.
type Subject struct {
	Operation policy.Operation // empty for the tool's own
	URL       string
	Provider  string
	App       string // empty for the session's own, if it is on one
	Prompt    string
}

// Tool is a Spec with its code.
type Tool struct {
	Spec
	Schema   *jsonschema.Schema
	unlisted bool
	bind     func(json.RawMessage) (binding, error)
}

// binding is a tool with its arguments decoded.
type binding struct {
	session, runID string
	subject        func(context.Context, *Call) (Subject, error)
	run            func(context.Context, *Call) (*Result, error)
}

// InSession is embedded in the arguments of a tool that touches a browser or a pause.
type InSession struct {
	SessionID string `json:"session_id,omitempty"`
}

func (s InSession) session() string { return s.SessionID }

// OfRun is embedded in the arguments of a tool that can be about one prompt's run.
type OfRun struct {
	RunID string `json:"run_id,omitempty"`
}

func (r OfRun) run() string { return r.RunID }

// Define makes a tool whose operation is about no address in particular.
func Define[A any](spec Spec, run func(context.Context, *Call, A) (*Result, error)) Tool {
	return DefineAt(spec, func(_ context.Context, _ *Call, args A) (A, Subject, error) { return args, Subject{}, nil }, run)
}

// DefineAt makes a tool in two steps. plan checks the arguments and says what they are about; it
// runs before the guard has been asked, so it must not act. run gets its result once that is allowed.
func DefineAt[A, P any](
	spec Spec,
	plan func(context.Context, *Call, A) (P, Subject, error),
	run func(context.Context, *Call, P) (*Result, error),
) Tool {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(err) // a mistake in a declaration, which any test meets
	}
	tidy(schema)
	return Tool{Spec: spec, Schema: schema, bind: func(raw json.RawMessage) (b binding, err error) {
		var (
			args    A
			planned P
		)
		if err := decodeArguments(raw, schema, &args); err != nil {
			return b, err
		}
		if in, ok := any(args).(interface{ session() string }); ok {
			b.session = in.session()
		}
		if of, ok := any(args).(interface{ run() string }); ok {
			b.runID = of.run()
		}
		b.subject = func(ctx context.Context, c *Call) (subject Subject, err error) {
			planned, subject, err = plan(ctx, c, args)
			return subject, err
		}
		b.run = func(ctx context.Context, c *Call) (*Result, error) { return run(ctx, c, planned) }
		return b, nil
	}}
}

// tidy undoes the schema's reading of a pointer or a slice as nullable: it marks an argument as optional.
func tidy(schema *jsonschema.Schema) {
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	if schema.Items != nil {
		tidy(schema.Items)
	}
	for _, property := range schema.Properties {
		tidy(property)
	}
}

// Either gives the types of an argument that has several. A dot leads into a list's items.
func (t Tool) Either(argument string, types ...string) Tool {
	schema := t.Schema
	for name := range strings.SplitSeq(argument, ".") {
		schema = cmp.Or(schema.Items, schema).Properties[name]
	}
	for _, name := range types {
		choice := &jsonschema.Schema{Type: name}
		if name == "array" { // some clients refuse one that says nothing of its items
			choice.Items = &jsonschema.Schema{Type: "string"}
		}
		schema.AnyOf = append(schema.AnyOf, choice)
	}
	return t
}

// Client is who makes a call.
type Client struct {
	Name       string
	Workspaces session.Source
	// Whole asks for long results in one piece, as a terminal can take them.
	Whole bool
	// Ask, unless nil, puts the policy's questions to the human.
	Ask guard.Asker
	// MayOpen is as for a gate.Caller.
	MayOpen func(address string) bool
	// Progress, unless nil, is told how a long call is going.
	Progress func(message string)
}

// Call is one call of a tool.
type Call struct {
	*guard.Scope
	// Tool has no prefix.
	Tool      string
	Arguments json.RawMessage
	Client    Client
	Workspace *session.Workspace

	registry  *Registry
	request   policy.Request
	admission guard.Admission
	lineage
}

// Progress tells the client how the call is going.
func (c *Call) Progress(message string) {
	if c.Client.Progress != nil {
		c.Client.Progress(message)
	}
}

// Waiter is the call as one that waits for a run.
func (c *Call) Waiter(timeout time.Duration, resumes bool) work.Waiter {
	return work.Waiter{Timeout: timeout, Resumes: resumes, Progress: c.Progress, Ask: c.Client.Ask}
}

// Admission returns the proof for the tool's own operation. If the question was postponed, it is asked now.
func (c *Call) Admission(ctx context.Context) (_ guard.Admission, err error) {
	if c.admission.Proves() != nil {
		c.admission, err = c.Admit(ctx, c.request)
	}
	return c.admission, err
}
