package pages

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/guard"
	"github.com/webpuppet/webpuppet/internal/session"
	"github.com/webpuppet/webpuppet/internal/tools/pagetool"
	"github.com/webpuppet/webpuppet/internal/untrusted"
	"github.com/webpuppet/webpuppet/policy"
)

type tabsArgs struct {
	Action string `json:"action,omitempty" jsonschema:"list (default), new, select or close"`
	Tab    int    `json:"tab,omitempty" jsonschema:"its number; default the current one"`
	URL    string `json:"url,omitempty" jsonschema:"for new"`
	call.InSession
}

var tabOperations = map[string]policy.Operation{"list": policy.ReadContent, "select": policy.ReadContent, "new": policy.OpenTab, "close": policy.CloseTab}

func (s Set) tabsTool() call.Tool {
	return call.DefineAt(call.Spec{
		Name: "webpuppet_tabs", Description: "List, open, select or close the session's tabs.",
		Operation: policy.ReadContent, Browser: true, Destructive: true, OpenWorld: true, Example: `{}`,
	}, func(_ context.Context, _ *call.Call, args tabsArgs) (_ tabsArgs, subject call.Subject, err error) {
		args.Action = cmp.Or(strings.ToLower(args.Action), "list")
		switch subject.Operation = tabOperations[args.Action]; {
		case subject.Operation == "":
			err = fault.New(fault.InvalidArgument, "action must be list, new, select or close, not %.40q", args.Action)
		case args.URL != "" && args.Action != "new":
			err = fault.New(fault.InvalidArgument, "url is for the action new")
		case args.Action == "select" && args.Tab == 0:
			err = fault.New(fault.InvalidArgument, "select needs tab, a number from 1 as list gives it")
		case args.URL != "":
			args.URL, err = call.CanonicalURL(args.URL)
		}
		subject.URL = args.URL
		return args, subject, err
	}, s.tabs)
}

func (s Set) tabs(ctx context.Context, c *call.Call, args tabsArgs) (*call.Result, error) {
	session, err := c.Session()
	var to guard.Admission
	if err == nil && args.URL != "" {
		to, err = c.AdmitOutgoing(ctx, policy.Request{Operation: policy.Navigate, URL: args.URL}, "")
	}
	if err == nil {
		err = s.changeTabs(ctx, c, session, args)
	}
	if err != nil {
		return nil, err
	}
	if args.Action != "list" {
		change := *c // Navigate records the address
		change.Arguments, _ = json.Marshal(tabsArgs{Action: args.Action, Tab: args.Tab})
		s.RecordAction(&change, session, nil)
	}
	out := &call.Result{}
	if args.URL != "" {
		if out, _, err = s.Navigate(ctx, c, session, pagetool.Navigation{To: to}); err != nil {
			return nil, err
		} else if out.Acted = true; session.HandedOver() {
			return out, nil
		}
	}
	var lines []untrusted.Text
	for _, t := range session.Tabs() {
		lines = append(lines, describeTab(ctx, c, t, t.Page == session.Page()))
	}
	return out.Say("Tabs: %d", len(lines)).QuotePieces(untrusted.Lines(lines)), nil
}

func (s Set) changeTabs(ctx context.Context, c *call.Call, sess *session.Session, args tabsArgs) error {
	release, err := sess.Reserve(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := sess.AwaitWindow(ctx); err != nil {
		return err
	}
	if p := sess.Page(); p != nil && p.Err() == nil && p.OpenDialog() == nil {
		s.adoptWindows(ctx, c, &action{view: pagetool.View{Page: p, Session: sess}, out: &call.Result{}}, false)
	}
	tabs := sess.Tabs()
	at := slices.IndexFunc(tabs, func(t session.Tab) bool { return t.Number == args.Tab || args.Tab == 0 && t.Page == sess.Page() })
	switch {
	case args.Action == "list":
	case args.Action == "new":
		_, err = sess.NewTab(ctx)
	case at < 0:
		err = fault.New(fault.NotFound, "the session has no such tab").Try("list them")
	case args.Action == "select":
		sess.Select(tabs[at])
	default:
		err = sess.CloseTab(ctx, tabs[at])
	}
	return err
}

// describeTab gives a title only where the page could be read.
func describeTab(ctx context.Context, c *call.Call, t session.Tab, current bool) untrusted.Text {
	address := t.Document().URL
	line := untrusted.Sprintf("- %d%s: %s", t.Number, map[bool]string{true: " (current)"}[current], untrusted.Of(shownAddress(ctx, c, address)))
	title, at, err := t.Title(ctx)
	for _, operation := range []policy.Operation{policy.Navigate, policy.ReadContent} {
		if err != nil || title == "" || !c.Evaluate(ctx, policy.Request{Operation: operation, URL: at}).Allowed || c.NoteRead(operation, at) != nil {
			return line
		}
	}
	return line.Append(` "%s"`, untrusted.Of(title))
}
