package scripts

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

func (s *Set) pageInfoTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_page_info", Description: "Give the page's title and address.",
		Operation: policy.ReadContent, Browser: true, AtPage: true,
	}, func(ctx context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		return s.Read(ctx, c, func(view pagetool.View) (*call.Result, error) {
			title, address, err := view.Title(ctx)
			if err == nil && address != view.Address {
				err = view.RequireAt(ctx, c.Scope, policy.ReadContent, address)
			}
			return valueResult(map[string]string{"title": title, "url": address}), err
		})
	})
}

func valueResult(value any) *call.Result { return (&call.Result{Value: value}).QuoteJSON(value) }

func connectedTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_connected", Description: "Say whether the session has a live tab.", Operation: policy.ReadStatus,
	}, func(_ context.Context, c *call.Call, args call.InSession) (*call.Result, error) {
		session, err := c.Session()
		if err != nil {
			return valueResult(false), nil
		}
		p := session.Page()
		return valueResult(p != nil && p.Err() == nil), nil
	})
}

type helpArgs struct {
	Tool string `json:"tool,omitempty"`
}

func helpTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_help", Description: "List the tools with their arguments, or describe one.", Operation: policy.ReadStatus,
	}, func(_ context.Context, c *call.Call, args helpArgs) (*call.Result, error) {
		var lines []string
		for _, tool := range c.Reachable() {
			name := strings.TrimPrefix(tool.Name, call.Prefix)
			if name == strings.TrimPrefix(args.Tool, call.Prefix) {
				schema, err := json.Marshal(tool.Schema)
				return call.Say("%s\n%s", tool.Description, schema), err
			}
			if tool.Example != "" && name != "run" { // the others are internal to a method or a step
				lines = append(lines, name+"("+strings.TrimSuffix(strings.TrimSuffix(strings.Join(tool.Schema.PropertyOrder, ", "), "session_id"), ", ")+")")
			}
		}
		if args.Tool != "" {
			return nil, fault.New(fault.NotFound, "there is no tool %.80q", args.Tool)
		}
		return call.Say("%s\nhelp(tool) describes one.", strings.Join(lines, "\n")), nil
	})
}
