package core

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser"
	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/gate"
	"github.com/webpuppet/webpuppet/internal/runs"
	"github.com/webpuppet/webpuppet/internal/workspace"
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
		Operation:   policy.Navigate, Browser: true, AdmitsAgain: true, OpenWorld: true, Example: `{"url": "https://claude.ai/new"}`,
	}, planNavigate, s.navigate)
}

func planNavigate(_ context.Context, _ *call.Call, args navigateArgs) (_ navigateArgs, subject call.Subject, err error) {
	args.Action = strings.ToLower(args.Action)
	switch {
	case (args.URL == "") == (args.Action == ""):
		err = fault.New(fault.InvalidArgument, "give either url or action")
	case args.URL != "":
		args.URL, err = Canonical(args.URL)
	case args.Action != "back" && args.Action != "forward" && args.Action != "reload":
		err = fault.New(fault.InvalidArgument, "action must be back, forward or reload, not %.40q", args.Action)
	}
	return args, call.Subject{URL: args.URL}, err
}

func (s Set) navigate(ctx context.Context, c *call.Call, args navigateArgs) (*call.Result, error) {
	session, err := s.Workspace.Session(args.SessionID)
	if err != nil {
		return nil, err
	}
	if args.URL == "" && session.Page() == nil {
		return nil, fault.New(fault.NotFound, "no page is open in this session").Try("open one with url")
	}
	out, _, err := s.visit(ctx, c, session, args)
	return out, err
}

// visit moves a session's tab and describes where it ended. It reports whether that is a page
// which the agent may go on with.
func (s Set) visit(ctx context.Context, c *call.Call, session *workspace.Session, args navigateArgs) (*call.Result, bool, error) {
	if lost := session.LostAddress(); lost != "" && args.Action == "reload" {
		if err := c.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: lost}); err != nil {
			return nil, false, err
		}
		args = navigateArgs{URL: lost}
	}
	p, release, err := session.Take(ctx, "")
	if err != nil {
		return nil, false, err
	}
	defer release()
	address, move, err := moveFor(ctx, p, args)
	if err == nil && args.URL == "" {
		err = c.Admit(ctx, policy.Request{Operation: policy.Navigate, URL: address})
	}
	if err != nil {
		return nil, false, err
	}
	site, _ := s.Catalogue.ForURL(address)
	if err := p.Govern(ctx, c.Scope, site.ID); err != nil {
		return nil, false, err
	}
	p.ForgetRequests()
	before := p.Document()
	err = move(ctx)
	if now := p.Document(); now.Serial != before.Serial || now.URL != before.URL {
		session.SetConversation(workspace.Conversation{})
		if site.Conversation != "" && site.IsConversation(now.URL) {
			session.SetConversation(workspace.Conversation{Provider: site.ID, URL: now.URL})
		}
	}
	if errors.Is(err, browser.ErrDownload) {
		return call.Say("That address is a download, which is being saved in the downloads folder of %s. The tab stayed where it was.", s.Folders.Artifacts), false, nil
	}
	if err != nil {
		return nil, false, err
	}
	wall, err := p.LastingChallenge(ctx, site)
	if err != nil {
		return nil, false, err
	}
	if wall.Found() {
		return handOver(session.HandOver(c.Scope, p, site, wall).Notice()), false, nil
	}
	out, err := describePage(ctx, c, p)
	return out, true, err
}

func moveFor(ctx context.Context, p *page.Page, args navigateArgs) (address string, move func(context.Context) error, err error) {
	switch args.Action {
	case "":
		return args.URL, func(ctx context.Context) error { return p.Navigate(ctx, args.URL) }, nil
	case "reload":
		return p.Document().URL, p.Reload, nil
	}
	entry, err := p.History(ctx, map[string]int{"back": -1, "forward": 1}[args.Action])
	return entry.URL, func(ctx context.Context) error { return p.GoTo(ctx, entry) }, err
}

func handOver(notice *gate.Notice) *call.Result {
	out := &call.Result{Data: map[string]any{"status": runs.NeedsHuman, "intervention": notice}}
	out.Outcome.Result = string(runs.NeedsHuman)
	describeHold(out, notice)
	return out
}

func describePage(ctx context.Context, c *call.Call, p *page.Page) (*call.Result, error) {
	title, address, err := p.Title(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.AdmitShown(ctx, c.Scope, address); err != nil {
		return nil, err
	}
	out := call.Say("Opened %s", address)
	if status := p.Document().Status; status != 0 {
		out = call.Say("Opened %s (HTTP %d %s)", address, status, http.StatusText(status))
	}
	if title != "" {
		out.Quote("Title: " + title)
	}
	blocked := p.TakeBlocked()
	describeBlocked(out, blocked)
	out.Outcome.AddBlocked(blocked)
	return out, nil
}
