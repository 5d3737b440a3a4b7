package flows

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/flow"
	"github.com/webpuppet/webpuppet/policy"
)

type exportArgs struct {
	Path      string `json:"path,omitempty" jsonschema:"saves it there instead of returning it"`
	Overwrite bool   `json:"overwrite,omitempty"`
	call.InSession
}

func (s Set) exportTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_export_flow", Description: "Write the session's actions so far as a flow, with stable selectors and no secrets.",
		Operation: policy.ReadContent, Example: `{}`,
	}, s.export)
}

func (s Set) export(ctx context.Context, c *call.Call, args exportArgs) (*call.Result, error) {
	if args.Path != "" && !slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(args.Path))) {
		return nil, fault.New(fault.InvalidArgument, "path must end in .yaml")
	}
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	var draft flow.Draft
	actions, dropped := session.History.Since(0)
	for _, action := range actions {
		draft.Add(action)
	}
	if draft.Len() == 0 {
		return nil, fault.New(fault.NotFound, "the session has taken no action yet")
	}
	text, err := draft.YAML()
	if err != nil {
		return nil, err
	}
	// Names in the flow come from a page, and an agent may read the file too.
	screened, out := s.Screen.Text(string(text)), &call.Result{}
	data := map[string]any{"secrets": append([]string{}, draft.Secrets...)}
	if out.Flag(screened.Findings); dropped+draft.Omitted > 0 {
		out.Say("Left out: %d actions that are too old to have been kept, and %d whose element has no selector.", dropped, draft.Omitted)
	}
	if args.Path == "" && len(text) > call.PageChars/2 {
		return nil, fault.New(fault.TooLarge, "the flow has %d bytes, which is too many for a result", len(text)).Try("give path")
	} else if args.Path == "" {
		data["flow"] = screened.Text
		return out.Quote(strings.TrimSpace(screened.Text)).With(data), nil
	}
	file, err := s.Folders.Writable(ctx, c.Scope, args.Path, args.Overwrite)
	if err != nil {
		return nil, err
	}
	if data["path"] = file.Path(); len(draft.Secrets) > 0 {
		out.Say("It needs these in env: %s.", strings.Join(draft.Secrets, ", "))
	}
	if err := file.Write([]byte(screened.Text)); err != nil {
		return nil, fault.New(fault.InvalidArgument, "the flow could not be saved: %v", err)
	}
	return out.Say("Saved as %s", file.Path()).With(data), nil
}
