// Package call is the only way to run a tool: it checks the arguments, honours a pause, asks the guard, logs the
// decision, runs the tool, screens the result and logs the outcome.
package call

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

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
	// These are MCP's hints for clients: the tool changes nothing; it may undo or overwrite something; it reaches
	// other systems.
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
	// Opens overrules the tool's Browser for this call, unless it is nil.
	Opens *bool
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
		panic(err) // a mistake in a tool's declaration, which any test catches
	}
	dropNullable(schema)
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

// dropNullable removes the null type that jsonschema gives a pointer or a slice: here those mark an optional
// argument.
func dropNullable(schema *jsonschema.Schema) {
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	if schema.Items != nil {
		dropNullable(schema.Items)
	}
	for _, property := range schema.Properties {
		dropNullable(property)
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
