package core

import (
	"context"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/policy"
)

type navigateArgs struct {
	URL    string `json:"url,omitempty"`
	Action string `json:"action,omitempty" jsonschema:"back, forward or reload, in place of url"`
	call.InSession
}

func (s Set) navigateTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name:        "webpuppet_navigate",
		Description: "Open an address in the session's tab, or move through its history. Gives the final address, title and HTTP status.",
		Operation:   policy.Navigate, Browser: true, AtPage: true, OpenWorld: true, Example: `{"url": "https://claude.ai/new"}`,
	}, planNavigate, s.navigate)
}

func planNavigate(_ context.Context, _ *call.Call, args navigateArgs) (_ navigateArgs, subject call.Subject, err error) {
	args.Action = strings.ToLower(args.Action)
	switch {
	case (args.URL == "") == (args.Action == ""):
		err = fault.New(fault.InvalidArgument, "give either url or action")
	case args.URL != "":
		args.URL, err = call.CanonicalURL(args.URL)
	case args.Action != "back" && args.Action != "forward" && args.Action != "reload":
		err = fault.New(fault.InvalidArgument, "action must be back, forward or reload, not %.40q", args.Action)
	}
	return args, call.Subject{URL: args.URL}, err
}

func (s Set) navigate(ctx context.Context, c *call.Call, args navigateArgs) (*call.Result, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	if args.URL == "" && session.Page() == nil {
		return nil, fault.New(fault.NotFound, "no page is open in this session").Try("open one with url")
	}
	move := pagetool.Navigation{Action: args.Action}
	if args.URL != "" {
		if move.To, err = c.Admission(ctx); err != nil {
			return nil, err
		}
	}
	out, _, err := s.Navigate(ctx, c, session, move)
	if err == nil {
		out.Acted = true
	}
	return out, err
}
