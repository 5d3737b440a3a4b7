package core

import (
	"context"

	"github.com/webpuppet/webpuppet/internal/browser/page"
	"github.com/webpuppet/webpuppet/internal/call"
	"github.com/webpuppet/webpuppet/internal/fault"
	"github.com/webpuppet/webpuppet/internal/workspace"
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
	session, err := s.Workspace.Session(args.SessionID)
	if err != nil {
		return nil, err
	}
	p, waiting, err := s.view(ctx, c, session, policy.ReadContent)
	if waiting != nil || err != nil {
		return waiting, err
	}
	read, err := p.Extract(ctx, args.Selector)
	if err == nil && read.Content.URL != p.address {
		err = p.AdmitAt(ctx, c.Scope, policy.ReadContent, read.Content.URL)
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
	if text == "" {
		out.Say("It has no visible text.")
	}
	if next != "" {
		out.Say("The page goes on: the same call with cursor `%s` gives the next part.", next)
	}
	if read.Frames > 0 {
		out.Say("The content of its %d frames is not included.", read.Frames)
	}
	p.mentionReload(out)
	blocked := p.TakeBlocked()
	describeBlocked(out, blocked)
	out.Outcome.AddBlocked(blocked)
	return out, nil
}

// admittedPage is a page with the address at which an operation on it was allowed.
type admittedPage struct {
	*page.Page
	address  string
	reloaded bool
}

// view returns a session's page for an operation that reads it. If a wall has come since the page
// was opened, it hands the page over and returns the result that says so.
func (s Set) view(ctx context.Context, c *call.Call, session *workspace.Session, operation policy.Operation) (admittedPage, *call.Result, error) {
	lost := session.LostAddress()
	if lost != "" && session.RunID() == "" {
		if out, usable, err := s.visit(ctx, c, session, navigateArgs{Action: "reload"}); !usable || err != nil {
			return admittedPage{}, out, err
		}
	}
	p, err := session.View(ctx)
	if err != nil {
		return admittedPage{}, nil, err
	}
	d := p.Document()
	if err := p.AdmitAt(ctx, c.Scope, operation, d.URL); err != nil {
		return admittedPage{}, nil, err
	}
	if err := p.Problem(); d.Failed {
		return admittedPage{}, nil, err
	}
	site, _ := s.Catalogue.ForURL(d.URL)
	wall, err := p.LastingChallenge(ctx, site)
	switch {
	case err != nil || !wall.Found():
		return admittedPage{p, d.URL, lost != ""}, nil, err
	case session.RunID() != "": // whose run is about to hand it over
		return admittedPage{}, nil, fault.New(fault.Paused, "the tab shows %s, and is the human's", wall.Kind).Try("see webpuppet_intervention_status")
	}
	return admittedPage{}, handOver(session.HandOver(c.Scope, p, site, wall).Notice()), nil
}

func (p admittedPage) mentionReload(out *call.Result) {
	if p.reloaded {
		out.Say("The session's tab had been closed since the last call, so its address was loaded again.")
	}
}
