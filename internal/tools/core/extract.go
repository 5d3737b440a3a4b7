package core

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/visit"
	"github.com/webpuppet/webpuppet/policy"
)

type extractArgs struct {
	Selector string `json:"selector,omitempty" jsonschema:"CSS; default the whole page"`
	Cursor   string `json:"cursor,omitempty" jsonschema:"from the last part of a long page"`
	call.InSession
}

func (s Set) extractTool() call.Tool {
	return call.Define(call.Spec{
		Name: "webpuppet_extract", Description: "Read the visible text of the session's page as screened Markdown.",
		Operation: policy.ReadContent, Browser: true, AdmitsAgain: true, ReadOnly: true, OpenWorld: true, Example: `{"selector": "main"}`,
	}, s.extract)
}

func (s Set) extract(ctx context.Context, c *call.Call, args extractArgs) (*call.Result, error) {
	return s.With(ctx, c, visit.Use{SessionID: args.SessionID, Operation: policy.ReadContent}, func(view visit.View) (*call.Result, error) {
		read, err := view.Extract(ctx, args.Selector)
		if err == nil && read.Content.URL != view.Address {
			err = view.AdmitAt(ctx, c.Scope, policy.ReadContent, read.Content.URL)
		}
		if err != nil {
			return nil, err
		}
		screened, err := s.Screen.Page(read.Content)
		if err != nil {
			return nil, err
		}
		text, next, err := c.Page(screened.Text, args.Cursor, call.PageChars)
		if err != nil {
			return nil, err
		}
		out := call.Say("Content of %s:", read.Content.URL).Flag(screened.Findings).Quote(text)
		if out.Value = text; text == "" {
			out.Say("It has no visible text.")
		}
		if next != "" {
			out.Say("The page goes on: the same call with cursor `%s` gives the next part.", next)
		}
		if read.Frames > 0 {
			out.Say("The content of its %d frames is not included.", read.Frames)
		}
		_ = visit.DescribeEvents(out, view.Page)
		return out, nil
	})
}
