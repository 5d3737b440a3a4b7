package pages

import (
	"context"
	"maps"
	"slices"

	"github.com/webpuppet/webpuppet/internal/browser/attach"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

type attachArgs struct {
	URL      string            `json:"url" jsonschema:"an http:// debugging endpoint or a ws(s):// CDP address"`
	Headers  map[string]string `json:"headers,omitempty"`
	Isolated *bool             `json:"isolated,omitempty" jsonschema:"without that browser's sign-ins; the default over HTTP"`
	call.InSession

	endpoint *attach.Endpoint
}

func (s Set) attachTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_attach", Description: "Move the session to a running or remote browser, in a new blank tab. Its present tabs close.",
		Operation: policy.AttachBrowser, Browser: true, Destructive: true, OpenWorld: true, Example: `{"url": "http://127.0.0.1:9222"}`,
	}, s.planAttach, attachBrowser)
}

func (s Set) planAttach(_ context.Context, _ *call.Call, p attachArgs) (_ attachArgs, subject call.Subject, err error) {
	var headers []string
	for _, name := range slices.Sorted(maps.Keys(p.Headers)) {
		headers = append(headers, name+": "+p.Headers[name])
	}
	if p.endpoint, err = attach.ParseEndpoint(p.URL, headers, "auto"); err != nil {
		return p, subject, fault.New(fault.InvalidArgument, "%v", err)
	}
	if p.endpoint.Duplicates(s.Connect) {
		p.endpoint = s.Connect
	}
	return p, call.Subject{URL: p.endpoint.Origin()}, nil
}

func attachBrowser(ctx context.Context, c *call.Call, p attachArgs) (*call.Result, error) {
	isolated := c.Workspace.Isolates()
	if p.Isolated != nil {
		isolated = *p.Isolated
	}
	admission, err := c.Admission(ctx)
	if err != nil {
		return nil, err
	}
	session, isNew, err := c.Workspace.SessionOrNew(c.SessionID)
	if err != nil {
		return nil, err
	}
	tab, err := session.MoveTo(ctx, admission, p.endpoint, isolated)
	if err != nil {
		if isNew {
			session.Close()
		}
		return nil, err
	}
	status, coverage := session.Browser().Status(), tab.Coverage()
	signIns := map[bool]string{true: "none of its sign-ins", false: "its sign-ins"}[isolated]
	out := call.Say("Session `%s` has a blank tab in %s at %s, with %s. webpuppet_session_close leaves that browser.", session.ID, status.Version, status.Endpoint, signIns)
	pagetool.DescribeCoverage(out, coverage)
	return out.With(map[string]any{"session_id": session.ID, "isolated": isolated, "browser": status, "network_gate": coverage}), nil
}
