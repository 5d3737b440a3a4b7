package sites

import (
	"context"
	"strings"
	"time"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/task"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/policy"
)

type layoutArgs struct {
	Strict bool `json:"strict,omitempty" jsonschema:"refuse a layout that the page does not declare itself"`
	call.InSession
}

func (s Set) withLayout(ctx context.Context, c *call.Call, args layoutArgs, use func(task.Layout) *call.Result) (*call.Result, error) {
	return s.Read(ctx, c, func(view pagetool.View) (*call.Result, error) {
		view.AwaitData(ctx, 2*time.Second)
		layout, err := task.ReadLayout(ctx, view.DOM(), view.Address, s.Strict || args.Strict)
		if err != nil {
			return nil, err
		}
		return use(layout), nil
	})
}

func (s Set) layoutTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_layout", Description: "Give the page's layout.", Operation: policy.ReadContent, Browser: true, AtPage: true,
	}, func(ctx context.Context, c *call.Call, args layoutArgs) (*call.Result, error) {
		return s.withLayout(ctx, c, args, func(l task.Layout) *call.Result { return &call.Result{Value: l} })
	})
}

func (s Set) infoTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_site_info", Description: "Give the page's origin, its layout as a short list of components, and the flows and notes that are kept for the site.",
		Operation: policy.ReadContent, Browser: true, AtPage: true, ReadOnly: true, OpenWorld: true, Example: `{}`,
	}, func(ctx context.Context, c *call.Call, args layoutArgs) (*call.Result, error) {
		return s.withLayout(ctx, c, args, func(l task.Layout) *call.Result {
			source := map[string]string{
				"attributes": "as its attributes declare it", "derived": "**derived** from its accessibility tree, as it declares none",
			}[l.Source]
			if source == "" {
				source = "from its " + l.Source + " (MCPUI's schema is unverified)"
			}
			out := call.Say("Origin: %s\nLayout, %s:", l.Origin, source).QuotePieces(l.Markdown()).AlsoInData()
			known, count := s.Knowledge.List(task.HostOf(l.URL), 50)
			l.Digest = 0
			return describe(out.Say("Flows and notes for this site: %d.", count), known).With(map[string]any{"origin": l.Origin, "layout": l, "knowledge": known})
		})
	})
}

func describe(out *call.Result, documents []task.Document) *call.Result {
	var lines []untrusted.Text
	for _, d := range documents {
		lines = append(lines, untrusted.Sprintf(`- %s "%s" (%s)`, d.Kind, untrusted.Of(d.Title), d.Path))
		if d.Excerpt != "" {
			lines = append(lines, untrusted.Of(strings.Join(strings.Fields(d.Excerpt), " ")).Indent(2))
		}
	}
	return out.QuotePieces(untrusted.Lines(lines))
}

type searchArgs struct {
	Query string `json:"query" jsonschema:"plain words"`
	Host  string `json:"host,omitempty" jsonschema:"only this site's"`
}

func (s Set) searchTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_search_site_knowledge", Description: "Search the flows that tasks have left, and the owner's notes on sites.",
		Operation: policy.ReadContent, ReadOnly: true, Example: `{"query": "add an item"}`,
	}, func(ctx context.Context, _ *call.Call, args searchArgs) (*call.Result, error) {
		found, err := s.Knowledge.Search(ctx, strings.TrimSpace(args.Host), args.Query, 10)
		return describe(call.Say("Matches: %d.", len(found)), found).With(map[string]any{"results": found}), err
	})
}
